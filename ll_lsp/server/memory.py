"""Keeps the garbage collector from going through a large module, which takes it a second."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from ll_lsp.store import collector

_IDLE_SECONDS = 1
_CLOSING_SECONDS = 0.2
"""Long enough for a closed file's work to end, and for other tabs to be closed with it."""

_relaxing: asyncio.TimerHandle | None = None
_tidying: asyncio.TimerHandle | None = None
_hurried = 0


def settle() -> None:
    """Call it once the server has started."""
    collector.freeze()
    collector.set_pace(collector.EVERYDAY)


@contextmanager
def loading() -> Iterator[None]:
    """For making many objects that will last until `release` is called."""
    with hurrying():
        yield
        collector.freeze()


@contextmanager
def hurrying() -> Iterator[None]:
    """Collects seldom until the user pauses, as each edit frees most of what the last one made."""
    global _relaxing, _hurried
    _hurried += 1
    if _relaxing:
        _relaxing.cancel()
    collector.set_pace(collector.BULK)
    try:
        yield
    finally:
        _hurried -= 1
        if not _hurried:
            loop = asyncio.get_running_loop()
            _relaxing = loop.call_later(_IDLE_SECONDS, collector.set_pace, collector.EVERYDAY)


def release() -> None:
    """Call it on dropping a large document: it is full of cycles, and has been hidden."""
    asyncio.get_running_loop().call_later(1, collector.collect_frozen)


def tidy() -> None:
    """Call it on dropping a small document, which would otherwise wait for a full collection.

    It takes as long as what is in use is large, so call it only while that is little.
    """
    global _tidying
    if _tidying:
        _tidying.cancel()
    _tidying = asyncio.get_running_loop().call_later(_CLOSING_SECONDS, collector.collect)
