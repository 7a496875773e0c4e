"""Highlights, selection ranges and folding."""

from lsprotocol import types

from ll_lsp.ide import folding
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.highlights import highlights
from ll_lsp.ide.passes.outline import folds
from ll_lsp.ide.selection import selections
from ll_lsp.server.cursors import cursor_of
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server

_MAX_FOLDS = 20_000
_FOLD_KINDS = {folding.Kind.RUN: ',"kind":"region"', folding.Kind.COMMENT: ',"kind":"comment"'}


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    def highlight(params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
        file, cursor = cursor_of(server, params)
        kinds = types.DocumentHighlightKind
        return [
            types.DocumentHighlight(file.range(m.span), kinds.Write if m.defines else kinds.Read)
            for m in (highlights(cursor) if cursor else ())
        ]

    @server.feature(types.TEXT_DOCUMENT_SELECTION_RANGE)
    def selection_range(params: types.SelectionRangeParams) -> list[types.SelectionRange]:
        file = server.file(params.text_document.uri)
        return [_selection(file, position) for position in params.positions]

    @server.feature(types.TEXT_DOCUMENT_FOLDING_RANGE)
    def folding_range(params: types.FoldingRangeParams) -> Encoded:
        document = server.file(params.text_document.uri).document
        limit = server.capability("text_document.folding_range.range_limit") or _MAX_FOLDS
        log = document.log
        regions = folds(log, limit) if log else folding.folds(document.buffer, limit)
        return Encoded.array(
            f'{{"startLine":{first},"endLine":{last}{_FOLD_KINDS.get(kind, "")}}}'
            for kind, first, last, _ in regions
        )


def _selection(file: OpenFile, position: types.Position) -> types.SelectionRange:
    cursor = cursor_at(file.document, file.position(position))
    selection = None
    for span in reversed(selections(cursor) if cursor else []):
        selection = types.SelectionRange(file.range(span), selection)
    return selection or types.SelectionRange(types.Range(position, position))
