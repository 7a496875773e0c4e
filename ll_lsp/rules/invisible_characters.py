"""Byte-order marks and unusual spaces outside strings and comments."""

import re
from collections.abc import Iterator

from ll_lsp.edit.changes import Edit
from ll_lsp.ir.module import Module
from ll_lsp.rules.checks import Findings, module_check
from ll_lsp.rules.finding import Finding, Fix, Related, Rule, Severity
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.slots import (
    BYTE_ORDER_MARK,
    IDEOGRAPHIC_SPACE,
    LATIN_1_SPACE,
    NO_BREAK_SPACES,
    SLOT,
    ZERO_WIDTH_SPACE,
)
from ll_lsp.syntax.statement import Span

INVISIBLE_CHARACTER = Rule(
    "invisible-character",
    Severity.ERROR,
    "Reports a byte-order mark, or a no-break, zero-width or ideographic space between tokens.",
    why="Some editors start a file with a byte-order mark, and text copied from a web page or a "
    "chat often has no-break, zero-width or ideographic spaces. None can be seen, and LLVM "
    "rejects them all. ll-lsp reads them as white space, and checks the rest. The first example "
    "has a no-break space after `global`.",
    bad="@limit = global\xa0i32 10",
    good="@limit = global i32 10",
    fix="Removes what has no width, and changes the other spaces to plain ones. Safe.",
)

_MAX_RELATED = 5
_KINDS = (
    (BYTE_ORDER_MARK, "byte-order mark", "Remove the byte-order mark"),
    (
        NO_BREAK_SPACES + LATIN_1_SPACE,
        "no-break space",
        "Change the no-break spaces to plain ones",
    ),
    (ZERO_WIDTH_SPACE, "zero-width space", "Remove the zero-width spaces"),
    (IDEOGRAPHIC_SPACE, "ideographic space", "Change the ideographic spaces to plain ones"),
)
_RUN = re.compile("|".join(f"[{characters}]+" for characters, _, _ in _KINDS))
_SLOT_OR_RUN = re.compile(f"{SLOT.pattern}|{_RUN.pattern}", SLOT.flags)


@module_check
def invisible_characters(module: Module) -> Findings:
    chunks = [chunk for chunk in module.all_chunks() if not chunk.is_ascii]
    runs = [Span(chunk, *run) for chunk in chunks for run in _runs(chunk)]
    for characters, what, title in _KINDS:
        if own := [run for run in runs if run.text[0] in characters]:
            yield _finding(own, what, title)


def _finding(runs: list[Span], what: str, title: str) -> Finding:
    first = runs[0].text[0]
    code = "the Latin-1 byte A0" if first == LATIN_1_SPACE else f"U+{ord(first):04X}"
    message = f"LLVM does not accept this {what} ({code})"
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
        if run.text[0] not in (BYTE_ORDER_MARK, ZERO_WIDTH_SPACE):
            yield Edit(run, " " * len(run.text))
        else:
            before, after = (
                run.chunk.text[run.start - 1 : run.start],
                run.chunk.text[run.end : run.end + 1],
            )
            parts_words = bool(before.strip() and after.strip())
            yield Edit(run, " " * parts_words)


@per_chunk
def _runs(chunk: Chunk) -> list[tuple[int, int]]:
    if chunk.is_ascii or not _RUN.search(chunk.text):
        return []
    return [found.span() for found in _SLOT_OR_RUN.finditer(chunk.text) if found[1] is None]
