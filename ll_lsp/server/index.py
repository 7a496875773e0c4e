"""What is known of the workspace's files on disk."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ll_lsp.analysis.interfaces import Interface
from ll_lsp.ide.file_index import Entry
from ll_lsp.model import Document
from ll_lsp.model.program import LinkedFile, Program
from ll_lsp.server import work
from ll_lsp.workspace.files import Stamp
from ll_lsp.workspace.links import Links


@dataclass
class IndexedFile:
    stamp: Stamp
    entries: dict[str, Entry]
    interfaces: dict[str, Interface] | None = None
    """None until a linked file needs them, since they take a parse."""


class Version(NamedTuple):
    """Differs once a file of a program has to be taken anew."""

    path: Path
    links: Links
    pinned: int | None
    document: Document | None
    """None for a file that is not open."""
    state: int | Stamp | None


class Index:
    def __init__(self) -> None:
        self._files: dict[Path, IndexedFile] = {}
        self._dropped = 0
        self.skipped_links = 0
        """How many symbolic links lead out of the workspace."""
        self.is_complete = asyncio.Event()
        """Set once the workspace has been gone through for the first time."""
        self.program: Program | None = None
        """The last that a request needed, with what was worked out about it."""
        self.linked_files: dict[Version, LinkedFile] = {}

    @property
    def files(self) -> dict[Path, IndexedFile]:
        """Work that has read it starts again if a file is dropped while it is paused."""
        work.note_use(self)
        return self._files

    def drop(self, path: Path) -> None:
        del self._files[path]
        self._dropped += 1

    def watch(self) -> Callable[[], None]:
        dropped = self._dropped

        def raise_if_changed() -> None:
            if self._dropped != dropped:
                raise work.Remade

        return raise_if_changed

    async def complete(self, patience: float) -> None:
        """Waits for `is_complete`, but only so many seconds."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self.is_complete.wait()
