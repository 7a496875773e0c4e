"""Keeps our copy of each open document."""

from lsprotocol import types

from ll_lsp.server import checking, closed_files, configuration, memory, publishing
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.positions import Mapper
from ll_lsp.server.server import Server
from ll_lsp.syntax.reader import forget_shapes


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        _forget(server, params.text_document.uri)
        mapper = Mapper(server.workspace.position_encoding or types.PositionEncodingKind.Utf16)
        file = server.files[params.text_document.uri] = OpenFile(params.text_document, mapper)
        closed_files.take_over(server, file)
        configuration.configure(server, file)
        checking.recheck(server, file)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        file = server.file(params.text_document.uri)
        file.version = params.text_document.version
        for change in params.content_changes:
            file.edit(change)
        configuration.configure(server, file)
        checking.recheck(server, file)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        _forget(server, uri)
        if not publishing.is_pulled(server):
            # The client would go on showing the last ones.
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def _forget(server: Server, uri: str) -> None:
    file = server.files.pop(uri, None)
    if file is None:
        return
    file.is_closed = True
    file.is_ready.set()
    checking.abandon(server, file)
    if server.index.program and not any(other.settings.linked for other in server.files.values()):
        server.index.program, server.index.linked_files = None, {}
        memory.release()
    if not any(other.is_large for other in server.files.values()):
        forget_shapes()
    if file.is_large or file.was_checked:
        memory.release()
