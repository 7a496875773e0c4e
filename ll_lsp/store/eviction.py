"""Holds the statements and functions of recently used sections, and evicts the others'."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from typing import Any

from ll_lsp.store.dependencies import Dependencies
from ll_lsp.store.outline import Section
from ll_lsp.store.ownership import C, Owned
from ll_lsp.syntax import Chunk

_MAX_BIG = 3


class HeldSections:
    """Big sections are the slowest to read again, so a few are held on top of the limit."""

    def __init__(self, limit: int, cache: Callable[[], Dependencies]) -> None:
        """`limit` is in characters of text. `cache` gives the store's present cache."""
        self._cache = cache
        self._limit = limit
        self._small: OrderedDict[Section, None] = OrderedDict()
        self._big: OrderedDict[Section, None] = OrderedDict()
        self._text = 0
        self.keys: dict[Chunk, set[Hashable]] = defaultdict(set)
        """The cache's entries that go when a chunk is evicted."""
        self._functions: dict[Chunk, dict[Hashable, Owned[Any]]] = defaultdict(dict)
        self.spare: list[Any] = []
        """The last freed function's instructions. Reusing them spares the collector a pass."""
        self._outlived: list[Owned[Any]] = []
        """The functions that the last edit replaced, but that a caller still held."""

    def use(self, section: Section) -> None:
        held = self._big if _size(section) > self._limit // 4 else self._small
        if section in held:
            held.move_to_end(section)
            return
        held[section] = None
        if held is self._small:
            self._text += _size(section)
        while self._text > self._limit:
            self.evict(next(iter(self._small)))
        if len(self._big) > _MAX_BIG:
            largest = max(self._big, key=_size)
            self.evict(next(old for old in self._big if old is not largest))

    def function(self, chunk: Chunk, index: int, build: Callable[[], C]) -> C:
        """The same object for as long as the store or any caller holds it."""
        key = Owned, chunk, index
        owned: Owned[C] = self._cache().get(key, Owned, build)
        if (stale := self._functions[chunk].setdefault(key, owned)) is not owned:
            stale.release()
            self._functions[chunk][key] = owned
        if function := owned.get():
            return function
        self._cache().forget(key)
        return self.function(chunk, index, build)

    def evict(self, section: Section) -> list[Owned[Any]]:
        """Gives the section's functions that live on, because a caller holds them."""
        if section in self._small:
            del self._small[section]
            self._text -= _size(section)
        self._big.pop(section, None)
        section.let_go()
        section.chunk.let_go()
        self._cache().outer_memo.clear()
        for key in self.keys.pop(section.chunk, ()):
            self._cache().forget(key)
        functions = self._functions.pop(section.chunk, {})
        for key in [key for key, owned in functions.items() if owned.release()]:
            self._cache().forget(key)
            del functions[key]
        return list(functions.values())

    def remove(self, gone: list[Section]) -> None:
        """Evicts what an edit replaced. Old findings hold a function until the next check ends."""
        for owned in self._outlived:
            owned.release()
        self._outlived = [owned for section in gone for owned in self.evict(section)]


def _size(section: Section) -> int:
    return len(section.chunk.text)
