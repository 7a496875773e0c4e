"""Lets long work share the event loop with requests."""

import asyncio
import time

SLICE_SECONDS = 0.005
PAUSE_SECONDS = 0.001
"""With no pause at all, the thread that reads requests would seldom get its turn."""
_QUIET_SLICE_SECONDS = 0.025
_BURST_SECONDS = 0.1
"""How soon after a message another is likely."""

_burst_ends = 0.0


def note_message() -> None:
    global _burst_ends
    _burst_ends = time.monotonic() + _BURST_SECONDS


def is_quiet() -> bool:
    """Slices are then longer, as pausing after each short one costs a fifth of the time."""
    return time.monotonic() > _burst_ends


class Slices:
    """`if slices.is_over(): await slices.pause()` goes between the steps of a loop."""

    def __init__(self) -> None:
        self._end = time.monotonic() + SLICE_SECONDS

    def is_over(self) -> bool:
        return time.monotonic() > self._end

    async def pause(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        self._end = time.monotonic() + (_QUIET_SLICE_SECONDS if is_quiet() else SLICE_SECONDS)
