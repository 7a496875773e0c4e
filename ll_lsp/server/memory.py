"""Keeps the garbage collector from going through a large module, which takes it a second."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_EVERYDAY = (10_000, 10, 10)
_BULK = (100_000, 20, 100)
_IDLE_SECONDS = 1

_relaxing: asyncio.TimerHandle | None = None


def settle() -> None:
    """Hides all that exists now from the collector."""
    gc.freeze()
    gc.set_threshold(*_EVERYDAY)


@contextmanager
def loading() -> Iterator[None]:
    """For making many objects that will last until `release` is called."""
    with hurrying():
        yield
        gc.freeze()


@contextmanager
def hurrying() -> Iterator[None]:
    """Collects seldom until the user pauses, as each edit frees most of what the last one made."""
    global _relaxing
    if _relaxing:
        _relaxing.cancel()
    gc.set_threshold(*_BULK)
    try:
        yield
    finally:
        loop = asyncio.get_running_loop()
        _relaxing = loop.call_later(_IDLE_SECONDS, gc.set_threshold, *_EVERYDAY)


def release() -> None:
    """Call it on dropping a large document: it is full of cycles, and has been hidden."""
    asyncio.get_running_loop().call_later(1, _collect)


def _collect() -> None:
    gc.unfreeze()
    gc.collect()
    gc.freeze()
