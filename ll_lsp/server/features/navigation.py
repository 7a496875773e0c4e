"""Definition, declaration, implementation, type definition and references, across files too."""

from collections.abc import Callable, Iterable

from lsprotocol import types

from ll_lsp.ide import flow, navigation, source_places
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.model.mentions import Symbol
from ll_lsp.server import other_files, programs
from ll_lsp.server.cursors import cursor_of, cursor_once_indexed
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.reading_view import in_original
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import AtPosition, Server
from ll_lsp.server.source_files import SourceFiles, location_of
from ll_lsp.syntax import Range, Span, Statement, ast

Locations = list[types.Location]


def register(server: Server) -> None:
    def locations(params: AtPosition, find: Callable[[Cursor], list[Span]]) -> Locations:
        file, cursor = cursor_of(server, params)
        return [file.location(span) for span in find(cursor)] if cursor else []

    async def steps(params: AtPosition, find: Callable[[Cursor], list[Span]]) -> Locations:
        await programs.until_known(server, server.file(params.text_document.uri))
        file, cursor = cursor_of(server, params)
        with programs.linked(server, file):
            return [programs.location(file, span) for span in find(cursor)] if cursor else []

    @server.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> Locations:
        file, cursor = await cursor_once_indexed(server, params)
        if name := check_name_at(file.document, file.position(params.position)):
            return [file.location(each.span) for each in name.mentions if each.defines]
        if cursor is None:
            return _shown_by(server, file, params.position)
        found = _defined(server, file, cursor, navigation.definition(cursor))
        return found or _shown_by(server, file, params.position) or _source_location(file, cursor)

    @server.feature(types.TEXT_DOCUMENT_DECLARATION)
    async def declaration(params: types.DeclarationParams) -> Locations:
        return await steps(params, flow.sources) or locations(params, navigation.declaration)

    @server.feature(types.TEXT_DOCUMENT_TYPE_DEFINITION)
    def type_definition(params: types.TypeDefinitionParams) -> Locations:
        return locations(params, navigation.type_definition)

    @server.feature(types.TEXT_DOCUMENT_IMPLEMENTATION)
    async def implementation(params: types.ImplementationParams) -> Locations:
        file, cursor = await cursor_once_indexed(server, params)
        if cursor is None:
            return []
        spans, index = navigation.implementation(cursor), cursor.argument_index
        if index is None:
            return _defined(server, file, cursor, spans) or await steps(params, flow.destinations)
        callees = [(file.location(s), _elsewhere(server, file, cursor, s)) for s in spans]
        found = []
        for here, definitions in callees:
            found += await _parameters(server, definitions, index) or [here]
        return found

    @server.feature(types.TEXT_DOCUMENT_REFERENCES)
    async def references(params: types.ReferenceParams) -> list[dict[str, object]]:
        file, cursor = await cursor_once_indexed(server, params)
        wanted = params.context.include_declaration
        if name := check_name_at(file.document, file.position(params.position)):
            return _plain(file, (m.span for m in name.mentions if wanted or not m.defines))
        symbol = navigation.symbol_at(cursor) if cursor else None
        if cursor is None or symbol is None:
            return []
        others = other_files.namesakes(server, file, cursor.module, symbol.name)
        mentions = navigation.references(cursor.module, symbol, wanted)
        found = _plain(file, mentions)
        async for other, module, _ in other_files.globals_elsewhere(server, others):
            mentions = navigation.references(module, Symbol(symbol.name), wanted)
            found += _plain(other, mentions)
        return found


def _plain(file: OpenFile, spans: Iterable[Span]) -> list[dict[str, object]]:
    return [{"uri": file.uri, "range": file.plain_range(span)} for span in spans]


def _defined(server: Server, file: OpenFile, cursor: Cursor, spans: list[Span]) -> Locations:
    """With each declaration replaced by its definitions, where another file has one."""
    found = []
    for span in spans:
        definitions = _elsewhere(server, file, cursor, span)
        there = [other_files.location_of(server, *namesake) for namesake in definitions]
        found += there or [file.location(span)]
    return found


def _elsewhere(
    server: Server, file: OpenFile, cursor: Cursor, span: Span
) -> list[other_files.Namesake]:
    entity = span.anchor
    if not isinstance(entity, Statement) or not isinstance(entity.node, ast.Global):
        return []
    if cursor.symbol and cursor.symbol.scope is entity:  # It is on a parameter.
        return []
    return other_files.definitions_elsewhere(server, file, cursor.module, entity[entity.node.name])


async def _parameters(
    server: Server, definitions: list[other_files.Namesake], index: int
) -> Locations:
    return [
        file.location(span)
        async for file, module, entity in other_files.globals_elsewhere(server, definitions)
        if (header := module.find(entity[entity.node.name], ast.FunctionHeader))
        and (span := navigation.parameter_span(header, index))
    ]


def _source_location(file: OpenFile, cursor: Cursor) -> Locations:
    """From `!dbg` itself; the number after it leads to its node."""
    node = source_places.node_at(cursor)
    frames = source_places.frames(node) if node else []
    path = SourceFiles(file).path(frames[0].place) if frames else None
    return [location_of(frames[0].place, path)] if path else []


def _shown_by(server: Server, file: OpenFile, at: types.Position) -> Locations:
    """From a reading view, whatever names nothing in it leads back to the file."""
    if not file.is_reading_view:
        return []
    with refusals_reported():
        original, position = in_original(server, file, at)
    return [original.location(Range(position, position))]
