"""Colour, progress, and users' text made harmless for a terminal."""

import os
import re
import sys
import time
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

T = TypeVar("T")

BOLD, RED, GREEN, YELLOW, BLUE, CYAN = "1", "1;31", "1;32", "1;33", "1;34", "1;36"

Paint = Callable[[str, str], str]
"""Takes a style and a text."""

_UNSAFE = re.compile(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_CONTROL_PICTURES = 0x2400
SECONDS_BETWEEN_UPDATES = 0.1


def painter(stream: TextIO) -> Paint:
    if _is_capable(stream) and not os.environ.get("NO_COLOR"):
        return lambda style, text: f"\x1b[{style}m{text}\x1b[0m"
    return lambda style, text: text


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


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    """Shows texts on one line of standard error, if that is a terminal, and erases it after."""
    if not _is_capable(sys.stderr):
        yield lambda text: None
        return
    shown = time.monotonic()

    def show(text: str) -> None:
        nonlocal shown
        if time.monotonic() - shown >= SECONDS_BETWEEN_UPDATES:
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
            shown = time.monotonic()

    try:
        yield show
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)


def with_progress(items: Iterator[T], total: int | None, unit: str) -> Iterator[T]:
    of = "" if total is None else f" of {total:,}"
    with progress_line() as show:
        for done, item in enumerate(items, 1):
            show(f"Checked {done:,}{of} {unit}")
            yield item


def _is_capable(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"
