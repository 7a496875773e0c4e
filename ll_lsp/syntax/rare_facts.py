"""Keeps track of the chunks whose text has something rare, so that an edit tests only its own."""

from collections.abc import Callable, Collection, Iterable

from ll_lsp.syntax.chunks import Chunk

Fact = Callable[[Chunk], object]


class RareFacts:
    def __init__(self) -> None:
        self._having: dict[Fact, set[Chunk]] = {}

    def having(self, fact: Fact, chunks: Iterable[Chunk]) -> set[Chunk]:
        """`chunks` are all the present ones. They are gone through only the first time."""
        if fact not in self._having:
            self._having[fact] = set(filter(fact, chunks))
        return self._having[fact]

    def replace(self, gone: Collection[Chunk], new: Collection[Chunk]) -> None:
        for fact, chunks in self._having.items():
            chunks.difference_update(gone)
            chunks.update(filter(fact, new))
