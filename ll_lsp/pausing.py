"""Lets the server pause, or abandon, a computation that knows nothing of it.

The layers that every feature goes through call `checkpoint`. It does nothing except within a
`Resumable` whose time is up. Other work then runs, so put a checkpoint only where whatever is
shared is whole, or else mark the stretch `unbroken`. An abandoned computation gets a
`BaseException` from its checkpoint, so fill a shared cache only with finished values.

A paused computation keeps its stack in a thread. Only one thread ever runs, and it hands over only
at a checkpoint, so nothing needs a lock, and none may be held there. greenlet would do the same,
but it is compiled, and the VS Code extension bundles only pure Python.
"""

import threading
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from time import monotonic
from typing import Generic, TypeVar

T = TypeVar("T")

_deadline: float | None = None
_running: "list[_Stack]" = []
"""Each has handed over to the next, and waits for it."""
_dropped: "list[_Stack]" = []
"""Nobody can resume these. They wait for their turn to end, as the collector runs in any thread."""
_idle: "list[SimpleQueue[_Stack]]" = []
"""Each leads to a thread that has nothing to run. Starting one costs as much as a usual request."""
_MAX_IDLE = 4
_MAX_JOINS = 16
_JOINED_AT_ONCE = 256


def checkpoint() -> None:
    if _deadline is not None and monotonic() > _deadline:
        _running[-1].pause()


def one_by_one(items: Iterable[T]) -> Iterator[T]:
    """The same items, with a checkpoint before each."""
    for item in items:
        checkpoint()
        yield item


def joined(pieces: list[str]) -> str:
    """`"".join` in a few steps, as filling 100 MB of new memory can take a third of a second."""
    step = max(len(pieces) // _MAX_JOINS, _JOINED_AT_ONCE)
    text = "".join(pieces[:step])
    for start in one_by_one(range(step, len(pieces), step)):
        text += "".join(pieces[start : start + step])  # CPython extends it in place.
    return text


@contextmanager
def _until(deadline: float | None) -> Iterator[None]:
    global _deadline
    outer, _deadline = _deadline, deadline
    try:
        yield
    finally:
        _deadline = outer


@contextmanager
def unbroken() -> Iterator[None]:
    """No checkpoint pauses within it. It decorates a function too."""
    with _until(None):
        yield


class Resumable(Generic[T]):
    """A computation that runs once, and that whoever needs its result takes further.

    So nobody waits for another, and a caller that is abandoned leaves it to the next one.
    """

    def __init__(self, compute: Callable[[], T]) -> None:
        self._outcome = _Outcome(compute)
        self._stack: _Stack | None = None

    def result(self) -> T:
        while not self._advance(None):
            checkpoint()
        if self._outcome.error:
            raise self._outcome.error
        return self._outcome.value

    @property
    def has_failed(self) -> bool:
        return self._outcome.error is not None

    def run_for(self, seconds: float, interruption: BaseException | None = None) -> bool:
        """Whether it has ended. `interruption` is raised from the checkpoint where it paused."""
        while _dropped:
            _dropped.pop().unwind()
        with _until(monotonic() + seconds):
            return self._advance(interruption)

    def _advance(self, interruption: BaseException | None) -> bool:
        if self._outcome.is_known:
            return True
        if self._stack is None and _deadline is None:
            self._outcome.compute()
            return True
        if self._stack is None:
            self._stack = _Stack(self._outcome.compute)
            weakref.finalize(self, self._stack.drop).atexit = False
        self._stack.resume(interruption)
        return self._outcome.is_known


class _Outcome(Generic[T]):
    def __init__(self, compute: Callable[[], T]) -> None:
        self._pending = [compute]
        """Emptied at the start, so that the outcome holds none of its arguments."""
        self.is_known = False
        self.value: T
        self.error: BaseException | None = None

    def compute(self) -> None:
        try:
            self.value = self._pending.pop()()
        except BaseException as error:
            self.error = error
        self.is_known = True


class _Stack:
    """A thread that runs only while the one that resumed it waits."""

    def __init__(self, run: Callable[[], None]) -> None:
        self._may_run, self._has_stopped = threading.Lock(), threading.Lock()
        self._may_run.acquire()
        self._has_stopped.acquire()
        self._interruption: BaseException | None = None
        self._has_ended = False
        self._run = run
        if _idle:
            _idle.pop().put(self)
        else:
            stacks: SimpleQueue[_Stack] = SimpleQueue()
            stacks.put(self)
            threading.Thread(target=_serve, args=(stacks,), daemon=True).start()

    def run_in_thread(self, stacks: "SimpleQueue[_Stack]") -> bool:
        """Whether the thread is to wait for another."""
        self._may_run.acquire()
        self._run()
        del self._run
        self._has_ended = True
        if is_kept := len(_idle) < _MAX_IDLE:
            _idle.append(stacks)
        self._has_stopped.release()
        return is_kept

    def resume(self, interruption: BaseException | None) -> None:
        self._interruption = interruption
        _running.append(self)
        self._may_run.release()
        self._has_stopped.acquire()
        _running.pop()
        self._interruption = None  # Its traceback holds the `Resumable`, whose end frees this.

    def pause(self) -> None:
        self._has_stopped.release()
        self._may_run.acquire()
        if self._interruption:
            raise self._interruption

    def drop(self) -> None:
        if not self._has_ended:
            _dropped.append(self)

    def unwind(self) -> None:
        """Ends a computation that nobody can resume any more, which frees what it holds."""
        with unbroken():
            self.resume(GeneratorExit())


def _serve(stacks: "SimpleQueue[_Stack]") -> None:
    while stacks.get().run_in_thread(stacks):
        pass
