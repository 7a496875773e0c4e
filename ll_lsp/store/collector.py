"""All tuning of the garbage collector. Only `cli/` and `server/`, which own a process, call it."""

import gc

EVERYDAY = (10_000, 10, 10)
STARTING = (0, 0, 0)
"""Off, while a server imports what it will keep."""
BULK = (100_000, 20, 100)
"""Reading a module makes millions of objects that all stay alive: collecting finds nothing."""
WORKER = (1_000_000, 20, 100)
"""For one file, whose functions are mostly freed as they are evicted."""


def set_pace(thresholds: tuple[int, int, int]) -> None:
    gc.set_threshold(*thresholds)


def freeze() -> None:
    """Hides all that exists now from the collector, which also lets forked workers share it."""
    gc.freeze()


def collect() -> None:
    gc.collect()


def collect_frozen() -> None:
    gc.unfreeze()
    gc.collect()
    gc.freeze()
