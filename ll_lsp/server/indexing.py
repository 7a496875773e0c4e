"""Keeps the index up to date with the disk, and linked files' diagnostics with each other.

It looks for changes itself, because not every editor can watch files.
"""

import asyncio
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from lsprotocol import types

from ll_lsp.ide.file_index import Entry, entries_in
from ll_lsp.model.name_index import Role
from ll_lsp.server import checking, closed_files, linking, publishing
from ll_lsp.server.index import IndexedFile
from ll_lsp.server.progress import progress
from ll_lsp.server.server import Server
from ll_lsp.server.slices import Slices
from ll_lsp.server.work import until_done
from ll_lsp.syntax import Buffer
from ll_lsp.workspace.files import (
    Stamp,
    TooLarge,
    ir_files_by_folder,
    skipped_links_notice,
    stamp_of,
    text_on_disk,
)

_POLL_SECONDS = 1
_IDLE_FACTOR = 50
"""A large tree is left alone for this many times as long as it took to go through."""
_QUIET_FILES, _QUIET_BYTES = 50, 5_000_000
"""Up to this much is read without showing progress."""


def start(server: Server) -> None:
    server.spawn(_follow_disk(server))
    server.spawn(_follow_links(server))
    server.spawn(closed_files.follow(server))


async def _follow_disk(server: Server) -> None:
    while True:
        walked = await until_done(partial(refresh, server))
        await asyncio.sleep(max(_POLL_SECONDS, _IDLE_FACTOR * walked))


async def refresh(server: Server) -> float:
    """Brings the index up to date. Returns the seconds that finding the files took."""
    index, started = server.index, time.monotonic()
    stamps = await _stamps(server)
    walked = time.monotonic() - started
    for path in index.files.keys() - stamps.keys():
        index.drop(path)
    changed = {
        path: stamp
        for path, stamp in stamps.items()
        if path not in index.files or index.files[path].stamp != stamp
    }
    if len(changed) > _QUIET_FILES or sum(s[1] for s in changed.values()) > _QUIET_BYTES:
        async with progress(server, "Indexing IR files") as report:
            await _read(server, changed, report)
    else:
        await _read(server, changed, lambda fraction: None)
    index.is_complete.set()
    return walked


async def _stamps(server: Server) -> dict[Path, Stamp]:
    slices, stamps = Slices(), {}
    skipped: set[str] = set()
    for folder in map(str, server.folders):
        for paths in ir_files_by_folder(folder, on_skipped=skipped.add):
            stamps.update({path: stamp for path in map(Path, paths) if (stamp := stamp_of(path))})
            if slices.is_over():
                await slices.pause()
    if skipped and len(skipped) != server.index.skipped_links:
        notice = skipped_links_notice(len(skipped))
        server.window_log_message(types.LogMessageParams(types.MessageType.Info, notice))
    server.index.skipped_links = len(skipped)
    return stamps


async def _read(
    server: Server, changed: dict[Path, Stamp], report: Callable[[float], None]
) -> None:
    slices = Slices()
    for done, (path, stamp) in enumerate(changed.items()):
        buffer = Buffer(text_on_disk(path, partial(_tell_left_out, server)))
        entries: dict[str, Entry] = {}
        for chunk in buffer.chunks:
            for entry in entries_in(chunk, buffer.first_line(chunk)):
                if entries.setdefault(entry.name, entry).role is Role.DECLARED:
                    entries[entry.name] = entry
            if slices.is_over():
                report(done / len(changed))
                await slices.pause()
        server.index.files[path] = IndexedFile(stamp, entries)


def _tell_left_out(server: Server, error: TooLarge) -> None:
    server.warn(f"ll-lsp {error.complaint}. Searches, renames and linked checks leave it out.")


async def _follow_links(server: Server) -> None:
    while True:
        await asyncio.sleep(_POLL_SECONDS)
        stale = [
            file
            for file in server.files.values()
            if file.check and file.check.done() and not file.is_excluded
            if file.linked_state != linking.linked_state(server, file)
        ]
        for file in stale:
            file.linked_state = linking.linked_state(server, file)
            checking.recheck(server, file)
        if stale:
            publishing.ask_to_pull(server)
