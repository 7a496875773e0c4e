"""Answers that list something for all of a file, kept as JSON chunk by chunk.

Editors ask for them again after every edit, which changes one chunk and may move the others.
"""

from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from ll_lsp import lazy
from ll_lsp.model import Module, derived
from ll_lsp.pausing import checkpoint
from ll_lsp.server.encoding import encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.syntax import Chunk, Statement

_LINE = lazy.regex(r'(?<="line": )([0-9]+)')
"""It matches in no string, where the quotes would be escaped."""

Listing = Callable[..., Iterable[object]]
"""Takes a file, a module, a chunk and options, and reads and names only that chunk."""


class _Kept:
    """A chunk's items as JSON, with their lines counted from its first."""

    __slots__ = ("lines", "options", "template")

    def __init__(self) -> None:
        self.options: tuple[object, ...] | None = None
        self.template, self.lines = "", array("i")

    def take(self, text: str, first_line: int) -> None:
        parts = _LINE.split(text.replace("%", "%%"))
        self.template = "%d".join(parts[::2])
        self.lines = array("i", [int(line) - first_line for line in parts[1::2]])

    def at(self, first_line: int) -> str:
        return self.template % tuple(map(first_line.__add__, self.lines))


def by_chunk(
    file: OpenFile,
    module: Module,
    listing: Listing,
    options_for: Callable[[Iterable[Statement]], tuple[object, ...]],
) -> Iterator[str]:
    """Runs of items as JSON, for `Encoded.array`. Most numbered metadata is passed over.

    A chunk is listed again only if the options for its entities have changed.
    """
    first_line_of = file.document.buffer.first_line
    for chunk, entities in groupby(module.outline(), attrgetter("chunk")):
        checkpoint()
        kept, options = _kept(module, chunk, listing), options_for(entities)
        if kept.options != options:
            text = encoded(list(listing(file, module, chunk, *options))).text[1:-1]
            kept.options = options
            kept.take(text, first_line_of(chunk))
        if kept.template:
            yield kept.at(first_line_of(chunk))


@derived
def _kept(module: Module, chunk: Chunk, listing: Listing) -> _Kept:
    module.text_of(chunk)  # So that it goes with the chunk.
    return _Kept()
