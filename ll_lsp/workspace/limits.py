"""The largest text that is read. Beyond it, memory would run out after a long wait."""

from typing import AnyStr

MAX_FILE = 4_000_000_000
MAX_LINE = 500_000_000
"""Both count the bytes of a file, and the characters of a text that is already decoded."""


def why_too_many(size: int) -> str | None:
    return f"it is larger than {_limit(MAX_FILE)}" if size > MAX_FILE else None


def why_too_large(text: AnyStr) -> str | None:
    if reason := why_too_many(len(text)):
        return reason
    feed, carriage_return = ("\n", "\r") if isinstance(text, str) else (b"\n", b"\r")
    start = 0
    while (stop := start + MAX_LINE + 1) <= len(text):
        end = text.rfind(feed, start, stop)
        end = max(end, text.rfind(carriage_return, max(start, end), stop))
        if end < 0:
            return f"line {text.count(feed, 0, start) + 1:,} is longer than {_limit(MAX_LINE)}"
        start = end + 1
    return None


def _limit(size: int) -> str:
    return f"{size / 1_000_000:,g} MB, the most that ll-lsp reads"
