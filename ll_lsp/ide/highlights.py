"""The occurrences of the name at the cursor."""

from itertools import accumulate

from ll_lsp.ide.cursor import Cursor
from ll_lsp.model.mentions import Mention, chunks_near_with, occurrences

_MAX_TEXT = 60_000
"""Editors ask at each move of the cursor, so only this much of the nearest text is read."""


def highlights(cursor: Cursor) -> list[Mention]:
    module, symbol, first_line = cursor.module, cursor.symbol, cursor.document.buffer.first_line
    if symbol is None:
        return []
    here = first_line(cursor.chunk)
    chunks = chunks_near_with(module, symbol, [cursor.chunk])
    chunks = sorted(chunks, key=lambda chunk: abs(first_line(chunk) - here))
    before = accumulate((len(chunk.text) for chunk in chunks), initial=0)
    near = [chunk for chunk, size in zip(chunks, before, strict=False) if size < _MAX_TEXT]
    found = occurrences(module, symbol, sorted(near, key=first_line))
    return [mention for mention in found if mention.written]
