"""Finds a lit test's runs of FileCheck and their check lines."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.model import Document
from ll_lsp.syntax import Chunk, Span, per_chunk

_DIRECTIVE = re.compile(
    r";[ \t;]*+([A-Za-z][-\w]*?)(-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+))?"
    r"(?:\{LITERAL\})?:(.*)"
)
_COMMAND = re.compile(r"(?:RUN|DEFINE):((?:.*\\\n)*+.*)")
_PREFIX_OPTION = re.compile(r"""-check-prefix(?:es)?[= ]+["']?([-\w,]+)""")
_LLC = re.compile(r"\bllc\b")
_DEFAULT = "CHECK"


class Run(NamedTuple):
    prefixes: frozenset[str]
    is_of_llc: bool = False
    """Then it reads assembly or machine IR."""


Runs = tuple[Run, ...]


class Check(NamedTuple):
    prefix: str
    is_label: bool
    pattern: Span
    is_of_llc: bool

    @property
    def place(self) -> tuple[Chunk, int]:
        return self.pattern.chunk, self.pattern.start


def runs_of(document: Document) -> Runs:
    """`CHECK` is in one of them, whatever the commands say."""
    runs = [run for chunk in document.buffer.having(_runs_in) for run in _runs_in(chunk)]
    if not any(_DEFAULT in run.prefixes for run in runs):
        runs.append(Run(frozenset([_DEFAULT])))
    return tuple(dict.fromkeys(runs))


@per_chunk
def _runs_in(chunk: Chunk) -> tuple[Run, ...]:
    runs = []
    has_commands = "RUN:" in chunk.text or "DEFINE:" in chunk.text
    for command in _COMMAND.findall(chunk.text) if has_commands else ():
        named = ",".join(_PREFIX_OPTION.findall(command))
        if named or "FileCheck" in command:
            runs.append(Run(frozenset((named or _DEFAULT).split(",")), bool(_LLC.search(command))))
    return tuple(runs)


def checks_in(runs: Runs, stretches: Iterable[Span]) -> Iterator[Check]:
    prefixes = {prefix for run in runs for prefix in run.prefixes if prefix}
    of_ir = {prefix for run in runs if not run.is_of_llc for prefix in run.prefixes}
    for stretch in stretches:
        chunk = stretch.chunk
        if not any(prefix in chunk.text for prefix in prefixes):
            continue
        for found in _DIRECTIVE.finditer(chunk.text, stretch.start, stretch.end):
            if (prefix := found[1]) in prefixes:
                pattern = Span(chunk, *found.span(3))
                yield Check(prefix, found[2] == "-LABEL", pattern, prefix not in of_ir)


def whole(chunks: Iterable[Chunk]) -> list[Span]:
    return [Span(chunk, 0, len(chunk.text)) for chunk in chunks]
