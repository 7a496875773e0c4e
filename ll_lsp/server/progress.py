"""Shows the user how far a long piece of work has come."""

import asyncio
import contextlib
import uuid
from collections.abc import AsyncIterator, Callable

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ll_lsp.server.server import Server

_PATIENCE_SECONDS = 1
_QUIET_SECONDS = 0.5
_STEP = 2


@contextlib.asynccontextmanager
async def progress(server: Server, title: str) -> AsyncIterator[Callable[[float], None]]:
    """Gives a function to call with the fraction that is done."""
    token = str(uuid.uuid4())
    if not await _created(server, token):
        yield lambda fraction: None
        return
    shown = 0

    def report(fraction: float) -> None:
        nonlocal shown
        if (percentage := int(100 * min(fraction, 1))) >= shown + _STEP:
            shown = percentage
            server.work_done_progress.report(token, types.WorkDoneProgressReport(percentage=shown))

    server.work_done_progress.begin(token, types.WorkDoneProgressBegin(title=title, percentage=0))
    try:
        yield report
    finally:
        server.work_done_progress.end(token, types.WorkDoneProgressEnd())


async def show_while_running(server: Server, title: str, task: asyncio.Task[None]) -> None:
    """Says nothing of a quick task. The client may cancel a slow one."""
    token = str(uuid.uuid4())
    await asyncio.wait([task], timeout=_QUIET_SECONDS)
    if task.done() or not await _created(server, token):
        return
    server.work_done_progress.begin(token, types.WorkDoneProgressBegin(title, cancellable=True))
    server.work_done_progress.tokens[token].add_done_callback(lambda _: task.cancel())
    await asyncio.wait([task])
    server.work_done_progress.end(token, types.WorkDoneProgressEnd())


async def _created(server: Server, token: str) -> bool:
    if not server.capability("window.work_done_progress"):
        return False
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            params = types.WorkDoneProgressCreateParams(token)
            await server.window_work_done_progress_create_async(params)
    except (TimeoutError, JsonRpcException):
        return False
    return True
