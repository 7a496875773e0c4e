"""Holds the text of chunks compressed until something reads it."""

import zlib
from collections.abc import Iterable

from ll_lsp.syntax.chunks import Chunk

_PACK_SIZE = 16 * 1024
"""Enough text to compress well, and little to bring back for the sake of one function."""


def pack(chunks: Iterable[Chunk]) -> None:
    """The chunks behave as before. Reading one's `text` unpacks it and its neighbours for good."""
    waiting: list[Chunk] = []
    size = 0
    for chunk in chunks:
        waiting.append(chunk)
        size += len(chunk.text)
        if size >= _PACK_SIZE:
            _Pack(waiting).take_texts()
            waiting, size = [], 0


class _Pack:
    def __init__(self, chunks: list[Chunk]) -> None:
        texts = [chunk.text for chunk in chunks]
        self._chunks = chunks
        self._lengths = list(map(len, texts))
        self._data = zlib.compress("".join(texts).encode("utf-8", "surrogatepass"), 1)

    def take_texts(self) -> None:
        restore = self._restore_texts
        for chunk in self._chunks:
            del chunk.text
            chunk.__class__, chunk.unpack = _PackedChunk, restore

    def _restore_texts(self) -> None:
        text, start = zlib.decompress(self._data).decode("utf-8", "surrogatepass"), 0
        for chunk, length in zip(self._chunks, self._lengths, strict=True):
            chunk.__class__, chunk.unpack = Chunk, None
            chunk.text = text[start : start + length]
            start += length


class _PackedChunk(Chunk):
    """A chunk has this class only while it is packed, so reading others costs nothing more."""

    __slots__ = ()

    @property
    def text(self) -> str:  # type: ignore[override]
        assert self.unpack
        self.unpack()
        return self.text
