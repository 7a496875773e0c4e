"""A buffer and the modules in it."""

import re
from functools import cached_property
from typing import NamedTuple

from ll_lsp.model.logs.log import Log, is_log
from ll_lsp.model.mir import Mir, as_mir
from ll_lsp.model.module import Module
from ll_lsp.store.module_store import ModuleStore
from ll_lsp.syntax import Buffer, Chunk, Range
from ll_lsp.syntax.packing import pack

_LOOKS_LIKE_IR = re.compile(r"^(?:define|declare) ", re.MULTILINE)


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
        if not self._current:
            old, self._modules = self._modules, []
            modules = []
            for index, part in enumerate(self._parts()):
                if index < len(old) and old[index].name == part.name:
                    old[index].store.update(part.chunks)
                    modules.append(old[index])
                else:
                    store = ModuleStore(part.chunks, self.pinned, self._skims)
                    modules.append(Module(store, part.name))
            self._modules, self._current = modules, True
        return self._modules

    def pack_unread(self) -> None:
        """Compresses the text of the functions that were only skimmed, until it is needed."""
        for module in self.modules:
            sections = module.store.sections.values()
            pack(each.chunk for each in sections if each.has_bodies and not each.is_read)

    def _parts(self) -> list[Part]:
        if self.mir:
            return [Part(None, self.mir.embedded)] if self.mir.embedded else []
        return [] if self.log else _parts(self.buffer.chunks)

    def module_of(self, chunk: Chunk) -> Module | None:
        """None for a part of a `split-file` test that is not IR, and between a log's dumps."""
        if self.log:
            return self.log.module_of(chunk)
        return next((module for module in self.modules if chunk in module), None)


def _parts(chunks: list[Chunk]) -> list[Part]:
    markers = {index: chunk.marker for index, chunk in enumerate(chunks) if chunk.marker}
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
