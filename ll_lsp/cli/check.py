"""`ll-lsp check`."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ll_lsp.checking.finding import Severity
from ll_lsp.cli import files, options, terminal, text_format
from ll_lsp.cli.errors import CANNOT_RUN, CannotRun, complain
from ll_lsp.cli.jobs import Job, Outcome, run_all
from ll_lsp.cli.machine_formats import FORMATS
from ll_lsp.cli.report import Entry
from ll_lsp.workspace import settings
from ll_lsp.workspace.ir_files import Links, skipped_links_notice


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", metavar="PATH", help="a file, a folder of .ll files, or - for stdin"
    )
    parser.add_argument("--format", choices=["text", *FORMATS], default="text")
    options.add_llvm_version(parser)
    for flag, meaning in (("--select", "report only these"), ("--ignore", "do not report these")):
        parser.add_argument(
            flag,
            type=options.argument_type(_codes),
            action="extend",
            metavar="CODES",
            help=f"{meaning} rules (codes separated by commas)",
        )
    parser.add_argument("--fix", action="store_true", help="apply the safe fixes, in place")
    parser.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="with --fix or --diff: apply each finding's preferred fix, safe or not",
    )
    parser.add_argument(
        "--diff", action="store_true", help="print what --fix would change, and change nothing"
    )
    parser.epilog = "Exits with 0 if there is no error or warning, 1 if there is, 2 on failure."


def _codes(text: str) -> frozenset[str]:
    return settings.codes(text.replace(",", " ").split())


def run(arguments: argparse.Namespace) -> int:
    prints_ir = arguments.diff or (arguments.fix and files.STANDARD_INPUT in arguments.paths)
    if prints_ir and arguments.format != "text":
        what = "the diff" if arguments.diff else "the fixed text of `-`"
        raise CannotRun(f"--format {arguments.format} cannot share standard output with {what}")
    if arguments.select == []:
        raise CannotRun("--select names no rule, so nothing would be checked")
    unreadable: list[OSError] = []
    skipped: list[str] = []
    jobs = _jobs(arguments, _paths(arguments.paths, unreadable.append, skipped.append))
    outcomes = list(terminal.with_progress(run_all(jobs), len(jobs), "files"))
    entries = [entry for outcome in outcomes for entry in outcome.entries]
    if prints_ir:
        _write_exactly("".join(outcome.output for outcome in outcomes))
    if arguments.format != "text":
        sys.stdout.write(FORMATS[arguments.format](entries))
    elif not arguments.diff:
        stream = sys.stderr if prints_ir else sys.stdout
        paint = terminal.painter(stream)
        stream.writelines(text_format.render(entry, paint) + "\n" for entry in entries)
    sys.stdout.flush()
    failures = [f"cannot read {error.filename}: {error.strerror}" for error in unreadable]
    failures += [outcome.failure for outcome in outcomes if outcome.failure]
    for failure in failures:
        complain(failure)
    for path in filter(None, (outcome.unsettled for outcome in outcomes)):
        complain(f"the fixes for {path} do not settle, so what is left needs mending by hand")
    if count := _count_skipped(skipped, jobs):
        print(skipped_links_notice(count), file=sys.stderr)
    if arguments.format == "text" and (entries or not failures):
        print(*_summary(outcomes, entries, arguments.diff), file=sys.stderr)
    if failures:
        return CANNOT_RUN
    unapplied = arguments.diff and any(outcome.fixes for outcome in outcomes)
    return int(unapplied or any(entry.fails for entry in entries))


def _jobs(arguments: argparse.Namespace, paths: Iterator[str]) -> list[Job]:
    flags = settings.Settings(
        arguments.llvm_version,
        None if arguments.select is None else frozenset(arguments.select),
        None if arguments.ignore is None else frozenset(arguments.ignore),
    )
    distinct: dict[str, str] = {}
    for path in paths:
        distinct.setdefault(os.path.realpath(path), path)
    return [
        Job(
            path,
            flags.over(options.project_of(path).settings),
            "diff" if arguments.diff else "fix" if arguments.fix else "check",
            arguments.unsafe_fixes,
            lists_fixes=arguments.format in ("text", "json"),
            text=files.read_text(path) if path == files.STANDARD_INPUT else None,
            links=_links(path),
        )
        for path in distinct.values()
    ]


def _links(path: str) -> Links | None:
    project = options.project_of(path)
    if path == files.STANDARD_INPUT:
        return None
    return Links.of(Path(os.path.abspath(path)), project.settings, project.folder)


def _paths(
    given: Sequence[str], on_error: Callable[[OSError], None], on_skipped: Callable[[str], None]
) -> Iterator[str]:
    for path in given:
        if path == files.STANDARD_INPUT or not os.path.isdir(path):
            yield path
            continue
        for found in files.ir_files_under(path, on_error, on_skipped):
            if not _is_excluded(found):
                yield found


def _is_excluded(path: str) -> bool:
    return options.project_of(path).excludes(Path(os.path.abspath(path)))


def _count_skipped(in_folders: Sequence[str], jobs: Sequence[Job]) -> int:
    """The symbolic links that would have been checked, or read as part of a link group."""
    skipped = {Path(os.path.abspath(path)) for path in in_folders if not _is_excluded(path)}
    skipped -= {Path(os.path.abspath(job.path)) for job in jobs}
    groups = {job.links for job in jobs if job.links}
    leaving = {base: files.links_leaving(str(base)) for base in {links.base for links in groups}}
    return len(skipped.union(*(links.among(map(Path, leaving[links.base])) for links in groups)))


def _write_exactly(text: str) -> None:
    """Byte for byte, unless a terminal would obey some of the bytes."""
    if sys.stdout.isatty():
        lines = text.replace("\r\n", "\n").split("\n")
        sys.stdout.write("\n".join(map(terminal.printable, lines)))
    else:
        sys.stdout.buffer.write(files.encoded(text))


def _summary(outcomes: Sequence[Outcome], entries: Sequence[Entry], is_diff: bool) -> Iterator[str]:
    counts = Counter(entry.severity for entry in entries)
    found = ", ".join(_counted(counts[level], level) for level in Severity if counts[level])
    fixes = sum(outcome.fixes for outcome in outcomes)
    if fixes:
        yield f"{'Would apply' if is_diff else 'Applied'} {_counted(fixes, 'fix', 'fixes')}."
    left = "" if not fixes else " would be left" if is_diff else " left"
    yield f"Checked {_counted(len(outcomes), 'file')}: {found or 'nothing'}{left or ' found'}."
    preferred = [entry.fixes[0] for entry in entries if entry.fails and entry.fixes]
    if safe := sum(fix.safe for fix in preferred):
        yield f"`--fix` mends {safe:,}."
    if len(preferred) > safe:
        yield f"`--fix --unsafe-fixes` mends {len(preferred):,}."


def _counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"
