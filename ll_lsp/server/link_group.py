"""The workspace's files, as a change that starts in one of them sees them."""

import os
from pathlib import Path

from lsprotocol import types

from ll_lsp.edit.linked_files import HERE, LinkedChanges, LinkedFiles, Reach
from ll_lsp.ide.file_index import Entry, same_symbol
from ll_lsp.lazy import cached_property
from ll_lsp.model import Document, Module
from ll_lsp.server import configuration, indexing, other_files
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.workspace.files import stamp_of
from ll_lsp.workspace.links import Links

_PATIENCE_SECONDS = 2


async def find_files(server: Server, file: OpenFile) -> None:
    """Updates the index before a change, which must not miss even a brand-new linked file."""
    if other_files.links_of(server, file):
        await server.index.is_complete.wait()
        await indexing.refresh(server)
    else:
        await server.index.complete(_PATIENCE_SECONDS)


class LinkGroup(LinkedFiles):
    """It holds each file as it first read it, so do not keep one across an `await`."""

    def __init__(self, server: Server, file: OpenFile) -> None:
        self.file = file
        self._server = server
        self._opened = other_files.open_files(server)
        self._paths = {HERE: file.path} if file.path else {}
        self._read = {HERE: file}
        self._links: dict[Path, Links | None] = {}
        self._members: dict[Links, list[Path]] = {}
        self._outdated: set[Path] = set()
        """Linked files that have changed on disk since they were indexed."""

    @property
    def is_in_group(self) -> bool:
        return self.file.path is not None and self._links_at(self.file.path) is not None

    def reach(self, file: str, module: Module, name: str) -> Reach:
        own, path = other_files.shared_entry(module, name), self._paths.get(file)
        if own is None or path is None or name.startswith("@llvm."):
            return Reach()
        linked = self._linked(path, own)
        rest = {
            other: entry
            for other in self._all
            if other != path and other not in linked and (entry := self._entry(other, name))
        }
        links = self._links_at(path)
        return Reach(
            [self._label(other) for other in sorted(self._distinct(path, linked))],
            [self._label(other) for other in sorted(same_symbol(own, rest, False))],
            sum((stamp_of(other) or (0, 0))[1] for other in linked),
            is_known=links is None or self._server.index.is_complete.is_set(),
            leaves_workspace=links is not None
            and not any(map(links.base.is_relative_to, self._server.folders)),
        )

    def _linked(self, start: Path, own: Entry) -> list[Path]:
        """A file that changes takes its other groups along, as a library does each program.

        A second definition that the linker would refuse beside this one is another function.
        """
        found, seen, done = [start], {start}, set()
        for path in found:  # The list grows meanwhile.
            links = self._links_at(path)
            if links is None or links in done:
                continue
            done.add(links)
            entries = {
                other: entry
                for other in self._members_of(links)
                if other not in seen and (entry := self._entry(other, own.name))
            }
            seen.update(entries)
            found += same_symbol(self._entry(path, own.name) or own, entries, True)
        return found[1:]

    def _distinct(self, start: Path, paths: list[Path]) -> list[Path]:
        """A file that a symbolic link also leads to is changed once, as it is open if it is."""
        ranked = sorted(paths, key=lambda path: (path in self._opened, not path.is_symlink()))
        by_target = {os.path.realpath(path): path for path in ranked}
        by_target.pop(os.path.realpath(start), None)
        return list(by_target.values())

    @cached_property
    def _all(self) -> list[Path]:
        return list(self._server.index.files | self._opened)

    def _links_at(self, path: Path) -> Links | None:
        if path not in self._links:
            self._links[path] = self._server.settings_at(path).links
        return self._links[path]

    def _members_of(self, links: Links) -> list[Path]:
        if links not in self._members:
            self._members[links] = members = links.among(self._all)
            indexed, closed = self._server.index.files, set(members) - self._opened.keys()
            self._outdated |= {path for path in closed if stamp_of(path) != indexed[path].stamp}
        return self._members[links]

    def _entry(self, path: Path, name: str) -> Entry | None:
        if path in self._opened or path in self._outdated:
            return other_files.entry_in(self._file(self._label(path)), name)
        return self._server.index.files[path].entries.get(name)

    def _label(self, path: Path) -> str:
        if path == self.file.path:
            return HERE
        base = self._server.folder_at(self.file.path)
        label = (path.relative_to(base) if base and path.is_relative_to(base) else path).as_posix()
        self._paths[label] = path
        return label

    def _file(self, label: str) -> OpenFile:
        if label not in self._read:
            path = self._paths[label]
            self._read[label] = other_files.file_at(self._server, path)
            if path not in self._opened:
                configuration.configure(self._server, self._read[label])
        return self._read[label]

    def document(self, file: str) -> Document:
        return self._file(file).document

    def workspace_edit(self, changes: LinkedChanges) -> types.WorkspaceEdit:
        files = {self._file(label): own for label, own in changes.by_file.items()}
        edits = {file: file.text_edits(own) for file, own in files.items()}
        return self._server.edit_of_files(
            {file: own for file, own in edits.items() if own or file is self.file}
        )
