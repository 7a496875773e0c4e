"""The program that an open file is part of. A linked file counts as it is in the editor."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lsprotocol import types

from ll_lsp.model import Document
from ll_lsp.model.name_index import Role
from ll_lsp.model.program import LinkedFile, Program, for_reading, other_file_with
from ll_lsp.server import memory
from ll_lsp.server.index import Version
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.other_files import links_of, open_files, other_paths
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.store import collector
from ll_lsp.syntax import Range, Span
from ll_lsp.workspace.files import Stamp, stamp_of, text_on_disk
from ll_lsp.workspace.links import Links


async def until_known(server: Server, file: OpenFile) -> None:
    """Just after start-up, waits for the index to find the files of a link group."""
    if _links(server, file) and not server.index.is_complete.is_set():
        version = file.version
        await server.index.is_complete.wait()
        if file.is_closed or file.version != version:
            raise ContentModified


@contextmanager
def linked(server: Server, file: OpenFile) -> Iterator[None]:
    """Answers within it follow declarations into linked files. Do not `await` within it."""
    links = _links(server, file)
    if links is None or not server.index.is_complete.is_set():
        yield
        return
    program = _program(server, file, links)
    read = _count_read(program)
    with memory.hurrying(), program.linked():
        yield
    if _count_read(program) > read + 1:
        collector.freeze()  # It would go through those files while the user types.


def _count_read(program: Program) -> int:
    return sum(file.is_read for file in program.files)


def location(file: OpenFile, span: Span) -> types.Location:
    """Of a place in an answer about `file`, within `linked`."""
    other = other_file_with(span.chunk)
    if other is None:
        return file.location(span)
    return types.Location(other.uri, range_in(file, other, other.document.buffer.range(span)))


def range_in(file: OpenFile, other: LinkedFile | None, where: Range) -> types.Range:
    buffer = (other or file).document.buffer
    return types.Range(*(file.mapper.client_position(buffer, end) for end in where))


def _links(server: Server, file: OpenFile) -> Links | None:
    return links_of(server, file) if file.settings.linked else None


def _program(server: Server, file: OpenFile, links: Links) -> Program:
    """The last one if no file has changed. Otherwise, it keeps the files that have not."""
    assert file.path
    index, opened, pinned = server.index, open_files(server), file.document.pinned
    files: dict[Version, LinkedFile] = {}
    for path in [file.path, *_distinct(file.path, other_paths(server, file, links), opened)]:
        own = file if path == file.path else opened.get(path)
        stamp = None if own else stamp_of(path)
        document = own.document if own else None
        key = Version(path, links, pinned, document, own.version if own else stamp)
        if known := index.linked_files.get(key):
            files[key] = known
            continue
        label = links.label(path)
        if own:
            files[key] = made = LinkedFile.of_document(label, own.document)
        else:
            files[key] = made = _on_disk(server, path, label, stamp, pinned)
        made.groups, made.uri = links.groups_with(path), own.uri if own else path.as_uri()
    if index.program is None or list(files.values()) != index.program.files:
        dropped = index.linked_files.keys() - files.keys()
        if any(index.linked_files[key].is_read and not key.document for key in dropped):
            memory.release()
        index.linked_files, index.program = files, Program(list(files.values()))
    return index.program


def _distinct(own: Path, paths: list[Path], opened: dict[Path, OpenFile]) -> list[Path]:
    """Without a symbolic link to another of the files, which would define everything twice."""
    if not any(map(os.path.islink, [own, *paths])):
        return sorted(paths)
    by_target: dict[str, Path] = {}
    for path in [own, *sorted(paths, key=lambda p: (p not in opened, p.is_symlink(), p))]:
        by_target.setdefault(os.path.realpath(path), path)
    return sorted(list(by_target.values())[1:])


def _on_disk(
    server: Server, path: Path, label: str, stamp: Stamp | None, pinned: int | None
) -> LinkedFile:
    indexed = server.index.files[path]
    if indexed.stamp != stamp:
        return LinkedFile.of_text(label, text_on_disk(path), pinned)

    def role_of(name: str) -> Role | None:
        entry = indexed.entries.get(name)
        return entry.role if entry else None

    def load() -> Document:
        document = for_reading(text_on_disk(path), pinned)
        document.pack_unread()
        return document

    return LinkedFile(label, role_of, load)
