"""The call hierarchy, and a lens with each function's callers."""

from collections.abc import Iterator

from lsprotocol import types

from ll_lsp.ide import call_hierarchy, symbols
from ll_lsp.ide.demangling import in_full
from ll_lsp.ide.markup import counted
from ll_lsp.ide.short_names import short_names_in
from ll_lsp.model import Module
from ll_lsp.server import other_files
from ll_lsp.server.cursors import cursor_once_indexed
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.features import lit_tests
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.server.whole_file import by_chunk
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Position, Statement, ast

SHOW_CALLERS = "ll-lsp.showCallers"
"""Run by the editor, with the lens's URI and position and the calls' locations."""

_Item = types.CallHierarchyItem
_Function = tuple[OpenFile, Module, Statement]


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
    async def prepare(params: types.CallHierarchyPrepareParams) -> list[_Item] | None:
        file, cursor = await cursor_once_indexed(server, params)
        if cursor is None:
            return None
        functions = [(file, cursor.module, each) for each in call_hierarchy.functions_at(cursor)]
        return [item for each in functions for item in _defining_items(server, each)] or None

    @server.feature(types.CALL_HIERARCHY_INCOMING_CALLS)
    async def incoming(
        params: types.CallHierarchyIncomingCallsParams,
    ) -> list[types.CallHierarchyIncomingCall]:
        function = _function(server, params.item.uri, params.item.data)
        if function is None:
            return []
        file, module, header = function
        others = other_files.namesakes(server, file, module, key_of(header))
        found = list(_incoming(function))
        async for other in other_files.globals_elsewhere(server, others):
            found += _incoming(other)
        return found

    @server.feature(types.CALL_HIERARCHY_OUTGOING_CALLS)
    def outgoing(
        params: types.CallHierarchyOutgoingCallsParams,
    ) -> list[types.CallHierarchyOutgoingCall]:
        function = _function(server, params.item.uri, params.item.data)
        if function is None:
            return []
        file, module, header = function
        return [
            types.CallHierarchyOutgoingCall(item, list(map(file.range, sites)))
            for callee, sites in call_hierarchy.outgoing(module, header)
            for item in _defining_items(server, (file, module, callee))
        ]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS, types.CodeLensOptions(resolve_provider=True))
    def code_lens(params: types.CodeLensParams) -> Encoded:
        file = server.file(params.text_document.uri)
        runs = [server.protocol.encoded(lens).text for lens in lit_tests.lenses(server, file)]
        for index, module in enumerate(file.document.modules):
            runs += _lenses_of(file, module, index)
        return Encoded.array(runs)

    @server.feature(types.CODE_LENS_RESOLVE)
    def resolve(lens: types.CodeLens) -> types.CodeLens:
        if lens.command:
            return lens
        uri = lens.data.get("uri", "") if isinstance(lens.data, dict) else ""
        function = _function(server, str(uri), lens.data)
        if function is None:
            raise ContentModified
        file, module, header = function
        edges = call_hierarchy.incoming(module, header)
        callers = [list(map(file.location, sites)) for _, sites in edges]
        title = counted(len(callers), "caller") if callers else "no callers"
        if other_files.namesakes(server, file, module, key_of(header)):
            title += " in this file"
        calls = [call for caller in callers for call in caller]
        arguments = [file.uri, lens.range.start, calls]
        return types.CodeLens(lens.range, types.Command(title, SHOW_CALLERS, arguments=arguments))


def _key(file: OpenFile, module: Module, header: Statement) -> dict[str, object]:
    """Identifies a function to the client. Unlike a position, it stays right through edits.

    A log does not list its modules, so there a line stands for the dump.
    """
    document = file.document
    if document.log:
        return {"name": key_of(header), "line": document.buffer.first_line(module.chunks[0])}
    return {"name": key_of(header), "module": document.modules.index(module)}


def _function(server: Server, uri: str, key: object) -> _Function | None:
    file = other_files.file_with_uri(server, uri)
    if not isinstance(key, dict):
        return None
    document, line = file.document, key.get("line")
    modules = document.modules
    if document.log and isinstance(line, int) and line >= 0:
        dump = document.module_of(document.buffer.locate(Position(line, 0))[0])
        modules = [dump] if dump else []
    for index, module in enumerate(modules):
        if key.get("module", index) == index and (header := module.lookup(str(key.get("name")))):
            return file, module, header
    return None


def _items(function: _Function) -> list[_Item]:
    """A function's one item; none for a broken header without a name."""
    file, module, header = function
    item = symbols.item_of(file.document.buffer, module, header)
    if item is None:
        return []
    ranges = file.range(item.extent), file.range(item.name_range)
    kind = types.SymbolKind.Function
    return [_Item(item.name, kind, file.uri, *ranges, detail=item.detail, data=_key(*function))]


def _defining_items(server: Server, function: _Function) -> list[_Item]:
    """For a declaration, its definitions, where another file has one."""
    file, module, header = function
    name, items = key_of(header), []
    for path, entry in other_files.definitions_elsewhere(server, file, module, name):
        at = other_files.location_of(server, path, entry)
        kind, key = types.SymbolKind.Function, {"name": name}
        label = short_names_in(module)[name]
        detail = path.name if label == name else f"{path.name} · {in_full(name)}"
        items.append(_Item(label, kind, at.uri, at.range, at.range, detail=detail, data=key))
    return items or _items(function)


def _incoming(function: _Function) -> Iterator[types.CallHierarchyIncomingCall]:
    file, module, header = function
    for caller, sites in call_hierarchy.incoming(module, header):
        for item in _items((file, module, caller)):
            yield types.CallHierarchyIncomingCall(item, list(map(file.range, sites)))


def _lenses_of(file: OpenFile, module: Module, index: int) -> Iterator[str]:
    return by_chunk(file, module, _lenses, lambda entities: (index,))


def _lenses(file: OpenFile, module: Module, chunk: Chunk, index: int) -> Iterator[object]:
    for header in module.section(chunk).entities:
        if isinstance(header.node, ast.FunctionHeader) and not header.node.is_declaration:
            data = {"name": key_of(header), "module": index, "uri": file.uri}
            yield {"range": file.plain_range(header.span(header.node.name)), "data": data}
