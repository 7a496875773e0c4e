"""What is known of the workspace's files on disk."""

import asyncio
import contextlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ll_lsp.analysis.interfaces import Interface
from ll_lsp.ide.file_index import Entry
from ll_lsp.model import Document
from ll_lsp.model.program import LinkedFile, Program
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
        self.files: dict[Path, IndexedFile] = {}
        self.skipped_links = 0
        """How many symbolic links lead out of the workspace."""
        self.is_complete = asyncio.Event()
        """Set once the workspace has been gone through for the first time."""
        self.program: Program | None = None
        """The last that a request needed, with what was worked out about it."""
        self.linked_files: dict[Version, LinkedFile] = {}

    async def complete(self, patience: float) -> None:
        """Waits for `is_complete`, but only so many seconds."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(patience):
                await self.is_complete.wait()
