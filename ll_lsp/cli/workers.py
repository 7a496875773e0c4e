"""Pools of worker processes, however the system starts them."""

import os
import signal
import threading
from typing import TYPE_CHECKING

from ll_lsp.store import collector

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

_MAX_WORKERS = 61
"""Windows cannot wait for more."""


def cores() -> int:
    """How many workers can run at once."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(count or 1, _MAX_WORKERS)


def pool(workers: int, start_method: str | None = None) -> "ProcessPoolExecutor":
    import multiprocessing  # A small file needs none of this.
    from concurrent.futures.process import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, multiprocessing.get_context(start_method), _begin)


def _begin() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    collector.set_pace(collector.BULK)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed tells nobody, and its workers would wait for a job for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
