"""Checks and fixes files, several at a time."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from ll_lsp.checking import Diagnostic
from ll_lsp.checking.fixing import fix_all
from ll_lsp.checking.listing import Lists
from ll_lsp.checking.registry import all_rules
from ll_lsp.cli import bitcode, large_file, patches, sarif, workers
from ll_lsp.cli.errors import CannotRun
from ll_lsp.model import Document
from ll_lsp.rules.verify.internal_error import INTERNAL_ERROR
from ll_lsp.rules.verify.unreadable_file import is_bitcode
from ll_lsp.store import collector
from ll_lsp.syntax.parser import shared_parser
from ll_lsp.workspace import checker, files, linking
from ll_lsp.workspace.links import Links
from ll_lsp.workspace.report import Entry, SourceRange, counted_entry, entry_of
from ll_lsp.workspace.settings import Settings
from ll_lsp.workspace.text_format import is_only_counted

Action = Literal["check", "fix", "diff"]

_MAX_BATCH = 16
_OWN_DESCRIPTORS = ("/dev/fd/", "/dev/stdin", "/proc/self/")


class Job(NamedTuple):
    path: str
    settings: Settings
    action: Action
    unsafe_fixes: bool
    format: str
    text: str | None = None
    """Of standard input or a pipe, which only the first process can read."""
    links: Links | None = None
    failure: str | None = None
    """Why that process could not."""

    @property
    def file(self) -> Path:
        return Path(os.path.abspath(self.path))

    @property
    def is_filter(self) -> bool:
        return self.action == "fix" and self.path == files.STANDARD_INPUT

    def read(self) -> "Job":
        """The same with its `text`, or else with a `failure`."""
        if self.text is not None or self.failure:
            return self
        try:
            return self._replace(text=files.read_text(self.path))
        except OSError as error:
            return self._replace(failure=f"cannot read {self.path}: {error.strerror}")

    def entries(self, document: Document, text: str, found: Iterable[Diagnostic]) -> list[Entry]:
        entries = []
        for each in found:
            if not self.shows(each):
                entries.append(counted_entry(self.path, document.buffer, each))
                continue
            entry = entry_of(self.path, document.buffer, each, self.lists_fixes(each))
            if self.format == "sarif" and entry.fails:
                entry = entry._replace(patches=tuple(sarif.patches_of(document, text, each)))
            entries.append(entry)
        return entries

    def shows(self, found: Entry | Diagnostic) -> bool:
        return self.format != "text" or not is_only_counted(found, self.settings.select)

    def lists_fixes(self, found: Diagnostic) -> bool:
        return self.format in ("text", "json") and self.shows(found)

    def diagnostics(self, document: Document, lists: Lists | None = None) -> list[Diagnostic]:
        return checker.reported(document, self.settings.selection, self._mismatches, lists)

    def _mismatches(self, document: Document) -> list[Diagnostic]:
        if self.links is None:
            return []
        definitions = _definitions(self.links, document.pinned)
        return definitions.mismatches(document, self.links.label(self.file))


_definitions = cache(linking.definitions_on_disk)


class Outcome(NamedTuple):
    entries: Sequence[Entry] = ()
    fixes: int = 0
    """How many were applied, or are in the diff."""
    output: str = ""
    """The diff, or the fixed text of standard input."""
    failure: str | None = None
    """Why the file could not be read or written."""
    unsettled: str | None = None
    """The file's path, if its fixes undo each other or keep making new faults."""
    is_bitcode: bool = False


def run_all(jobs: Sequence[Job]) -> Iterator[Outcome]:
    """In the order of the jobs."""
    if len(jobs) < 2:
        collector.set_pace(collector.WORKER)
        return (run(job, workers.cores()) for job in jobs)
    sendable = [job.read() if _is_ours_alone(job.path) else job for job in jobs]
    return _in_processes(sendable, min(workers.cores(), len(jobs)))


def _is_ours_alone(path: str) -> bool:
    """A worker that is not forked lacks our descriptors, and a pipe cannot be read twice."""
    return os.path.abspath(path).startswith(_OWN_DESCRIPTORS) or not os.path.isfile(path)


def _in_processes(jobs: Sequence[Job], count: int) -> Iterator[Outcome]:
    """If a process dies, runs the next job alone, to learn whether that one was the cause."""
    from concurrent.futures.process import BrokenProcessPool

    # Forked workers share what is loaded now.
    all_rules()
    shared_parser()
    collector.freeze()
    done, alone = 0, False
    while done < len(jobs):
        waiting = jobs[done : done + 1] if alone else jobs[done:]
        batch = max(1, min(_MAX_BATCH, len(waiting) // (8 * count)))
        pool = workers.pool(count)
        try:
            for outcome in pool.map(run, waiting, chunksize=batch):
                done += 1
                yield outcome
            alone = False
        except BrokenProcessPool:
            if alone:
                done += 1
                yield _crashed(waiting[0], "its process died, perhaps for lack of memory")
            alone = not alone
        finally:
            pool.shutdown(cancel_futures=True)


def run(job: Job, cores: int = 1) -> Outcome:
    job = job.read()
    if (text := job.text) is None:
        return Outcome(failure=job.failure)
    try:
        if is_bitcode(text):
            return _check_bitcode(job, text, cores)
        return _check(job, text, cores) if job.action == "check" else _fix(job, text)
    except files.TooLarge as error:  # A linked file is.
        outcome = Outcome(failure=f"cannot check {job.path}: {error.complaint}")
    except Exception as error:
        outcome = _crashed(job, repr(error))
    return outcome._replace(output=text if job.is_filter else "")  # It must not swallow its input.


def _crashed(job: Job, cause: str) -> Outcome:
    message = f"ll-lsp failed on this file: {cause}"
    rule = INTERNAL_ERROR
    return Outcome([Entry(job.path, SourceRange(), rule.severity, rule.code, message)])


def _check(job: Job, text: str, cores: int = 1) -> Outcome:
    document = Document(text, job.settings.pinned)

    def report(found: list[Diagnostic]) -> list[Entry]:
        return job.entries(document, text, job.settings.selection.apply(document, found))

    if not job.links and large_file.is_worthwhile(document, cores):
        return Outcome(large_file.check(document, job.settings.selection.checks, report, cores))
    return Outcome(job.entries(document, text, job.diagnostics(document, job.lists_fixes)))


def _check_bitcode(job: Job, data: str, cores: int) -> Outcome:
    """Bitcode is never written, so a fix that would apply to it is a failure."""
    try:
        text = bitcode.disassembled(data, job.settings.llvm_path)
    except CannotRun as error:
        entries = [entry._replace(message=str(error)) for entry in _check(job, data).entries]
    else:
        entries = list(_check(job, text, cores).entries)
    entries = [entry._replace(patches=()) for entry in entries]
    preferred = [entry.fixes[0] for entry in entries if entry.fails and entry.fixes]
    is_refused = job.action != "check" and any(fix.safe or job.unsafe_fixes for fix in preferred)
    refusal = f"cannot fix {job.path}: it is bitcode; fix the text that `llvm-dis` makes of it"
    output = data if job.is_filter else ""
    return Outcome(entries, output=output, failure=refusal if is_refused else None, is_bitcode=True)


def _fix(job: Job, text: str) -> Outcome:
    fixed = fix_all(text, job.settings.pinned, job.unsafe_fixes, job.diagnostics)
    entries = job.entries(fixed.document, fixed.text, fixed.remaining)
    if job.links and fixed.text != text:
        entries += linking.left_behind(text, fixed.document, job.file, job.links)
    outcome = Outcome(entries, fixed.applied, unsettled=None if fixed.settled else job.path)
    if job.action == "diff":
        return outcome._replace(output=patches.diff(job.path, text, fixed.text))
    if job.is_filter:
        return outcome._replace(output=fixed.text)
    if fixed.text != text:
        try:
            files.rewrite(job.path, text, fixed.text)
        except OSError as error:
            return _check(job, text)._replace(failure=f"cannot fix {job.path}: {error.strerror}")
    return outcome
