"""Finds a name in the workspace's other files. An open file counts as it is in the editor."""

from collections.abc import AsyncIterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path

from ll_lsp.ide.file_index import Entry, entries_in, same_symbol
from ll_lsp.model import Module
from ll_lsp.model.name_index import Role
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.positions import Mapper
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.syntax import Statement, ast
from ll_lsp.syntax.name_search import may_mention
from ll_lsp.workspace.files import Stamp, stamp_of, text_on_disk
from ll_lsp.workspace.links import Links


class Namesake(NamedTuple):
    path: Path
    entry: Entry

    @property
    def defines(self) -> bool:
        return self.entry.role is not Role.DECLARED


def open_files(server: Server) -> dict[Path, OpenFile]:
    return {file.path: file for file in server.files.values() if file.path}


def links_of(server: Server, file: OpenFile) -> Links | None:
    return server.settings_at(file.path).links


def other_paths(server: Server, file: OpenFile, links: Links | None) -> list[Path]:
    """The paths that a file is linked with; all the others, if it is in no group."""
    paths = [path for path in server.index.files | open_files(server) if path != file.path]
    return links.among(paths) if links else paths


def namesakes(server: Server, file: OpenFile, module: Module, name: str) -> list[Namesake]:
    """Where other files define or declare what a global of this module is, nearest first."""
    own = shared_entry(module, name)
    if own is None:
        return []
    links = links_of(server, file)
    same = same_symbol(own, entries_named(server, file, links, name), links is not None)
    above = set(file.path.parents if file.path else ())
    nearest = sorted(same, key=lambda path: (-len(above.intersection(path.parents)), path))
    return [Namesake(path, same[path]) for path in nearest]


def shared_entry(module: Module, name: str) -> Entry | None:
    """None unless the module has a global of that name that other files can mean."""
    entity = module.lookup(name)
    own = next((e for e in entries_in(entity.chunk, 0) if e.name == name), None) if entity else None
    return own if own and own.role is not Role.LOCAL else None


def entries_named(
    server: Server, file: OpenFile, links: Links | None, name: str
) -> dict[Path, Entry]:
    opened, indexed = open_files(server), server.index.files
    found = {
        path: entry_in(opened[path], name) if path in opened else indexed[path].entries.get(name)
        for path in other_paths(server, file, links)
    }
    return {path: entry for path, entry in found.items() if entry}


def entry_in(file: OpenFile, name: str) -> Entry | None:
    buffer = file.document.buffer
    chunks = (chunk for chunk in buffer.chunks if may_mention(chunk, name))
    found = [e for c in chunks for e in entries_in(c, buffer.first_line(c)) if e.name == name]
    return min(found, key=lambda entry: entry.role is Role.DECLARED, default=None)


def definitions_elsewhere(
    server: Server, file: OpenFile, module: Module, name: str
) -> list[Namesake]:
    """Other files' definitions of a name that this module only declares."""
    found = module.find(name, ast.Global)
    if found is None or not found.node.is_declaration:
        return []
    return [namesake for namesake in namesakes(server, file, module, name) if namesake.defines]


async def globals_elsewhere(
    server: Server, found: list[Namesake]
) -> AsyncIterator[tuple[OpenFile, Module, Statement[ast.Global]]]:
    """Parses each file in turn. Finish with one before the next `await`."""
    slices = Slices()
    for path, entry in found:
        if slices.is_over():
            await slices.pause()
        file = file_at(server, path)
        for module in file.document.modules:
            if entity := module.find(entry.name, ast.Global):
                yield file, module, entity


def file_with_uri(server: Server, uri: str) -> OpenFile:
    """The file with a URI, which must be open or indexed."""
    path = to_fs_path(uri)
    if uri not in server.files and path and Path(path) in server.index.files:
        return file_at(server, Path(path))
    return server.file(uri)


def file_at(server: Server, path: Path) -> OpenFile:
    return open_files(server).get(path) or _read(path, stamp_of(path), _encoding(server))


@lru_cache(maxsize=4)
def _read(path: Path, stamp: Stamp | None, encoding: str) -> OpenFile:
    item = types.TextDocumentItem(path.as_uri(), "llvm", 0, text_on_disk(path))
    return OpenFile(item, Mapper(encoding))


def _encoding(server: Server) -> str:
    return server.workspace.position_encoding or types.PositionEncodingKind.Utf16


def location_of(server: Server, path: Path, entry: Entry) -> types.Location:
    length, file = Mapper(_encoding(server)).length, open_files(server).get(path)
    start = length(entry.lead)
    ends = (types.Position(entry.line, column) for column in (start, start + length(entry.written)))
    return types.Location(file.uri if file else path.as_uri(), types.Range(*ends))
