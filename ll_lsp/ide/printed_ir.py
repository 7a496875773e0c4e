"""Finds the line that LLVM printed. LLVM renumbers, adds defaults and drops comments on the way."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from ll_lsp import lazy
from ll_lsp.syntax import Chunk, Span
from ll_lsp.syntax.patterns import LOOSE_NAME

_MAX_CANDIDATES = 5_000
_MIN_LIKENESS = 0.5
_OPERAND = lazy.regex(
    rf"(?:label %(?P<label>{LOOSE_NAME})|[^\s!@][^=]* (?P<global>@{LOOSE_NAME}))\s*$"
)
_RENUMBERED = lazy.regex(r"(?<=[!#])[0-9]+|<0x[0-9a-f]+>")
_CODE = lazy.regex(r'[ \t]*((?>(?:[ \t]*+(?:"[^"\n]*"|[^;\s]))*))')
_WORD = lazy.regex(rf"[%@!]?{LOOSE_NAME}")


def lines_like(chunks: Sequence[Chunk], printed: str) -> list[Span]:
    """The lines that are most like a printed statement, or that define a printed operand."""
    if operand := _OPERAND.match(printed):
        return list(_definitions(chunks, operand["label"], operand["global"]))
    words = _words(printed)
    if not words:
        return []
    # The rarest word finds the fewest lines to compare.
    counts = {word: sum(chunk.text.count(word) for chunk in chunks) for word in sorted(words)[:12]}
    rarest = min(counts, key=lambda word: (not counts[word], counts[word]))
    is_definition = " = " in printed
    scored = [
        (_likeness(words, _words(span.text)), span)
        for span in islice(_lines_with(chunks, rarest), _MAX_CANDIDATES)
        if not is_definition or span.text.startswith("!") == printed.startswith(("!", "<"))
    ]
    best = max((score for score, _ in scored), default=0)
    return [span for score, span in scored if score == best and best >= _MIN_LIKENESS]


def _definitions(chunks: Sequence[Chunk], label: str | None, name: str | None) -> Iterator[Span]:
    escaped = re.escape(label or name or "")
    pattern = re.compile(
        rf"[ \t]*({escaped}):"
        if label
        else rf"[ \t]*(?:(?:define|declare) [^@\n]*)?({escaped})[ \t]*[(=]"
    )
    for line in islice(_lines_with(chunks, f"{label}:" if label else name or ""), _MAX_CANDIDATES):
        if found := pattern.match(line.chunk.text, line.start):
            yield Span(line.chunk, *found.span(1))


def _lines_with(chunks: Sequence[Chunk], word: str) -> Iterator[Span]:
    """Without their indentation and comments."""
    for chunk in chunks:
        end = 0
        while (at := chunk.text.find(word, end)) >= 0:
            if code := _CODE.match(chunk.text, chunk.line_start(at)):
                yield Span(chunk, *code.span(1))
            end = chunk.line_end(at)


def _words(line: str) -> set[str]:
    return set(_WORD.findall(_RENUMBERED.sub("", line)))


def _likeness(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second)
