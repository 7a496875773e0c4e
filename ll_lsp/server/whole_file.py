"""Answers that list something for all of a file, kept as JSON chunk by chunk.

Editors ask for them again after every edit, which changes one chunk and may move the others.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from ll_lsp.model import Module, derived
from ll_lsp.pausing import checkpoint
from ll_lsp.server.encoding import encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.syntax import Chunk, Statement

_LINE = re.compile(r'(?<="line": )([0-9]+)')
"""It matches in no string, where the quotes would be escaped."""

Listing = Callable[..., Iterable[object]]
"""Takes a file, a module, a chunk and options, and reads and names only that chunk."""


class _Kept:
    __slots__ = ("first_line", "options", "text")

    def __init__(self) -> None:
        self.options: tuple[object, ...] | None = None
        self.text, self.first_line = "", 0

    def move_to(self, first_line: int) -> None:
        if shift := first_line - self.first_line:
            parts = _LINE.split(self.text)
            parts[1::2] = [str(int(line) + shift) for line in parts[1::2]]
            self.text, self.first_line = "".join(parts), first_line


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
            kept.options, kept.text, kept.first_line = options, text, first_line_of(chunk)
        kept.move_to(first_line_of(chunk))
        if kept.text:
            yield kept.text


@derived
def _kept(module: Module, chunk: Chunk, listing: Listing) -> _Kept:
    module.text_of(chunk)  # So that it goes with the chunk.
    return _Kept()
