"""Splits text into a shape and slots.

A *slot* is a name, a string, a comment or a metadata field's integer. The *shape* is the text with
one mark in place of each. Statements that differ only in their slots share one parse.
"""

import re

from ll_lsp import lazy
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
_INVISIBLE = lazy.regex(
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
SLOT = lazy.regex(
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
_MARK = lazy.regex(f"[{MARKS}]")
_QUOTED_NAME = lazy.regex(r'"(?<=[%@$]")')
_LEADING_ZERO = lazy.regex(r"0(?<=[%@!#^]0)[0-9]")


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
