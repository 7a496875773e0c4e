"""Byte-order marks and unusual spaces outside strings and comments. Mirrors `LLLexer::LexToken`."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.checking import Finding, Findings, Fix, Related, Rule, Severity, module_check
from ll_lsp.edit import Edit
from ll_lsp.llvm.opcodes import OPCODES
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Span, per_chunk
from ll_lsp.syntax.slots import (
    BYTE_ORDER_MARK,
    IDEOGRAPHIC_SPACE,
    LATIN_1_SPACE,
    NO_BREAK_SPACES,
    SLOT,
    ZERO_WIDTH_SPACE,
)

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
    fix="Removes what has no width, and changes the other spaces to plain ones. Safe, unless one "
    "without width may be either inside a word or between two.",
)

_MAX_RELATED = 5
_NO_BREAK = NO_BREAK_SPACES + LATIN_1_SPACE
_WITHOUT_WIDTH = (BYTE_ORDER_MARK, ZERO_WIDTH_SPACE)
_LONGEST_OPCODE = max(map(len, OPCODES))
_TYPE = lazy.regex(rf"(?:i[0-9]+|{'|'.join(KEYWORD_TYPES)})\b")
_PUNCTUATION = frozenset(",=*()[]{}<>|;")
_KINDS = (
    (BYTE_ORDER_MARK, "byte-order mark", "Remove the byte-order mark"),
    (_NO_BREAK, "no-break space", "Change the no-break spaces to plain ones"),
    (ZERO_WIDTH_SPACE, "zero-width space", "Remove the zero-width spaces"),
    (IDEOGRAPHIC_SPACE, "ideographic space", "Change the ideographic spaces to plain ones"),
)
_RUN = "|".join(f"[{characters}]+" for characters, _, _ in _KINDS)
"""It is slow to compile, and most files need not."""


@module_check(INVISIBLE_CHARACTER)
def invisible_characters(module: Module) -> Findings:
    chunks = module.chunks_having(_is_beyond_ascii)
    runs = [Span(chunk, *run) for chunk in chunks for run in _runs(chunk)]
    for characters, what, title in _KINDS:
        if own := [run for run in runs if run.text[0] in characters]:
            yield _finding(own, what, title)


def _is_beyond_ascii(chunk: Chunk) -> bool:
    return not chunk.is_ascii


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
        fixes=lambda: [Fix(title, _plain(runs), safe=not any(map(_may_split_a_word, runs)))],
    )


def _neighbours(run: Span) -> tuple[str, str]:
    text = run.chunk.text
    return text[run.start - 1 : run.start], text[run.end : run.end + 1]


def _may_split_a_word(run: Span) -> bool:
    """Whether nothing shows if the text on its two sides is one token or two."""
    in_word = (each.strip() and each not in _PUNCTUATION for each in _neighbours(run))
    if run.text[0] not in _WITHOUT_WIDTH or not all(in_word):
        return False
    text = run.chunk.text
    before = text[max(run.start - _LONGEST_OPCODE - 1, 0) : run.start].split()[-1]
    return not (text[run.end] in "%@" or (before in OPCODES and _TYPE.match(text, run.end)))


def _plain(runs: list[Span]) -> Iterator[Edit]:
    for run in runs:
        if run.text[0] not in _WITHOUT_WIDTH:
            yield Edit(run, " " * len(run.text))
        else:
            parts_words = all(each.strip() for each in _neighbours(run))
            yield Edit(run, " " * parts_words)


@per_chunk
def _runs(chunk: Chunk) -> list[tuple[int, int]]:
    if chunk.is_ascii or not re.search(_RUN, chunk.text):
        return []
    slots_and_runs = re.finditer(f"{SLOT.pattern}|{_RUN}", chunk.text, SLOT.flags)
    return [found.span() for found in slots_and_runs if found[1] is None]
