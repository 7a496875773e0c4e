"""A module that is one dump, and takes the names that it leaves out from earlier dumps."""

from collections.abc import Callable

from ll_lsp.model.module import Module
from ll_lsp.store.fragments import FragmentStore, StageStore
from ll_lsp.store.symbols import Entity
from ll_lsp.syntax import Chunk


class Fragment(Module):
    """A fragment calls no name undefined. It never borrows groups, metadata or numbered globals,
    because their numbers mean something else in each dump."""

    store: FragmentStore

    def __init__(self, store: FragmentStore, earlier: Callable[[str], Chunk | None]) -> None:
        """`earlier` gives the chunk that holds the latest earlier definition of a name."""
        super().__init__(store)
        self._earlier = earlier

    def lookup(self, name: str) -> Entity | None:
        if own := super().lookup(name):
            return own
        chunk = None if name[:1] in ("", "#", "!") or name[1:].isdigit() else self._earlier(name)
        return self.store.borrow(chunk)[1].first.get(name) if chunk else None

    def undefined(self, names: set[str]) -> set[str]:
        return set()


class Stage(Fragment):
    """A fragment whose store is shown one entity after another."""

    store: StageStore
