"""Compares an open file's declarations with the files that it is linked with."""

from collections.abc import Iterable
from pathlib import Path

from ll_lsp.analysis.interfaces import Interface, interfaces
from ll_lsp.checking import Diagnostic
from ll_lsp.model import Document
from ll_lsp.model.name_index import Role
from ll_lsp.rules.lint.declaration_mismatch import declared_names
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.other_files import links_of, open_files, other_paths
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.workspace.files import text_on_disk
from ll_lsp.workspace.linking import Definitions
from ll_lsp.workspace.links import Links

_PATIENCE_SECONDS = 2


async def declaration_mismatches(server: Server, file: OpenFile) -> list[Diagnostic]:
    """The part of a file's check that reads the linked files. An edit cancels it."""
    links = links_of(server, file) if file.settings.linked else None
    if links:
        await server.index.complete(_PATIENCE_SECONDS)
    file.linked_state = linked_state(server, file)
    if links is None:
        return []
    wanted = {name for module in file.document.modules for name in declared_names(module)}
    defined = await definitions_among(server, file.path, links, wanted, file.document.pinned)
    return defined.mismatches(file.document)


async def definitions_among(
    server: Server, own: Path | None, links: Links, wanted: set[str], pinned: int | None
) -> Definitions:
    """The definitions of the `wanted` names in the files that are linked with this one."""
    defined, slices = Definitions(), Slices()
    for path in sorted(links.among(p for p in server.index.files | open_files(server) if p != own)):
        defined.add(links.label(path), _interfaces(server, path, wanted, pinned))
        if slices.is_over():
            await slices.pause()
    return defined


def linked_state(server: Server, file: OpenFile) -> dict[Path, object]:
    """Differs once a file that this one is linked with has changed, come or gone."""
    links = links_of(server, file) if file.settings.linked else None
    return states_of(server, other_paths(server, file, links) if links else ())


def states_of(server: Server, paths: Iterable[Path]) -> dict[Path, object]:
    """For each open or indexed file, a value that changes whenever its text does."""
    opened = open_files(server)
    return {
        path: (id(opened[path]), opened[path].version)
        if path in opened
        else server.index.files[path].stamp
        for path in paths
    }


def _interfaces(
    server: Server, path: Path, wanted: set[str], pinned: int | None
) -> dict[str, Interface]:
    if file := open_files(server).get(path):
        return interfaces(file.document, wanted)
    indexed = server.index.files.get(path)
    shared = wanted & indexed.entries.keys() if indexed else set()
    if indexed is None or all(indexed.entries[name].role is Role.DECLARED for name in shared):
        return {}
    if indexed.interfaces is None:
        indexed.interfaces = interfaces(Document(text_on_disk(path), pinned))
    return {name: indexed.interfaces[name] for name in shared if name in indexed.interfaces}
