"""Shows a file's reading view as a result that follows its edits, and finds the way back."""

import asyncio
from collections.abc import Collection

from lsprotocol import types

from ll_lsp.checking import Diagnostic
from ll_lsp.edit import Refusal
from ll_lsp.ide.reading.view import View, pieces
from ll_lsp.server import checking, results
from ll_lsp.server.long_results import gathered
from ll_lsp.server.open_file import READING_SUFFIX, OpenFile
from ll_lsp.server.progress import show_while_running
from ll_lsp.server.server import Server
from ll_lsp.server.work import until_done
from ll_lsp.syntax import Position
from ll_lsp.workspace.display import printable

_TYPING_SECONDS = 0.3


class ReadingView:
    def __init__(self, server: Server, file: OpenFile, line: int) -> None:
        """It opens at the view of `line`."""
        self._server, self._file, self._line = server, file, line
        self._result = results.Result(server, file, READING_SUFFIX, self._close)
        self._name = printable(results.source_name(file))
        file.followers.append(self._on_change)
        self._task = server.spawn(self._follow(0))
        server.spawn(show_while_running(server, f"Making {self._result.name}", self._task))

    def _close(self) -> None:
        self._task.cancel()
        self._file.followers.remove(self._on_change)
        if self._server.sends_results:  # A copy in a file may still be open.
            self._file.view = None

    def _on_change(self) -> None:
        self._task.cancel()
        if self._file.is_closed:
            if self._file.view and self._server.sends_results:
                body = self._file.view.text.partition("\n")[2]
                self._result.show(f"; {self._name} is closed. This is its last view.\n{body}")
            results.close(self._server, self._result.id)
        else:
            self._task = self._server.spawn(self._follow(_TYPING_SECONDS))

    async def _follow(self, delay: float) -> None:
        """The first check of a large file takes long, so a view that can change comes before it."""
        await asyncio.sleep(delay)
        file = self._file
        await self._server.settings_known.wait()
        await file.is_ready.wait()
        is_early = file.is_large and not file.was_checked and self._server.sends_results
        if is_early:
            await self._show([])
        faults = await checking.current_diagnostics(file)
        if faults or not is_early:
            await self._show(faults)

    async def _show(self, faults: Collection[Diagnostic]) -> None:
        file = self._file
        heading = f"; A reading view of {self._name}, without metadata or attribute groups.\n"
        found = await until_done(lambda: gathered(file, pieces(file.document, faults)))
        view = file.view = View(found, heading)
        self._result.show(view.text, view.line_near(file.document.buffer, self._line))


def viewed_by(server: Server, shown: OpenFile) -> tuple[OpenFile, View] | None:
    """If a document is a reading view: the file that it shows, while that is open."""
    for file in server.files.values() if shown.is_reading_view else ():
        if file.view and f"/{results.id_of(file, READING_SUFFIX)}/" in shown.uri:
            return file, file.view
    return None


def in_original(server: Server, file: OpenFile, at: types.Position) -> tuple[OpenFile, Position]:
    """The place itself, or for one in a reading view, the place that it shows."""
    if not file.is_reading_view:
        return file, file.position(at)
    found = viewed_by(server, file)
    if found is None:
        raise Refusal("the file of this reading view has been closed: open the view again")
    original, view = found
    position = view.original(original.document.buffer, file.position(at))
    if position is None:
        raise Refusal("this part of the file has changed: open the reading view again")
    return original, position
