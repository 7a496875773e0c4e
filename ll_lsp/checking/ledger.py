"""Keeps track of which chunks are checked, so that a keystroke need not ask about each."""

import weakref
from collections.abc import Hashable
from itertools import compress, count

from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.registry import Checks
from ll_lsp.model.module import Module, derived
from ll_lsp.syntax.chunks import Chunk, changed_stretch


class Ledger:
    """What some checks found in a module's chunks. The cache says when an entry goes stale."""

    def __init__(self, module: Module, checks: Checks) -> None:
        self._cache = weakref.proxy(module.store.cache)
        """It holds the ledger. With a cycle, one that is replaced would wait for the collector."""
        self._checks = checks
        self._chunks: list[Chunk] = []
        self._found: list[list[Diagnostic] | None] = []
        """For each of those chunks. None is for no findings, and is quicker to pass over."""
        self._lost: set[tuple[Chunk, Checks]] = set()
        self.unchecked: dict[Chunk, int] = {}
        """In order, each with its index."""

    def key(self, chunk: Chunk) -> Hashable:
        """What the chunk's findings are cached under."""
        return chunk, self._checks

    def catch_up(self, module: Module) -> None:
        """Works out what is `unchecked`, after any number of edits."""
        chunks = module.chunks
        start, stop, new_stop = changed_stretch(self._chunks, chunks)
        self._chunks = chunks
        self._found[start:stop] = [None] * (new_stop - start)
        indices = list(range(start, new_stop))
        stale = {chunk for chunk, _ in self._lost}.union(self.unchecked)
        stale = {chunk for chunk in stale.difference(chunks[start:new_stop]) if chunk in module}
        if stale:
            indices = sorted([*indices, *compress(count(), map(stale.__contains__, chunks))])
        self._lost.clear()
        self.unchecked = {chunks[index]: index for index in indices}
        for chunk in list(self.unchecked):
            self.enter(chunk)

    def enter(self, chunk: Chunk) -> None:
        """Takes the chunk's findings from the cache, if they are there."""
        key = self.key(chunk)
        if chunk in self.unchecked and (found := self._cache.watch(key, self._lost)) is not None:
            self._found[self.unchecked.pop(chunk)] = found or None

    def found(self) -> list[list[Diagnostic]]:
        """The findings of each chunk that has any, in order."""
        return list(filter(None, self._found))


@derived
def ledger_of(module: Module, checks: Checks) -> Ledger:
    """It records no read, and so lasts as long as the cache."""
    return Ledger(module, checks)
