"""Answers that list something for all of a file, kept as JSON chunk by chunk.

Editors ask for them again after every edit, which changes one chunk and may move the others.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator

from ll_lsp.model import Module, derived
from ll_lsp.server.encoding import encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.syntax import Chunk

_LINE = re.compile(r'(?<="line": )([0-9]+)')
"""It matches in no string, where the quotes would be escaped."""

Listing = Callable[..., Iterable[object]]
"""Takes a file, a module, a chunk and any options. Each `line` that it gives is in that chunk."""


class _Kept:
    __slots__ = ("_first_line", "_text")

    def __init__(self, text: str, first_line: int) -> None:
        self._text, self._first_line = text, first_line

    def at(self, first_line: int) -> str:
        if shift := first_line - self._first_line:
            parts = _LINE.split(self._text)
            parts[1::2] = [str(int(line) + shift) for line in parts[1::2]]
            self._text, self._first_line = "".join(parts), first_line
        return self._text


def by_chunk(file: OpenFile, module: Module, listing: Listing, *options: Hashable) -> Iterator[str]:
    """Runs of items as JSON, for `Encoded.array`. Most numbered metadata is passed over."""
    first_line = file.document.buffer.first_line
    for chunk in dict.fromkeys(entity.chunk for entity in module.outline()):
        if text := _kept(module, chunk, file, listing, options).at(first_line(chunk)):
            yield text


@derived
def _kept(
    module: Module, chunk: Chunk, file: OpenFile, listing: Listing, options: tuple[Hashable, ...]
) -> _Kept:
    items = list(listing(file, module, chunk, *options))
    return _Kept(encoded(items).text[1:-1], file.document.buffer.first_line(chunk))
