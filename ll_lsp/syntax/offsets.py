"""Finds places in a text: where its lines start, and where an offset in its shape leads."""

import sys
from array import array
from bisect import bisect_right
from itertools import accumulate, count
from operator import add, sub

from ll_lsp.syntax import slots

_COST_OF_A_LOOK_UP = 40
"""By its line, beside that line's length: as much as mapping so many characters."""


def line_starts(text: str) -> "array[int]":
    lengths = map(len, text.split("\n")[:-1])
    return array("q", list(map(add, accumulate(lengths, initial=0), count())))


class OffsetMap:
    """Turns an offset in a text's shape into the offset in the text."""

    def __init__(self, text: str, shape: str = "") -> None:
        """Mapping costs as much as splitting the text again, and most callers ask for little.

        Given the shape, it goes by single lines until that has cost as much. Without one, it maps
        only the first line at first, as often only a header's place is asked for.
        """
        self._text, self._shape = text, shape
        self._mapped = self._budget = 0
        if shape:
            self._lines, self._shape_lines = line_starts(text), line_starts(shape)
            if len(self._lines) == len(self._shape_lines):  # Or else a slot spans lines.
                self._budget = len(text)
        else:
            line = text[: text.find("\n") + 1]
            if line.count('"') % 2 == 0 and not slots.may_open_comment(line):
                self._map(line)

    def _map(self, text: str) -> None:
        parts = slots.SLOT.split(text)
        widths = [3 if slot[0] == ":" else 1 for slot in parts[1::2]]
        self._growth = array("q", [0, *accumulate(map(sub, map(len, parts[1::2]), widths))])
        self._ends = array("q", list(accumulate(map(add, map(len, parts[::2]), widths))))
        self._mapped = sys.maxsize if text is self._text else len(text) - self._growth[-1]

    def real(self, offset: int) -> int:
        if offset >= self._mapped:
            if self._budget > 0:
                return self._by_its_line(offset)
            self._map(self._text)
        return offset + self._growth[bisect_right(self._ends, offset)]

    def _by_its_line(self, offset: int) -> int:
        lines, line = self._lines, bisect_right(self._shape_lines, offset) - 1
        start, before = lines[line], self._shape[self._shape_lines[line] : offset]
        self._budget -= _COST_OF_A_LOOK_UP + len(before)
        if before.isprintable():  # No mark is.
            return start + len(before)
        end = lines[line + 1] if line + 1 < len(lines) else len(self._text)
        self._budget -= end - start
        marks = slots.count(before, 0, len(before))
        written = "".join(slots.SLOT.findall(self._text, start, end)[:marks])
        return start + len(before) + len(written) - marks - len(": ") * before.count(slots.NUMBER)
