"""Hover, in Markdown for a client that shows it and in plain text for the others."""

from lsprotocol import types

from ll_lsp.ide import markup
from ll_lsp.ide.hover import hover
from ll_lsp.server import programs
from ll_lsp.server.cursors import cursor_of
from ll_lsp.server.server import Server


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def on_hover(params: types.HoverParams) -> types.Hover | None:
        file, cursor = cursor_of(server, params)
        formats = server.capability("text_document.hover.content_format") or ()
        buffer, kinds = file.document.buffer, types.MarkupKind
        with programs.linked(server, file):
            found = hover(cursor) if cursor else None
            if found is None:
                return None
            if next((f for f in formats if isinstance(f, kinds)), None) is kinds.Markdown:
                kind, text = kinds.Markdown, markup.markdown(found.blocks, buffer, file.uri)
            else:
                kind, text = kinds.PlainText, markup.plain_text(found.blocks, buffer)
        return types.Hover(types.MarkupContent(kind, text), file.range(found.span))
