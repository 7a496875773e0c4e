"""A document that the client has open, and conversions between its places and LSP's."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from ll_lsp.checking import Diagnostic
from ll_lsp.checking.registry import Checks, checks_for
from ll_lsp.edit import Change
from ll_lsp.edit.printing import printed
from ll_lsp.ide.actions import upgrade
from ll_lsp.ide.reading.view import View
from ll_lsp.model import Document
from ll_lsp.server import memory, work
from ll_lsp.server.positions import Mapper, well_formed
from ll_lsp.syntax import Position, Range, Span
from ll_lsp.syntax.buffer import LINE_END
from ll_lsp.workspace.settings import Settings

RESULT = "ll-lsp-result"
"""The scheme of a result's URI. A client that opens only files makes it a folder's name."""

READING_SUFFIX = ".reading.ll"
"""Ends the name of a result that is a reading view."""

_LARGE = 20_000


class OpenFile:
    def __init__(self, item: types.TextDocumentItem, mapper: Mapper) -> None:
        self.uri = item.uri
        self.version = item.version
        path = to_fs_path(item.uri) if item.uri.startswith("file:") else None
        self.path = Path(path) if path and Path(path).parent.parent.name != RESULT else None
        """None for an untitled buffer or a result."""
        is_result = self.path is None and RESULT in item.uri
        self.is_reading_view = is_result and item.uri.endswith(READING_SUFFIX)
        """Such a text is no whole module, so it is not checked."""
        self.view: View | None = None
        """The reading view of it that the client has."""
        self.is_ready = asyncio.Event()
        """Clear while a large file is being read in the background. Requests wait for it."""
        self._changes = 0
        self._load(well_formed(item.text), None)
        self.mapper = mapper
        self.settings = Settings()
        self.is_excluded = False
        self.origins: dict[str, str] = {}
        """Where its settings come from, for `status.py`."""
        self.is_closed = False
        self.check: asyncio.Task[Collection[Diagnostic]] | None = None
        """The check of the present text and settings."""
        self.verification: asyncio.Task[None] | None = None
        """The run of the external verifier on the present text."""
        self.external: dict[str, list[Diagnostic]] = {}
        """What the user's programs said of the present text, by who ran them."""
        self.last_shown: dict[int, Any] = {}
        """What `publishing.py` keeps of the diagnostics that it sent last."""
        self.followers: list[Callable[[], None]] = []
        """Each is called when the text or the settings change, and when the file is closed."""
        self.linked_state: dict[Path, object] = {}
        """The state of each linked file at the last check."""
        self._line_end = "\n"
        self._note_line_end(item.text)

    def _load(self, text: str, pinned: int | None) -> None:
        self._document = Document(text, pinned)
        self._changes += 1
        self.was_checked = False
        """Whether it has been checked to the end while large, so that most results are cached."""
        if self.is_large:
            self.is_ready.clear()
        else:
            self.is_ready.set()

    @property
    def document(self) -> Document:
        """Replaced when the settings pin another release, so do not keep it across an `await`."""
        work.note_use(self)
        return self._document

    def watch(self) -> Callable[[], None]:
        changes, caches = self._changes, self._document.caches

        def raise_if_changed() -> None:
            if self.is_closed or self._changes != changes:
                raise work.Edited
            if caches and self._document.caches != caches:
                raise work.Remade

        return raise_if_changed

    @property
    def is_large(self) -> bool:
        return self.document.buffer.line_count >= _LARGE

    @property
    def checks(self) -> Checks:
        """Those of the selected rules, and those that tell whether to offer an upgrade."""
        return checks_for(self.settings.selection.codes.union(upgrade.OUTDATED))

    def edit(self, change: types.TextDocumentContentChangeEvent) -> None:
        where = None
        if isinstance(change, types.TextDocumentContentChangePartial):
            where = self.own_range(change.range)
        if where is None or where.start.line == 0:
            self._note_line_end(change.text)
        self._changes += 1
        self.document.edit(where, well_formed(change.text))

    def _note_line_end(self, text: str) -> None:
        if first := LINE_END.search(text):
            self._line_end = first[0]

    def configure(self, settings: Settings, is_excluded: bool) -> bool:
        """Takes new settings, and returns whether they differ from the old."""
        if (settings, is_excluded) == (self.settings, self.is_excluded):
            return False
        self.settings, self.is_excluded = settings, is_excluded
        if settings.pinned != self.document.pinned:
            if self.was_checked:
                memory.release()
            self._load(self.document.buffer.text, settings.pinned)
        return True

    # From the client

    def position(self, position: types.Position) -> Position:
        return self.mapper.position(self.document.buffer, position)

    def own_range(self, where: types.Range) -> Range:
        return Range(self.position(where.start), self.position(where.end))

    # To the client

    def range(self, where: Span | Range) -> types.Range:
        buffer, converted = self.document.buffer, self.mapper.client_position
        start, end = buffer.range(where) if isinstance(where, Span) else where
        return types.Range(converted(buffer, start), converted(buffer, end))

    def plain_range(self, span: Span) -> dict[str, dict[str, int]]:
        return self.mapper.plain_range(self.document.buffer, span)

    def location(self, where: Span | Range) -> types.Location:
        return types.Location(self.uri, self.range(where))

    def text_edits(self, changes: Iterable[Change]) -> list[types.TextEdit]:
        """In the order of the text, with the document's own line ends."""
        return [
            types.TextEdit(self.range(edit.span), edit.text.replace("\n", self._line_end))
            for edit in printed(self.document, changes)
        ]
