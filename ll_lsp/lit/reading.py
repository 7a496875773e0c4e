"""A buffer as a lit test: its commands, its runs of FileCheck and what each of those reads."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from ll_lsp.lit.directives import Directive, directives_in
from ll_lsp.lit.runs import DEFAULT_PREFIX, Run, may_hide_filecheck, runs_in
from ll_lsp.lit.script import Line, RunLine, lines_in, run_lines
from ll_lsp.lit.shell import Command
from ll_lsp.syntax import Buffer, Chunk

_CHECK_LINE = re.compile(r"^[ \t]*+;[ \t;]*+CHECK(?:-[-\w]++)?:", re.MULTILINE)


class LitTest:
    """It describes the text as it was when `lit_test` gave it. Any text will do."""

    def __init__(self, chunks: list[Chunk], lines: list[Line]) -> None:
        self.chunks = chunks
        self.lines = lines
        """Those that have one of lit's keywords."""
        self._read: dict[Run, list[Directive]] = {}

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
        is_hidden = any(map(may_hide_filecheck, pipelines))
        return bool(pipelines) and not is_hidden and all(run.is_understood for run in self.runs)

    @cached_property
    def parts(self) -> dict[str, list[Chunk]]:
        """What `split-file` makes of the test, by the path that later commands give each part."""
        folders = [
            command.arguments[-1].text
            for command in self.commands
            if command.tool == "split-file" and command.reads_test and command.arguments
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

    def check_file(self, run: Run) -> list[Chunk] | None:
        """The text that a run takes its directives from; None if that is another file."""
        if run.check_file == "%s":
            return self.chunks
        return self.parts.get(posixpath.normpath(run.check_file))

    def read_by(self, run: Run) -> list[Directive]:
        """A run's directives, in order. Another file is taken for a copy of this one."""
        if run not in self._read:
            self._read[run] = [
                directive
                for chunk in self.check_file(run) or self.chunks
                for directive in directives_in(chunk, run.prefixes, run.comment_prefixes)
            ]
        return self._read[run]

    def judged_runs(self) -> Iterator[tuple[Run, list[Directive]]]:
        """The runs that are meant to succeed on directives in this file, with those directives."""
        for run in self.runs:
            if self.check_file(run) and run.command and not run.command.is_negated:
                yield run, self.read_by(run)

    @cached_property
    def readers(self) -> dict[Directive, list[Run]]:
        """Every directive, in order, with the runs that read it.

        `CHECK` lines count even if no run has that prefix, as another file's commands may.
        """
        found: dict[Directive, list[Run]] = {}
        for run in self.runs if DEFAULT_PREFIX in self.prefixes else [*self.runs, Run()]:
            for directive in self.read_by(run):
                found.setdefault(directive, []).append(run)
        order = {chunk: index for index, chunk in enumerate(self.chunks)}
        return {
            each: found[each] for each in sorted(found, key=lambda d: (order[d.chunk], d.start))
        }


_LATEST: WeakKeyDictionary[Buffer, LitTest] = WeakKeyDictionary()


def lit_test(buffer: Buffer) -> LitTest:
    """It is kept until the next edit."""
    test = _LATEST.get(buffer)
    if test is None or test.chunks != buffer.chunks:
        lines = [line for chunk in buffer.having(lines_in) for line in lines_in(chunk)]
        test = _LATEST[buffer] = LitTest(list(buffer.chunks), lines)
    return test


def is_lit_test(buffer: Buffer) -> bool:
    """Whether it has RUN lines, or else check lines for another file's commands."""
    return bool(buffer.having(_has_test_lines))


def _has_test_lines(chunk: Chunk) -> bool:
    has_command = any(line.keyword == "RUN:" for line in lines_in(chunk))
    return has_command or bool(DEFAULT_PREFIX in chunk.text and _CHECK_LINE.search(chunk.text))
