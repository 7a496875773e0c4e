"""Splits text into a shape and slots.

A *slot* is a name, a string, a comment or a metadata field's integer. The *shape* is the text with
one mark in place of each. Statements that differ only in their slots share one parse.
"""

import re
import sys
from array import array
from bisect import bisect_right
from itertools import accumulate
from operator import add, sub

from ll_lsp.syntax import names, patterns
from ll_lsp.syntax.patterns import BARE, DIGITS, NAME, STRING_LITERAL

MARKS = "\x01\x02\x03\x04\x05\x06\x07\x08\x0e\x0f"
LOCAL, GLOBAL, METADATA, GROUP, COMDAT, SUMMARY, STRING, COMMENT, NUMBER, STRAY = list(MARKS)
NAME_MARKS = LOCAL + GLOBAL + METADATA + GROUP + SUMMARY

BYTE_ORDER_MARK = "\ufeff"
NO_BREAK_SPACES = "\xa0\u2007\u202f"
LATIN_1_SPACE = "\udca0"
"""The byte A0, as the command line escapes it."""
ZERO_WIDTH_SPACE = "\u200b"
IDEOGRAPHIC_SPACE = "\u3000"
_INVISIBLE = re.compile(
    f"[{BYTE_ORDER_MARK}{NO_BREAK_SPACES}{LATIN_1_SPACE}{ZERO_WIDTH_SPACE}{IDEOGRAPHIC_SPACE}]"
)
"""LLVM rejects these. A rule says so; to the parser they are spaces."""

_MARK_BY_FIRST_CHARACTER = dict.fromkeys(MARKS, STRAY) | {
    "%": LOCAL,
    "@": GLOBAL,
    "!": METADATA,
    "#": GROUP,
    "$": COMDAT,
    "^": SUMMARY,
    '"': STRING,
    ";": COMMENT,
    "/": COMMENT,
    ":": f": {NUMBER}",
}

# Every alternative starts with a literal, which lets the regex engine skip all other characters.
SLOT = re.compile(
    "("
    + "|".join(
        [
            f"%{NAME}",
            f"!{DIGITS}",
            r": [0-9]{1,40}+(?![\w.:])",
            f"@{NAME}",
            STRING_LITERAL,
            f"#{DIGITS}",
            patterns.COMMENT,
            rf"\$(?<![-\w$.!]\$)(?:{BARE}|{STRING_LITERAL})(?!:)",
            rf"\^{DIGITS}",
            *MARKS,
        ]
    )
    + ")",
    re.ASCII,
)
_MARK = re.compile(f"[{MARKS}]")
_MAPPED_SINGLY = 8
_QUOTED_NAME = re.compile(r'"(?<=[%@$]")')
_LEADING_ZERO = re.compile(r"0(?<=[%@!#^]0)[0-9]")


def split(text: str) -> tuple[str, list[str]]:
    """The shape of `text` and its slots, with names in canonical spelling."""
    shape, slots = shape_of(text)
    if _QUOTED_NAME.search(text) or _LEADING_ZERO.search(text):
        slots = [
            names.canonical(slot) if slot[0] in "%@$!#^" and slot[1] in '"0' else slot
            for slot in slots
        ]
    return shape, slots


def shape_of(text: str) -> tuple[str, list[str]]:
    """The shape of `text` and its slots as they are written."""
    parts = SLOT.split(text)
    slots = parts[1::2]
    marks = _MARK_BY_FIRST_CHARACTER
    parts[1::2] = [marks[slot[0]] for slot in slots]
    shape = "".join(parts)
    return shape if shape.isascii() else _INVISIBLE.sub(" ", shape), slots


def may_open_comment(text: str) -> bool:
    """Whether it has `/*`. Looking for one character first is many times quicker."""
    return "/" in text and "/*" in text


def may_close_comment(text: str) -> bool:
    return "/" in text and "*/" in text


def unclosed_comments(text: str) -> list[int]:
    """The offset of each `/*` that nothing in the text closes."""
    if not may_open_comment(text):
        return []
    opened = (slot for slot in SLOT.finditer(text) if slot[0].startswith("/*"))
    return [slot.start() for slot in opened if not slot[0][2:].endswith("*/")]


def count(shape: str, start: int, end: int) -> int:
    """How many slots lie between two offsets of a shape."""
    return len(_MARK.findall(shape, start, end))


class OffsetMap:
    """Turns an offset in a text's shape into the offset in the text."""

    def __init__(self, text: str, shape: str = "") -> None:
        """Maps only the first line until more is asked for: often only a header's place is.

        Given the shape, it maps the next few offsets by their own lines, if no slot spans lines.
        """
        self._text, self._shape = text, shape
        self._singly = _MAPPED_SINGLY if shape and shape.count("\n") == text.count("\n") else 0
        line = text[: text.find("\n") + 1]
        is_closed = line.count('"') % 2 == 0 and not may_open_comment(line)
        self._map(line if is_closed else "")

    def _map(self, text: str) -> None:
        parts = SLOT.split(text)
        widths = [3 if slot[0] == ":" else 1 for slot in parts[1::2]]
        self._growth = array("q", [0, *accumulate(map(sub, map(len, parts[1::2]), widths))])
        self._ends = array("q", list(accumulate(map(add, map(len, parts[::2]), widths))))
        self._mapped = sys.maxsize if text is self._text else len(text) - self._growth[-1]

    def real(self, offset: int) -> int:
        if offset >= self._mapped:
            if self._singly:
                self._singly -= 1
                return self._by_its_line(offset)
            self._map(self._text)
        return offset + self._growth[bisect_right(self._ends, offset)]

    def _by_its_line(self, offset: int) -> int:
        rest = self._text.split("\n", self._shape.count("\n", 0, offset))[-1]
        column = offset - self._shape.rfind("\n", 0, offset) - 1
        return len(self._text) - len(rest) + OffsetMap(rest.partition("\n")[0]).real(column)
