"""A buffer and the modules in it."""

import re
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.model.logs.log import Log, is_log
from ll_lsp.model.mir import Mir, as_mir
from ll_lsp.model.module import Module
from ll_lsp.pausing import Resumable, unbroken
from ll_lsp.store.module_store import ModuleStore
from ll_lsp.syntax import Buffer, Chunk, Range
from ll_lsp.syntax.packing import pack

_LOOKS_LIKE_IR = lazy.regex(r"^(?:define|declare) ", re.MULTILINE)
_marker = attrgetter("marker")


class Part(NamedTuple):
    name: str | None
    chunks: list[Chunk]


class Document:
    """Every answer about it is a function of its text and release, however the text came about."""

    def __init__(self, text: str, pinned: int | None = None, skims: bool = False) -> None:
        """`pinned` is the release to judge by; None lets each module's syntax decide.

        With `skims`, its modules are read on demand as large ones are, whatever their size.
        """
        self._skims = skims
        self.buffer = Buffer(text)
        self.pinned = pinned
        self._modules: list[Module] = []
        self._current = False
        self._catching_up: Resumable[list[Module]] | None = None
        """Nobody sees the modules meanwhile. It ends even if an edit has overtaken it."""

    def edit(self, where: Range | None, text: str) -> None:
        """Replaces a range, or everything. The modules catch up when they are next asked for."""
        self.buffer.replace(where, text)
        self._current = False
        for name in ("log", "mir"):
            vars(self).pop(name, None)

    @cached_property
    def log(self) -> Log | None:
        """Set if the text is a pass log."""
        return Log(self.buffer, self.pinned) if is_log(self.buffer.chunks) else None

    @cached_property
    def mir(self) -> Mir | None:
        """Set if the text is a `.mir` file."""
        return as_mir(self.buffer.chunks)

    @property
    def is_read_only(self) -> bool:
        """A log is a record, and machine IR depends on the names and indentation of its IR."""
        return bool(self.log or self.mir)

    @property
    def modules(self) -> list[Module]:
        """A log lists none: `module_of` reads each of its dumps on demand."""
        while self._catching_up or not self._current:
            self._catch_up()
        return self._modules

    def _catch_up(self) -> None:
        if self._catching_up is None:
            with unbroken():
                work = partial(_caught_up, self._modules, self._parts(), self.pinned, self._skims)
            self._modules, self._current, self._catching_up = [], True, Resumable(work)
        running = self._catching_up
        try:
            modules = running.result()
        finally:
            if running.has_failed and self._catching_up is running:
                self._current, self._catching_up = False, None
        if self._catching_up is running:
            self._modules, self._catching_up = modules, None

    @property
    def caches(self) -> list[object]:
        """Those of the modules that are up to date. A module that is made anew gets another."""
        return [module.store.cache for module in self._modules] if self._current else []

    def pack_unread(self) -> None:
        """Compresses the text of the functions that were only skimmed, until it is needed."""
        for module in self.modules:
            sections = module.store.in_order
            pack(each.chunk for each in sections if each.has_bodies and not each.is_read)

    def _parts(self) -> list[Part]:
        if self.mir:
            return [Part(None, self.mir.embedded)] if self.mir.embedded else []
        return [] if self.log else _parts(self.buffer)

    def module_of(self, chunk: Chunk) -> Module | None:
        """None for a part of a `split-file` test that is not IR, and between a log's dumps."""
        if self.log:
            return self.log.module_of(chunk)
        return next((module for module in self.modules if chunk in module), None)


def _caught_up(
    old: list[Module], parts: list[Part], pinned: int | None, skims: bool
) -> list[Module]:
    modules = []
    for index, part in enumerate(parts):
        if index < len(old) and old[index].name == part.name:
            old[index].store.update(part.chunks)
            modules.append(old[index])
        else:
            modules.append(Module(ModuleStore(part.chunks, pinned, skims), part.name))
    return modules


def _parts(buffer: Buffer) -> list[Part]:
    chunks = buffer.chunks
    markers = {buffer.index(each): each.marker for each in buffer.having(_marker) if each.marker}
    # A comment such as `;--- helpers` splits nothing unless the file is a `split-file` test.
    is_split = (markers and "split-file" in chunks[0].text) or any(
        (marker["part"] or "").rstrip().endswith(".ll") for marker in markers.values()
    )
    starts = [index for index, marker in markers.items() if is_split or not marker["part"]]
    parts = []
    for start, end in zip([0, *starts], [*starts, len(chunks)], strict=True):
        marker = markers.get(start) if start in starts else None
        name = marker and (marker["part"] or marker["bundle"]).strip()
        own = chunks[start:end]
        if own and (not marker or not marker["part"] or _is_ir(name or "", own)):
            parts.append(Part(name, own))
    return parts


def _is_ir(name: str, chunks: list[Chunk]) -> bool:
    if "." in name.rpartition("/")[2]:
        return name.endswith(".ll")
    return any(_LOOKS_LIKE_IR.search(chunk.text) for chunk in chunks)
