"""The outline of a document, and the search for a symbol in the workspace."""

import heapq
from collections.abc import Iterable, Iterator
from pathlib import Path

from lsprotocol import types

from ll_lsp.ide import file_index
from ll_lsp.ide.file_index import Entry
from ll_lsp.ide.symbols import Item, Kind, outline
from ll_lsp.server import other_files
from ll_lsp.server.long_results import gathered
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices

_MAX_FOUND = 200
_PATIENCE_SECONDS = 2
_KINDS = {
    Kind.FUNCTION: types.SymbolKind.Function,
    Kind.VARIABLE: types.SymbolKind.Variable,
    Kind.CONSTANT: types.SymbolKind.Constant,
    Kind.TYPE: types.SymbolKind.Struct,
    Kind.BLOCK: types.SymbolKind.Namespace,
    Kind.ATTRIBUTES: types.SymbolKind.Property,
    Kind.METADATA: types.SymbolKind.Array,
    Kind.PASS: types.SymbolKind.Event,
}


def register(server: Server) -> None:
    @server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbol(
        params: types.DocumentSymbolParams,
    ) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
        file = server.file(params.text_document.uri)
        items = outline(file.document)
        if server.capability("text_document.document_symbol.hierarchical_document_symbol_support"):
            return await gathered(file, (_nested(file, item) for item in items))
        return await gathered(file, _flat(file, items, None))

    @server.feature(types.WORKSPACE_SYMBOL)
    async def workspace_symbol(
        params: types.WorkspaceSymbolParams,
    ) -> list[types.SymbolInformation]:
        await server.index.complete(_PATIENCE_SECONDS)
        found, slices = [], Slices()
        for path, entry in _all_entries(server):
            if (rank := file_index.rank(entry, params.query)) is not None:
                found.append((rank, path, entry))
            if not params.query and len(found) == _MAX_FOUND:
                break
            if slices.is_over():
                await slices.pause()
        best = heapq.nsmallest(_MAX_FOUND, found, key=lambda hit: (hit[0], len(hit[2].name)))
        labels = file_index.labels([entry.name for _, _, entry in best], params.query)
        return [
            types.SymbolInformation(
                other_files.location_of(server, path, entry),
                labels[entry.name].text,
                _KINDS[entry.kind],
                container_name=labels[entry.name].detail or None,
            )
            for _, path, entry in best
        ]


def _nested(file: OpenFile, item: Item) -> types.DocumentSymbol:
    return types.DocumentSymbol(
        name=item.name,
        kind=_KINDS[item.kind],
        range=file.range(item.extent),
        selection_range=file.range(item.name_range),
        detail=item.detail or None,
        children=[_nested(file, child) for child in item.children] or None,
    )


def _flat(
    file: OpenFile, items: Iterable[Item], container: str | None
) -> Iterator[types.SymbolInformation]:
    for item in items:
        location, kind = file.location(item.extent), _KINDS[item.kind]
        yield types.SymbolInformation(location, item.name, kind, container_name=container)
        yield from _flat(file, item.children, item.name)


def _all_entries(server: Server) -> Iterator[tuple[Path, Entry]]:
    """Open files first. Edits and changes on disk may come between two steps."""
    opened = other_files.open_files(server)
    for path, file in opened.items():
        buffer = file.document.buffer
        for chunk, line in [(chunk, buffer.first_line(chunk)) for chunk in buffer.chunks]:
            yield from ((path, entry) for entry in file_index.entries_in(chunk, line))
    for path, indexed in list(server.index.files.items()):
        if path not in opened:
            yield from ((path, entry) for entry in indexed.entries.values())
