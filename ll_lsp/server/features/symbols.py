"""The outline of a document, and the search for a symbol in the workspace."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from lsprotocol import types

from ll_lsp.ide import file_index
from ll_lsp.ide.file_index import Entry
from ll_lsp.ide.symbols import Item, Kind, all_short_names, items_in, outline, shows_blocks
from ll_lsp.model import Module
from ll_lsp.server import other_files
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.server.whole_file import by_chunk
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Statement

_Plain = dict[str, object]
_Convert = Callable[[OpenFile, Iterable[Item]], list[_Plain]]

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
    def document_symbol(params: types.DocumentSymbolParams) -> Encoded | list[_Plain]:
        file = server.file(params.text_document.uri)
        nests = "text_document.document_symbol.hierarchical_document_symbol_support"
        document, convert = file.document, _nested if server.capability(nests) else _flat
        if document.log:
            return convert(file, outline(document))
        return Encoded.array(run for m in document.modules for run in _runs(file, m, convert))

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


def _runs(file: OpenFile, module: Module, convert: _Convert) -> Iterator[str]:
    labels, with_blocks = all_short_names(module), shows_blocks(file.document.buffer)

    def options_for(entities: Iterable[Statement]) -> tuple[object, ...]:
        own = {name: labels[name] for name in map(key_of, entities) if name in labels}
        return convert, own, with_blocks

    return by_chunk(file, module, _listed, options_for)


def _listed(
    file: OpenFile,
    module: Module,
    chunk: Chunk,
    convert: _Convert,
    labels: dict[str, str],
    with_blocks: bool,
) -> list[_Plain]:
    return convert(file, items_in(file.document.buffer, module, chunk, labels, with_blocks))


def _nested(file: OpenFile, items: Iterable[Item]) -> list[_Plain]:
    return [
        {
            "name": item.name,
            "kind": _KINDS[item.kind],
            "range": file.range(item.extent),
            "selectionRange": file.range(item.name_range),
            **({"detail": item.detail} if item.detail else {}),
            **({"children": _nested(file, item.children)} if item.children else {}),
        }
        for item in items
    ]


def _flat(file: OpenFile, items: Iterable[Item], container: str | None = None) -> list[_Plain]:
    found: list[_Plain] = []
    within = {} if container is None else {"containerName": container}
    for item in items:
        location = {"uri": file.uri, "range": file.range(item.extent)}
        found.append({"name": item.name, "kind": _KINDS[item.kind], "location": location, **within})
        found += _flat(file, item.children, item.name)
    return found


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
