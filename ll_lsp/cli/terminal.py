"""Colour and progress, where a stream is a terminal."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO, TypeVar

from ll_lsp.workspace.display import Paint, unpainted

T = TypeVar("T")

SECONDS_BETWEEN_UPDATES = 0.1


def painter(stream: TextIO) -> Paint:
    if _is_capable(stream) and not os.environ.get("NO_COLOR"):
        return lambda style, text: f"\x1b[{style}m{text}\x1b[0m"
    return unpainted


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
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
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
