"""Text that is put together from pieces of a file, and remembers where each was written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ll_lsp.syntax import Chunk, Span

_Piece = tuple[int, Chunk, int]
"""A length, and the chunk and offset at which that much was written."""


class Text:
    """A command or one of its words, after continuations, substitutions and unquoting."""

    __slots__ = ("_pieces", "text")

    def __init__(self, text: str, pieces: list[_Piece]) -> None:
        self.text = text
        self._pieces = pieces

    def __repr__(self) -> str:
        return f"Text({self.text!r})"

    @staticmethod
    def of(chunk: Chunk, start: int, end: int) -> Text:
        return Text(chunk.text[start:end], [(end - start, chunk, start)])

    @staticmethod
    def joined(parts: Iterable[Text]) -> Text:
        parts = list(parts)
        pieces = [p for part in parts if part.text for p in part._pieces] or parts[0]._pieces
        return Text("".join([part.text for part in parts]), pieces)

    def part(self, start: int, end: int | None = None) -> Text:
        """A slice. An empty one still has a place."""
        text = self.text[start:end]
        if len(self._pieces) == 1:
            _, chunk, offset = self._pieces[0]
            return Text(text, [(len(text), chunk, offset + start)])
        wanted, pieces = len(text), []
        for length, chunk, offset in self._pieces:
            if start + wanted <= length:
                pieces.append((wanted, chunk, offset + start))
                break
            if start < length:
                pieces.append((length - start, chunk, offset + start))
                wanted -= length - start
            start = max(start - length, 0)
        return Text(text, pieces)

    def stripped(self) -> Text:
        return self.part(len(self.text) - len(self.text.lstrip()), len(self.text.rstrip()))

    def matches(self, pattern: re.Pattern[str]) -> Iterator[Text]:
        return (self.part(*found.span()) for found in pattern.finditer(self.text))

    @property
    def span(self) -> Span:
        """Where it is written, or else where its first piece is."""
        length, chunk, offset = self._pieces[0]
        return Span(chunk, offset, offset + length)

    @property
    def is_written_whole(self) -> bool:
        """Whether `span` has all of it, so that it can be edited."""
        return self._pieces[0][0] == len(self.text)
