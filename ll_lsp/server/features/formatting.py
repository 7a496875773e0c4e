"""Formatting. The client's options do not apply: there is one layout, LLVM's."""

from lsprotocol import types

from ll_lsp.ide.formatting import formatted
from ll_lsp.server.server import Server


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_FORMATTING)
    def whole(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
        file = server.file(params.text_document.uri)
        return file.text_edits(formatted(file.document))

    @server.feature(types.TEXT_DOCUMENT_RANGE_FORMATTING)
    def part(params: types.DocumentRangeFormattingParams) -> list[types.TextEdit]:
        file = server.file(params.text_document.uri)
        return file.text_edits(formatted(file.document, file.own_range(params.range)))
