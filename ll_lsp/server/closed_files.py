"""Reports `declaration-mismatch` in closed files, against the definitions that the user can edit.

Those are the definitions in the files that are open or have been. No client asks about a closed
file, so these diagnostics are pushed to all.
"""

import asyncio
import logging
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from ll_lsp.checking.ordering import in_order
from ll_lsp.ide.file_index import entries_in
from ll_lsp.model.name_index import Role
from ll_lsp.rules.lint.declaration_mismatch import DECLARATION_MISMATCH
from ll_lsp.server import linking, other_files, publishing
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.server.work import until_done
from ll_lsp.workspace.files import Stamp
from ll_lsp.workspace.linking import Definitions
from ll_lsp.workspace.settings import Settings

_POLL_SECONDS = 1
_NONE = Encoded.array([])

_log = logging.getLogger(__name__)


class _Inputs(NamedTuple):
    """All that a closed file's diagnostics depend on. It is parsed again only if they change."""

    stamp: Stamp
    settings: Settings
    definitions: Definitions


_Checked = dict[Path, tuple[_Inputs, Encoded]]


def take_over(server: Server, file: OpenFile) -> None:
    """Call it when a file is opened: from then on, its own check reports on it."""
    if file.path:
        server.visited[file.path] += 1
        _show(server, file.path, _NONE)


async def follow(server: Server) -> None:
    await server.index.is_complete.wait()
    await server.settings_known.wait()
    checked: _Checked = {}
    state: object = None
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        if not all(file.is_ready.is_set() for file in server.files.values()):
            continue
        groups = _groups(server)
        members = {path for paths in groups.values() for path in paths}
        folders = {path.parent: path for path in members}
        present = (
            groups,
            server.visited.total(),  # Opening a file withdraws its report, however briefly.
            linking.states_of(server, members),
            server.editor_settings,
            {folder: server.project_at(path) for folder, path in folders.items()},
        )
        if present != state:
            state = present
            try:
                checked = await until_done(partial(_report, server, groups, checked))
            except Exception:
                _log.exception("could not check the closed linked files")


def _groups(server: Server) -> dict[Path, list[Path]]:
    """For each visited file that is in a group, the files of its groups."""
    known = server.index.files | other_files.open_files(server)
    links = {path: server.settings_at(path).links for path in server.visited.keys() & known.keys()}
    members = {each: each.among(known) for each in set(links.values()) if each}
    return {path: members[each] for path, each in links.items() if each}


async def _report(server: Server, groups: dict[Path, list[Path]], before: _Checked) -> _Checked:
    watched: dict[Path, set[str]] = {}
    for source, members in groups.items():
        defined = _defined_in(server, source)
        for path in members:
            indexed = server.index.files.get(path)
            for name in defined & indexed.entries.keys() if indexed else ():
                if indexed and indexed.entries[name].role is Role.DECLARED:
                    watched.setdefault(path, set()).add(name)
    checked: _Checked = {}
    slices = Slices()
    for path, names in watched.items():
        inputs = await _inputs(server, path, names)
        if inputs and path not in other_files.open_files(server):
            is_same = path in before and before[path][0] == inputs
            checked[path] = before[path] if is_same else (inputs, _check(server, path, inputs))
            _show(server, path, checked[path][1])
        if slices.is_over():
            await slices.pause()
    for path in server.reported_closed.keys() - checked.keys():
        _show(server, path, _NONE)
    return checked


def _defined_in(server: Server, path: Path) -> set[str]:
    if file := other_files.open_files(server).get(path):
        entries = [entry for chunk in file.document.buffer.chunks for entry in entries_in(chunk, 0)]
    else:
        entries = list(server.index.files[path].entries.values())
    return {entry.name for entry in entries if entry.role in (Role.DEFINED, Role.MERGED)}


async def _inputs(server: Server, path: Path, names: set[str]) -> _Inputs | None:
    """None for a file that is open or gone, or whose settings do not want the rule."""
    settings, is_excluded, links = server.settings_at(path)
    indexed = server.index.files.get(path)
    is_wanted = not is_excluded and settings.selection.wants(DECLARATION_MISMATCH.code)
    if not (links and indexed and is_wanted) or path in other_files.open_files(server):
        return None
    definitions = await linking.definitions_among(server, path, links, names, settings.pinned)
    return _Inputs(indexed.stamp, settings, definitions)


def _check(server: Server, path: Path, inputs: _Inputs) -> Encoded:
    file = other_files.file_at(server, path)
    file.configure(inputs.settings, False)
    document = file.document
    found = inputs.definitions.mismatches(document)
    selected = inputs.settings.selection.apply(document, in_order(document, [found]))
    return publishing.for_client(server, file, selected)


def _show(server: Server, path: Path, diagnostics: Encoded) -> None:
    if diagnostics == server.reported_closed.get(path, _NONE):
        return
    server.reported_closed[path] = diagnostics
    if diagnostics == _NONE:
        del server.reported_closed[path]
    params = {"uri": path.as_uri(), "diagnostics": diagnostics}
    server.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
