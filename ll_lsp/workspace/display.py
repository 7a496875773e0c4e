"""Users' text made harmless for a terminal, and the styles of a report."""

import unicodedata
from collections.abc import Callable

from ll_lsp import lazy

BOLD, RED, GREEN, YELLOW, BLUE, CYAN = "1", "1;31", "1;32", "1;33", "1;34", "1;36"

Paint = Callable[[str, str], str]
"""Takes a style and a text."""

_UNSAFE = lazy.regex(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_CONTROL_PICTURES = 0x2400


def unpainted(style: str, text: str) -> str:
    return text


def printable(text: str) -> str:
    """Puts one visible character for each that could move the cursor or reorder the line."""
    return _UNSAFE.sub(
        lambda found: chr(_CONTROL_PICTURES + ord(found[0])) if found[0] < " " else "\ufffd", text
    )


def width(text: str) -> int:
    """How many cells a printable text without tabs takes."""
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(each) else 1 + (unicodedata.east_asian_width(each) in "WF")
        for each in text
    )
