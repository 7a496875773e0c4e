"""A buffer as a lit test: its commands, its runs of FileCheck and what each of those reads."""

import posixpath
import re
from weakref import WeakKeyDictionary

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.lit.directives import Directive, directives_in
from ll_lsp.lit.near_misses import NearMiss, near_misses_in
from ll_lsp.lit.runs import DEFAULT_PREFIX, PREFIX, Run, may_hide_filecheck, runs_in
from ll_lsp.lit.script import Line, RunLine, lines_in, run_lines
from ll_lsp.lit.shell import Command, is_own_path
from ll_lsp.syntax import Buffer, Chunk, per_chunk

_CHECK_LINE = lazy.regex(r"^[ \t]*+;[ \t;]*+CHECK(?:-[-\w]++)?:", re.MULTILINE)


class LitTest:
    """It describes the text as it was when `lit_test` gave it. Any text will do."""

    def __init__(self, chunks: list[Chunk], lines: list[Line]) -> None:
        self.chunks = chunks
        self.lines = lines
        """Those that have one of lit's keywords."""
        self._read: dict[object, list[Directive]] = {}

    @cached_property
    def run_lines(self) -> list[RunLine]:
        return list(run_lines(self.lines))

    @cached_property
    def commands(self) -> list[Command]:
        return [c for line in self.run_lines for pipeline in line.pipelines for c in pipeline]

    @cached_property
    def runs(self) -> list[Run]:
        return list(runs_in(self.run_lines))

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(prefix for run in self.runs for prefix in run.prefixes))

    @cached_property
    def is_understood(self) -> bool:
        """Whether it has RUN lines, and they show every prefix that FileCheck is given."""
        pipelines = [pipeline for line in self.run_lines for pipeline in line.pipelines]
        has_options = any("FILECHECK_OPTS" in line.span.text for line in self.lines)
        is_hidden = has_options or any(map(may_hide_filecheck, pipelines))
        return bool(pipelines) and not is_hidden and all(run.is_understood for run in self.runs)

    @cached_property
    def parts(self) -> dict[str, list[Chunk]]:
        """What `split-file` makes of the test, by the path that later commands give each part."""
        folders = [
            word.text
            for command in self.commands
            if command.tool == "split-file" and command.reads_test
            for word in command.arguments
            if not word.text.startswith("-") and not is_own_path(word.text)
        ]
        parts: dict[str, list[Chunk]] = {}
        own: list[Chunk] = []
        for chunk in self.chunks if folders else ():
            if chunk.marker and chunk.marker["part"]:
                name, own = chunk.marker["part"].strip(), []
                paths = (posixpath.join(folder, name) for folder in (*folders, "."))
                parts |= dict.fromkeys(map(posixpath.normpath, paths), own)
            own.append(chunk)
        return parts

    def parts_given_to(self, command: Command) -> list[list[Chunk]]:
        words = (word.text for word in (*command.arguments, command.stdin) if word and self.parts)
        paths = (posixpath.normpath(word.rpartition("=")[2]) for word in words)
        return [self.parts[path] for path in paths if path in self.parts]

    def check_file(self, run: Run) -> list[Chunk] | None:
        """The text that a run takes its directives from; None if that is another file."""
        if run.check_file == "%s":
            return self.chunks
        return self.parts.get(posixpath.normpath(run.check_file))

    def read_by(self, run: Run) -> list[Directive]:
        """A run's directives, in order. Another file is taken for a copy of this one."""
        key = run.check_file, run.prefixes, run.comment_prefixes
        if key not in self._read:
            self._read[key] = [
                directive
                for chunk in self.check_file(run) or self.chunks
                for directive in directives_in(chunk, run.prefixes, run.comment_prefixes)
            ]
        return self._read[key]

    @cached_property
    def judged_runs(self) -> list[Run]:
        """Those that are meant to succeed on directives in this file."""
        meant = (run for run in self.runs if run.command and not run.command.is_negated)
        return [run for run in meant if self.check_file(run)]

    @cached_property
    def judged_directives(self) -> dict[Directive, list[Run]]:
        """Their directives, each with the runs that read it."""
        return self._readers(self.judged_runs)

    @cached_property
    def readers(self) -> dict[Directive, list[Run]]:
        """Every directive, in order, with the runs that read it.

        `CHECK` lines count even if no run has that prefix, as another file's commands may.
        """
        found = self._readers(self.runs if DEFAULT_PREFIX in self.prefixes else [*self.runs, Run()])
        order = {chunk: index for index, chunk in enumerate(self.chunks)}
        return dict(sorted(found.items(), key=lambda item: (order[item[0].chunk], item[0].start)))

    def _readers(self, runs: list[Run]) -> dict[Directive, list[Run]]:
        """Directives that the same runs read may share their list."""
        alike: dict[int, list[Run]] = {}
        for run in runs:
            alike.setdefault(id(self.read_by(run)), []).append(run)
        found: dict[Directive, list[Run]] = {}
        for group in alike.values():
            own = dict.fromkeys(self.read_by(group[0]), group)
            found |= own | {each: found[each] + group for each in found.keys() & own.keys()}
        return found

    @cached_property
    def near_misses(self) -> list[NearMiss]:
        """In order. A prefix that a command mentions, as `grep` or `sed` may, has a use."""
        found = [miss for chunk in self.chunks for miss in self._near_misses_in(chunk)]
        evident = {miss.prefix for miss in found if miss.is_evident}
        commands = " ".join(line.rest.text for line in self.lines) if evident else ""
        unread = evident.difference(PREFIX.findall(commands))
        return [miss for miss in found if miss.meant or miss.prefix in unread]

    def _near_misses_in(self, chunk: Chunk) -> list[NearMiss]:
        is_ir = chunk not in self._plain_check_files
        if is_ir and ";" not in chunk.text:
            return []
        known, key = _near_misses_by_prefixes(chunk), (self.prefixes, self._comment_prefixes, is_ir)
        if key not in known:
            taken = {directive.end for directive in directives_in(chunk, self.prefixes, ())}
            misses = near_misses_in(chunk, self.prefixes, taken, is_ir)
            known[key] = [miss for miss in misses if miss.prefix not in self._comment_prefixes]
        return known[key]

    @cached_property
    def _plain_check_files(self) -> set[Chunk]:
        """The parts of a `split-file` test that hold check lines and are not IR."""
        runs = (run for run in self.runs if not run.check_file.endswith(("%s", ".ll")))
        return {chunk for run in runs for chunk in self.check_file(run) or ()}

    @cached_property
    def stranded(self) -> list[Directive]:
        """Directives in a part of the test that is checked, but never with their prefix."""
        if not self.parts:
            return []
        checked = {chunk for run in self.runs for chunk in self.check_file(run) or ()}
        read = {directive for run in self.runs for directive in self.read_by(run)}
        return [
            directive
            for chunk in filter(checked.__contains__, self.chunks)
            for directive in directives_in(chunk, self.prefixes, tuple(self._comment_prefixes))
            if directive not in read
        ]

    @cached_property
    def _comment_prefixes(self) -> frozenset[str]:
        return frozenset(prefix for run in self.runs for prefix in run.comment_prefixes)


@per_chunk
def _near_misses_by_prefixes(chunk: Chunk) -> dict[object, list[NearMiss]]:
    return {}


_LATEST: WeakKeyDictionary[Buffer, LitTest] = WeakKeyDictionary()


def lit_test(buffer: Buffer) -> LitTest:
    """It is kept until the next edit."""
    test = _LATEST.get(buffer)
    if test is None or test.chunks != buffer.chunks:
        chunks = buffer.having(lines_in) if buffer.having(_has_command) else []
        lines = [line for chunk in chunks for line in lines_in(chunk)]
        test = _LATEST[buffer] = LitTest(list(buffer.chunks), lines)
    return test


def is_lit_test(buffer: Buffer) -> bool:
    """Whether it has RUN lines, or else check lines for another file's commands."""
    return bool(buffer.having(_has_test_lines))


@per_chunk
def _has_command(chunk: Chunk) -> bool:
    """Without one, lit's other keywords mean nothing, and need not be searched for."""
    return "RUN:" in chunk.text and any(line.keyword == "RUN:" for line in lines_in(chunk))


def _has_test_lines(chunk: Chunk) -> bool:
    may_check = ";" in chunk.text and DEFAULT_PREFIX in chunk.text  # One character is found faster.
    return _has_command(chunk) or bool(may_check and _CHECK_LINE.search(chunk.text))
