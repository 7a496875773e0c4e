"""Byte-order marks and no-break spaces outside strings and comments."""

import re
from collections.abc import Iterator

from ll_lsp.ir.module import Module
from ll_lsp.rules.checks import Findings, module_check
from ll_lsp.rules.finding import Edit, Finding, Fix, Related, Rule, Severity
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.slots import BYTE_ORDER_MARK, NO_BREAK_SPACES, SLOT
from ll_lsp.syntax.statement import Span

INVISIBLE_CHARACTER = Rule(
    "invisible-character",
    Severity.ERROR,
    "Reports a byte-order mark, or no-break spaces outside strings and comments.",
    why="Some editors start a file with a byte-order mark, and text copied from a web page or a "
    "chat often has no-break spaces. Neither can be seen, and LLVM rejects both. ll-lsp reads "
    "them as white space and checks the rest. The first example has one after `global`.",
    bad="@limit = global\xa0i32 10",
    good="@limit = global i32 10",
    fix="Removes the mark, or changes every no-break space to a plain one. Safe.",
)

_MAX_RELATED = 5
_RUN = re.compile(f"{BYTE_ORDER_MARK}+|[{NO_BREAK_SPACES}]+")
_SLOT_OR_RUN = re.compile(f"{SLOT.pattern}|{_RUN.pattern}", SLOT.flags)


@module_check
def invisible_characters(module: Module) -> Findings:
    chunks = [chunk for chunk in module.all_chunks() if not chunk.is_ascii]
    runs = [Span(chunk, *run) for chunk in chunks for run in _runs(chunk)]
    if marks := [run for run in runs if run.text[0] == BYTE_ORDER_MARK]:
        yield _finding(marks, "byte-order mark", "Remove the byte-order mark")
    if spaces := [run for run in runs if run.text[0] != BYTE_ORDER_MARK]:
        yield _finding(spaces, "no-break space", "Change the no-break spaces to plain ones")


def _finding(runs: list[Span], what: str, title: str) -> Finding:
    message = f"LLVM does not accept this {what} (U+{ord(runs[0].text[0]):04X})"
    if others := len(runs) - 1:
        message += f", nor those in {others} more place{'s' * (others > 1)}"
    return INVISIBLE_CHARACTER.at(
        runs[0],
        message,
        related=[Related(run, f"another {what}") for run in runs[1 : _MAX_RELATED + 1]],
        fixes=lambda: [Fix(title, _plain(runs), safe=True)],
    )


def _plain(runs: list[Span]) -> Iterator[Edit]:
    for run in runs:
        if run.text[0] != BYTE_ORDER_MARK:
            yield Edit(run, " " * len(run.text))
        else:
            follows_word = run.start > 0 and not run.chunk.text[run.start - 1].isspace()
            yield Edit(run, " " * follows_word)


@per_chunk
def _runs(chunk: Chunk) -> list[tuple[int, int]]:
    if chunk.is_ascii or not _RUN.search(chunk.text):
        return []
    return [found.span() for found in _SLOT_OR_RUN.finditer(chunk.text) if found[1] is None]
