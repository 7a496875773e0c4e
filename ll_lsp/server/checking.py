"""Checks open files in the background, and drops a check that an edit has overtaken."""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import nullcontext
from functools import partial
from itertools import chain

from ll_lsp.checking import Diagnostic
from ll_lsp.checking.ordering import lazily_in_order
from ll_lsp.pausing import checkpoint
from ll_lsp.rules.verify.internal_error import INTERNAL_ERROR
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server import linking, memory, publishing, status
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.progress import progress
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.server.work import until_done
from ll_lsp.store.read_ahead import read_ahead
from ll_lsp.syntax import Span
from ll_lsp.syntax.name_search import globals_digest
from ll_lsp.workspace import checker

_READING_SHARE = 0.3
"""Roughly how much of a first check's time goes on reading the text."""

_log = logging.getLogger(__name__)


def recheck(server: Server, file: OpenFile) -> None:
    """Call it at once after any change to a file's text or settings."""
    abandon(server, file)
    file.check = server.spawn(until_done(partial(_check_and_report, server, file)))


def abandon(server: Server, file: OpenFile) -> None:
    for task in (file.check, file.verification):
        if task:
            task.cancel()
    file.check = file.verification = None
    if any(file.external.values()) and publishing.is_pulled(server):
        publishing.publish(server, file, [])
    file.external = {}
    for follower in list(file.followers):
        follower()


async def show_external(
    server: Server, file: OpenFile, source: str, found: list[Diagnostic]
) -> None:
    """Shows what a program said, in place of what the same source had, until the next edit."""
    before = file.external.get(source)
    now = file.external[source] = file.settings.selection.apply(file.document, found)
    if before or now:
        # A client that pulls does so after an edit only, so these are pushed beside the pulled.
        ours = [] if publishing.is_pulled(server) else await current_diagnostics(file)
        distinct = {(d.span.locate(), d.message): d for d in chain(*file.external.values())}
        publishing.publish(server, file, [*ours, *distinct.values()])


async def current_diagnostics(file: OpenFile) -> Collection[Diagnostic]:
    """The diagnostics of the text as it is when this returns. A closed file has none."""
    while check := file.check:
        await asyncio.wait([check])  # Unlike `await check`, this passes no cancellation on.
        if check is file.check:
            return check.result()
    return []


async def _check_and_report(server: Server, file: OpenFile) -> Collection[Diagnostic]:
    await server.settings_known.wait()
    await Slices().pause()  # Further edits may be on their way.
    try:
        diagnostics = [] if file.is_excluded or file.is_reading_view else await _check(server, file)
    except Exception as error:
        _log.exception("could not check %s", file.uri)
        diagnostics = [_internal_error(file, error)]
    else:
        status.send(server, file)
    file.is_ready.set()
    if not publishing.is_pulled(server):
        publishing.publish(server, file, diagnostics)
    return diagnostics


async def _check(server: Server, file: OpenFile) -> Collection[Diagnostic]:
    if file.was_checked or not file.is_large:
        file.is_ready.set()
        with memory.hurrying() if file.is_large else nullcontext():
            return await _check_in_slices(server, file, lambda fraction: None)
    async with progress(server, f"Checking {file.path.name if file.path else file.uri}") as report:
        with memory.loading():
            _read_ahead(file, lambda done: report(done * _READING_SHARE))
            diagnostics = await _check_in_slices(
                server, file, lambda done: report(_READING_SHARE + done * (1 - _READING_SHARE))
            )
    file.was_checked = True
    return diagnostics


def _read_ahead(file: OpenFile, report: Callable[[float], None]) -> None:
    buffer = file.document.buffer
    if not file.is_ready.is_set() and not why_unreadable(buffer):
        for done, _ in enumerate(read_ahead(buffer.chunks)):
            report(done / len(buffer.chunks))
            checkpoint()
    file.is_ready.set()
    for chunk in buffer.chunks:
        globals_digest(chunk)  # Or the first hover on a global would wait.


async def _check_in_slices(
    server: Server, file: OpenFile, report: Callable[[float], None]
) -> Collection[Diagnostic]:
    document, steps = file.document, []
    for step in checker.check_in_steps(document, file.checks):
        steps.append(step)
        report(len(steps) / len(document.buffer.chunks))
        checkpoint()
    steps.append(await linking.declaration_mismatches(server, file))
    return file.settings.selection.apply(document, lazily_in_order(document, steps))


def _internal_error(file: OpenFile, error: Exception) -> Diagnostic:
    rule, start = INTERNAL_ERROR, Span(file.document.buffer.chunks[0], 0, 0)
    message = f"ll-lsp failed on this file: {error!r}"
    return Diagnostic(rule.code, rule.severity, start, message, (), None, None)
