"""Cuts the text of a huge function further, so that an edit has only one piece of it read again.

Every cut falls before a line that defines a value, which no statement, string or line comment
reaches across. So no result depends on where the cuts fall.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, repeat
from operator import add

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.syntax import slots
from ll_lsp.syntax.offsets import OffsetMap, line_starts
from ll_lsp.syntax.patterns import NAME_CHARACTER

_SIZE = 16 * 1024
_FEWEST = 16
_CUT = lazy.regex(rf"\n(?=[ \t]+%{NAME_CHARACTER}+ = )", re.ASCII)


class Piece:
    def __init__(self, text: str) -> None:
        self.text = text
        self.reading: object = None
        """What the reader made of it."""

    @cached_property
    def shape_length(self) -> int:
        return len(slots.split(self.text)[0])

    @cached_property
    def offsets(self) -> OffsetMap:
        return OffsetMap(self.text)

    @cached_property
    def later_line_starts(self) -> "array[int]":
        return line_starts(self.text)[1:]


def is_long(text: str) -> bool:
    """Whether to cut a text. A block comment can reach across anything, so one rules that out."""
    return len(text) > _FEWEST * _SIZE and not slots.may_open_comment(text)


class Pieces:
    def __init__(self, text: str, old: list[Piece]) -> None:
        """Uses those of an earlier text's pieces that this one starts or ends with."""
        start, end = 0, len(text)
        head, tail = [], []
        for piece in old:
            after = start + len(piece.text)
            if not (text.startswith(piece.text, start) and _CUT.match(text, after - 1)):
                break
            head.append(piece)
            start = after
        for piece in reversed(old[len(head) :]):
            before = end - len(piece.text)
            if not (text.endswith(piece.text, start + 1, end) and _CUT.match(text, before - 1)):
                break
            tail.append(piece)
            end = before
        self.each = [*head, *map(Piece, _cut(text[start:end])), *reversed(tail)]
        self._starts = list(accumulate([len(piece.text) for piece in self.each], initial=0))

    @cached_property
    def shape_starts(self) -> list[int]:
        return list(accumulate([piece.shape_length for piece in self.each[:-1]], initial=0))

    def line_starts(self) -> "array[int]":
        starts = array("q", [0])
        for piece, start in zip(self.each, self._starts, strict=False):
            starts.fromlist(list(map(add, piece.later_line_starts, repeat(start))))
        return starts

    def real(self, offset: int) -> int:
        """As `OffsetMap` of the whole text would give it."""
        if offset < self.each[0].shape_length:  # A header's place needs no more to be read.
            return self.each[0].offsets.real(offset)
        index = bisect_right(self.shape_starts, offset) - 1
        within = offset - self.shape_starts[index]
        return self._starts[index] + self.each[index].offsets.real(within)


def _cut(text: str) -> Iterator[str]:
    start = 0
    while found := _CUT.search(text, start + _SIZE):
        yield text[start : found.end()]
        start = found.end()
    yield text[start:]
