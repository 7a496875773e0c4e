"""Runs a handler or a check in slices, between which other messages are handled.

Work pauses at the checkpoints of the lower layers (`ll_lsp/pausing.py`), so a handler can be a
plain function. Every file whose `document` it has asked for is watched while it is paused. Across
an `await` of its own, a handler still has to see for itself whether its file has changed.
"""

import asyncio
import contextvars
import types
from collections.abc import Callable, Coroutine, Generator
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, Protocol, TypeVar

from lsprotocol.types import LSPErrorCodes
from pygls.exceptions import JsonRpcException

from ll_lsp.pausing import Resumable
from ll_lsp.server import memory
from ll_lsp.server.slices import PAUSE_SECONDS, SLICE_SECONDS, is_quiet
from ll_lsp.store.dependencies import set_aside

T = TypeVar("T")

_FIRST_SLICE_SECONDS = 0.025
"""Most work ends within it, and so is never overtaken by the next keystroke."""


class ContentModified(JsonRpcException):
    """Answers a request whose document has changed since."""

    CODE = LSPErrorCodes.ContentModified.value
    MESSAGE = "the document has changed"


class Edited(BaseException):
    """Ends paused work. It is no `Exception`, or a rule or feature would take it for a fault."""


class Remade(BaseException):
    """The same, where the text is as it was, but a module was made anew or a file is gone."""


class Watched(Protocol):
    def watch(self) -> Callable[[], None]:
        """Gives a function that raises `Edited` or `Remade` if that has happened since."""


_running: "_Work | None" = None


def note_use(file: Watched) -> None:
    if _running:
        _running.files.add(file)


async def in_slices(start: Callable[[], Coroutine[Any, Any, T]], *, may_repeat: bool = True) -> T:
    """What `start` gives, or `ContentModified`. It is called again if a module is remade."""
    if _running:
        return await start()
    while True:
        try:
            outcome: T = await _Work().drive(start())
            return outcome
        except (Edited, Remade) as reason:
            if isinstance(reason, Edited) or not may_repeat:
                raise ContentModified from None


async def until_done(start: Callable[[], Coroutine[Any, Any, T]]) -> T:
    """`in_slices` for background work, which starts again if an edit overtakes it."""
    while True:
        with suppress(ContentModified):
            return await in_slices(start)


class _Work:
    def __init__(self) -> None:
        self.files: set[Watched] = set()
        self._is_long = False

    @types.coroutine
    def drive(self, steps: Coroutine[Any, Any, T]) -> Generator[Any, None, T]:
        """Like `await`, but each stretch from one `await` in `steps` to the next can pause."""
        resume: Callable[[], object] = partial(steps.send, None)
        task, context = asyncio.current_task(), contextvars.copy_context()
        assert task
        with ExitStack() as self._until_done:
            while True:
                step, interruption = Resumable(partial(context.run, _step, task, resume)), None
                while not self._run_slice(step, interruption):
                    interruption = yield from self._pause().__await__()
                if isinstance(awaited := step.result(), _Done):
                    value: T = awaited.value
                    return value
                try:
                    resume = partial(steps.send, (yield awaited))
                except BaseException as error:
                    resume = partial(steps.throw, error)

    def _run_slice(self, step: Resumable[object], interruption: BaseException | None) -> bool:
        global _running
        _running = self
        try:
            seconds = SLICE_SECONDS if self._is_long and not is_quiet() else _FIRST_SLICE_SECONDS
            return step.run_for(seconds, interruption)
        finally:
            _running = None

    async def _pause(self) -> BaseException | None:
        """Gives the reason not to go on, if there is one."""
        if not self._is_long:
            self._is_long = True
            self._until_done.enter_context(memory.hurrying())
        watches = [file.watch() for file in self.files]
        try:
            with set_aside():
                await asyncio.sleep(PAUSE_SECONDS)
                for raise_if_changed in watches:
                    raise_if_changed()
        except (asyncio.CancelledError, Edited, Remade) as reason:
            return reason
        return None


class _Done:
    def __init__(self, value: Any) -> None:
        self.value = value


def _step(task: asyncio.Task[Any], resume: Callable[[], object]) -> object:
    """What the coroutine waits for next, or else what it returned.

    It runs in a thread of its own, as part of the task, while the loop's thread waits.
    """
    asyncio._set_running_loop(task.get_loop())
    if enters := asyncio.current_task() is None:  # From Python 3.14 on, each thread has its own.
        asyncio._enter_task(task.get_loop(), task)
    try:
        return resume()
    except StopIteration as stop:
        return _Done(stop.value)
    finally:
        if enters:
            asyncio._leave_task(task.get_loop(), task)
        asyncio._set_running_loop(None)
