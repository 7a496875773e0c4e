"""Diagnostics for clients that ask for them."""

from lsprotocol import types

from ll_lsp.server import checking, publishing
from ll_lsp.server.server import Server

_OPTIONS = types.DiagnosticOptions(
    identifier="ll-lsp", inter_file_dependencies=True, workspace_diagnostics=False
)


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DIAGNOSTIC, _OPTIONS)
    async def diagnostic(params: types.DocumentDiagnosticParams) -> publishing.Plain:
        uri = params.text_document.uri
        if uri in server.out_of_step:
            return {"kind": "full", "items": [publishing.out_of_step_note(server, uri)]}
        file = server.file(uri)
        found = await checking.current_diagnostics(file)
        return {"kind": "full", "items": publishing.for_client(server, file, found)}
