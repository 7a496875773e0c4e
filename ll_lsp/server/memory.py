"""Keeps the garbage collector from going through a large module, which takes it a second."""

import asyncio
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_EVERYDAY = (10_000, 10, 10)
_BULK = (100_000, 20, 100)


def settle() -> None:
    """Hides all that exists now from the collector."""
    gc.freeze()
    gc.set_threshold(*_EVERYDAY)


@contextmanager
def loading() -> Iterator[None]:
    """For making many objects that will last until `release` is called."""
    gc.set_threshold(*_BULK)
    try:
        yield
        gc.freeze()
    finally:
        gc.set_threshold(*_EVERYDAY)


def release() -> None:
    """Call it on dropping a large document: it is full of cycles, and has been hidden."""
    asyncio.get_running_loop().call_later(1, _collect)


def _collect() -> None:
    gc.unfreeze()
    gc.collect()
    gc.freeze()
