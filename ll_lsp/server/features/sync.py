"""Keeps our copy of each open document."""

import logging

from lsprotocol import types

from ll_lsp.server import checking, closed_files, configuration, memory, publishing
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.positions import Mapper
from ll_lsp.server.server import Server
from ll_lsp.syntax.reader import forget_shapes
from ll_lsp.workspace.limits import why_too_large

_log = logging.getLogger(__name__)


def register(server: Server) -> None:
    def on_malformed(method: str, params: object) -> None:
        if method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE):
            match params:
                case {"textDocument": {"uri": str(uri)}}:
                    _lose_step(server, uri)
                case _:
                    for uri in server.files:  # It could have been about any.
                        _lose_step(server, uri)

    server.protocol.on_malformed = on_malformed

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def did_open(params: types.DidOpenTextDocumentParams) -> None:
        _forget(server, params.text_document.uri)
        if reason := why_too_large(params.text_document.text):
            _lose_step(server, params.text_document.uri, reason)
            return
        mapper = Mapper(server.workspace.position_encoding or types.PositionEncodingKind.Utf16)
        file = server.files[params.text_document.uri] = OpenFile(params.text_document, mapper)
        closed_files.take_over(server, file)
        configuration.configure(server, file)
        checking.recheck(server, file)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def did_change(params: types.DidChangeTextDocumentParams) -> None:
        uri, changes = params.text_document.uri, params.content_changes
        file = server.files.get(uri)
        if file is None:
            _lose_step(server, uri)
            return
        if any(isinstance(c, types.TextDocumentContentChangeWholeDocument) for c in changes):
            server.out_of_step.pop(uri, None)
        if uri in server.out_of_step:
            return
        for change in changes:
            if reason := why_too_large(change.text):
                _lose_step(server, uri, f"in what was inserted, {reason}")
                return
        file.version = params.text_document.version
        try:
            for change in changes:
                file.edit(change)
        except Exception:
            _log.exception("could not apply a change to %s", uri)
            _lose_step(server, uri)
            return
        configuration.configure(server, file)
        checking.recheck(server, file)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def did_close(params: types.DidCloseTextDocumentParams) -> None:
        uri = params.text_document.uri
        _forget(server, uri)
        if not publishing.is_pulled(server):
            # The client would go on showing the last ones.
            server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))


def _lose_step(server: Server, uri: str, reason: str = "") -> None:
    """The protocol has no way to ask for the text, so the user has to be asked."""
    if uri in server.out_of_step:
        return
    if file := server.files.get(uri):
        checking.abandon(server, file)
        file.is_ready.set()
    server.out_of_step[uri] = (
        f"{uri} is not checked: {reason}; shorten it, close it and open it again"
        if reason
        else f"ll-lsp could not follow the editor's text of {uri}; close it and open it again"
    )
    server.warn(server.out_of_step[uri])
    publishing.ask_to_pull(server)
    if not publishing.is_pulled(server):
        params = {"uri": uri, "diagnostics": [publishing.out_of_step_note(server, uri)]}
        server.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def _forget(server: Server, uri: str) -> None:
    server.out_of_step.pop(uri, None)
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
        if not server.index.program:
            memory.tidy()
    if file.is_large or file.was_checked:
        memory.release()
