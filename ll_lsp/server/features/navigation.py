"""Definition, declaration, implementation, type definition and references."""

from collections.abc import Callable

from lsprotocol import types

from ll_lsp.ide import navigation
from ll_lsp.ide.cursor import Cursor
from ll_lsp.server.cursors import cursor_of
from ll_lsp.server.server import AtPosition, Server
from ll_lsp.syntax.statement import Span

Locations = list[types.Location]


def register(server: Server) -> None:
    def locations(params: AtPosition, find: Callable[[Cursor], list[Span]]) -> Locations:
        file, cursor = cursor_of(server, params)
        return [file.location(span) for span in find(cursor)] if cursor else []

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    def definition(params: types.DefinitionParams) -> Locations:
        return locations(params, navigation.definition)

    @server.feature(types.TEXT_DOCUMENT_DECLARATION)
    def declaration(params: types.DeclarationParams) -> Locations:
        return locations(params, navigation.declaration)

    @server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)
    def implementation(params: types.ImplementationParams) -> Locations:
        return locations(params, navigation.implementation)

    @server.feature(types.TEXT_DOCUMENT_TYPE_DEFINITION)
    def type_definition(params: types.TypeDefinitionParams) -> Locations:
        return locations(params, navigation.type_definition)

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    def references(params: types.ReferenceParams) -> Locations:
        wanted = params.context.include_declaration
        return locations(params, lambda cursor: navigation.references(cursor, wanted))
