"""Finds places in a text: where its lines start, and where an offset in its shape leads."""

import sys
from array import array
from bisect import bisect_right
from itertools import accumulate, count
from operator import add, sub

from ll_lsp.lazy import cached_property
from ll_lsp.syntax import slots

# Costs are in characters that could be mapped in the same time.
_COST_OF_A_LOOK_UP = 40
_COUNTED_FOR_ONE = 40


def line_starts(text: str) -> "array[int]":
    lengths = map(len, text.split("\n")[:-1])
    return array("q", list(map(add, accumulate(lengths, initial=0), count())))


class OffsetMap:
    """Turns an offset in a text's shape into the offset in the text."""

    def __init__(self, text: str) -> None:
        """Maps only the first line until more is asked for: often only a header's place is."""
        self._text = text
        line = text[: text.find("\n") + 1]
        is_closed = line.count('"') % 2 == 0 and not slots.may_open_comment(line)
        self._map(line if is_closed else "")

    def _map(self, text: str) -> None:
        parts = slots.SLOT.split(text)
        widths = [3 if slot[0] == ":" else 1 for slot in parts[1::2]]
        self._growth = array("q", [0, *accumulate(map(sub, map(len, parts[1::2]), widths))])
        self._ends = array("q", list(accumulate(map(add, map(len, parts[::2]), widths))))
        self._mapped = sys.maxsize if text is self._text else len(text) - self._growth[-1]

    def real(self, offset: int) -> int:
        if offset >= self._mapped:
            self._map(self._text)
        return offset + self._growth[bisect_right(self._ends, offset)]


class OffsetsByLine:
    """The same, from one line at a time, until that has cost as much as an `OffsetMap` does.

    A map costs more than splitting the text again, and most callers ask for only a few places.
    """

    def __init__(self, text: str, shape: str, lines: "array[int]") -> None:
        """`lines` are the text's `line_starts`."""
        self._text, self._shape, self._lines = text, shape, lines
        has_same_lines = shape.count("\n") == len(lines) - 1  # Or else a slot spans lines.
        self._budget = len(text) if has_same_lines else 0

    @cached_property
    def _whole(self) -> OffsetMap:
        return OffsetMap(self._text)

    def real(self, offset: int) -> int:
        if self._budget <= 0:
            return self._whole.real(offset)
        shape, lines = self._shape, self._lines
        line = shape.count("\n", 0, offset)
        start, before = lines[line], shape[shape.rfind("\n", 0, offset) + 1 : offset]
        self._budget -= _COST_OF_A_LOOK_UP + offset // _COUNTED_FOR_ONE
        if before.isprintable():  # No mark is.
            return start + len(before)
        end = lines[line + 1] if line + 1 < len(lines) else len(self._text)
        self._budget -= end - start
        marks = slots.count(before, 0, len(before))
        written = "".join(slots.SLOT.findall(self._text, start, end)[:marks])
        return start + len(before) + len(written) - marks - len(": ") * before.count(slots.NUMBER)
