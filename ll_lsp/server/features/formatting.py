"""Formatting. The client's options do not apply: there is one layout, LLVM's."""

from collections.abc import Iterator
from itertools import groupby

from lsprotocol import types

from ll_lsp.edit import Edit
from ll_lsp.edit.printing import edited
from ll_lsp.ide.formatting import formatted
from ll_lsp.server.server import Server
from ll_lsp.syntax import Span

_MAX_EXACT = 10_000
"""Beyond so many edits, a chunk gets just one: each takes time to send and to apply."""


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    def whole(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        file = server.file(params.text_document.uri)
        return file.text_edits(_merged_if_many(formatted(file.document)))

    @server.feature(types.TEXT_DOCUMENT_RANGE_FORMATTING)
    def part(params: types.DocumentRangeFormattingParams) -> list[types.TextEdit]:
        file = server.file(params.text_document.uri)
        edits = formatted(file.document, file.own_range(params.range))
        return file.text_edits(_merged_if_many(edits))


def _merged_if_many(edits: Iterator[Edit]) -> Iterator[Edit]:
    count = 0
    for chunk, group in groupby(edits, lambda edit: edit.span.chunk):
        own = list(group)
        count += len(own)
        if count <= _MAX_EXACT:
            yield from own
        else:
            whole = Span(chunk, min(e.span.start for e in own), max(e.span.end for e in own))
            yield Edit(whole, edited(whole, own))
