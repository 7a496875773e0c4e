"""Lets long work share the event loop with requests."""

import asyncio
import time

SLICE_SECONDS = 0.005
PAUSE_SECONDS = 0.001
"""With no pause at all, the thread that reads requests would seldom get its turn."""


class Slices:
    """`if slices.is_over(): await slices.pause()` goes between the steps of a loop."""

    def __init__(self) -> None:
        self._end = time.monotonic() + SLICE_SECONDS

    def is_over(self) -> bool:
        return time.monotonic() > self._end

    async def pause(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        self._end = time.monotonic() + SLICE_SECONDS
