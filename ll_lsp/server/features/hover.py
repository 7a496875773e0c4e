"""Hover, in Markdown for a client that shows it and in plain text for the others."""

from lsprotocol import types

from ll_lsp.edit import Refusal
from ll_lsp.ide import markup
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.hover import hover
from ll_lsp.server import programs
from ll_lsp.server.reading_view import in_original
from ll_lsp.server.server import Server
from ll_lsp.server.source_files import SourceFiles


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def on_hover(params: types.HoverParams) -> types.Hover | None:
        shown = server.file(params.text_document.uri)
        try:
            file, position = in_original(server, shown, params.position)
        except Refusal:
            return None
        cursor = cursor_at(file.document, position)
        formats = server.capability("text_document.hover.content_format") or ()
        buffer, kinds = file.document.buffer, types.MarkupKind
        local = SourceFiles(file).local
        with programs.linked(server, file):
            found = hover(cursor) if cursor else None
            if found is None:
                return None
            if next((f for f in formats if isinstance(f, kinds)), None) is kinds.Markdown:
                kind, text = kinds.Markdown, markup.markdown(found.blocks, buffer, file.uri, local)
            else:
                kind, text = kinds.PlainText, markup.plain_text(found.blocks, buffer)
        where = file.range(found.span) if file is shown else None
        return types.Hover(types.MarkupContent(kind, text), where)
