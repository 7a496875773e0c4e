"""The reading view, dimming and source beside IR. docs/reading.md has the commands' arguments."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from ll_lsp.edit import Refusal
from ll_lsp.ide.markup import SourceLink
from ll_lsp.ide.reading import source_lines
from ll_lsp.ide.reading.noise import noise_in
from ll_lsp.rules.verify.unreadable_file import why_unreadable
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.reading_view import ReadingView, in_original, viewed_by
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import ContentModified, Server
from ll_lsp.server.source_files import SourceFiles, location_of
from ll_lsp.syntax import Position, Range

KIND = "source.readingView"

_SHOW, _BACK = "ll-lsp.showReadingView", "ll-lsp.showInFile"


@dataclass
class Place:
    uri: str
    position: types.Position = field(default_factory=lambda: types.Position(0, 0))


@dataclass
class Matching(Place):
    among: list[str] = field(default_factory=list)


@dataclass
class Stretch:
    uri: str
    range: types.Range


def register(server: Server) -> None:
    @server.command(_SHOW)
    def show(ls: Server, place: Place) -> None:
        with refusals_reported():
            file, position = in_original(server, server.file(place.uri), place.position)
            if unreadable := why_unreadable(file.document.buffer):
                raise Refusal(unreadable.message)
        ReadingView(server, file, position.line)

    @server.command(_BACK)
    def back(ls: Server, place: Place) -> None:
        with refusals_reported():
            file, position = in_original(server, server.file(place.uri), place.position)
        if server.capability("window.show_document.support"):
            where = file.range(Range(position, position))
            server.window_show_document(types.ShowDocumentParams(file.uri, None, True, where))
        else:
            server.tell(f"See line {position.line + 1}.")

    @server.command("ll-lsp.findNoise")
    async def find_noise(ls: Server, stretch: Stretch) -> list[dict[str, dict[str, int]]]:
        file = await _ready(server.file(stretch.uri))
        found = noise_in(file.document, file.own_range(stretch.range))
        return list(map(file.plain_range, found))

    @server.command("ll-lsp.matchLines")
    async def match_lines(ls: Server, asked: Matching) -> dict[str, object]:
        if asked.uri not in server.files:
            source, line = _real_path(asked.uri), asked.position.line
            return {"lines": [await _from_source(server, source, line, u) for u in asked.among]}
        await _ready(server.files[asked.uri])
        with refusals_reported():
            file, position = in_original(server, server.file(asked.uri), asked.position)
        await _ready(file)
        return _from_ir(server, file, position, asked.among)


async def _ready(file: OpenFile) -> OpenFile:
    version = file.version
    await file.is_ready.wait()
    if file.is_closed or file.version != version:
        raise ContentModified
    return file


def _real_path(uri: str) -> str | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return os.path.realpath(path) if path and "\0" not in path else None


def _from_ir(
    server: Server, file: OpenFile, position: Position, among: list[str]
) -> dict[str, object]:
    sources = SourceFiles(file)
    places = source_lines.places_at(file.document, position.line)
    found = [(place, path) for place in places if (path := sources.path(place))]

    def lines_in(uri: str) -> list[int]:
        if uri in server.files:
            return _as_shown(server, file, [position.line], server.files[uri])
        wanted = _real_path(uri)
        lines = (place.line - 1 for place, path in found if os.path.realpath(path) == wanted)
        return list(dict.fromkeys(lines))

    return {
        "lines": list(map(lines_in, among)),
        "original": file.location(Range(position, position)),
        "source": location_of(*found[-1]) if found else None,
        "missing": next((place.path for place in places[::-1] if not sources.path(place)), None),
    }


async def _from_source(server: Server, source: str | None, line: int, uri: str) -> list[int]:
    shown = server.files.get(uri)
    if shown is None or source is None:
        return []
    viewed = viewed_by(server, shown)
    file = await _ready(viewed[0] if viewed else shown)
    sources = SourceFiles(file)

    @cache
    def is_source(path: Path | None) -> bool:
        return path is not None and os.path.realpath(path) == source

    def is_wanted(place: SourceLink) -> bool:
        return is_source(sources.path(place))

    lines = source_lines.lines_from(file.document, line + 1, is_wanted)
    return _as_shown(server, file, sorted(set(lines)), shown)


def _as_shown(server: Server, file: OpenFile, lines: list[int], shown: OpenFile) -> list[int]:
    """A file's lines in a document, if that is the file or its reading view."""
    original, view = viewed_by(server, shown) or (shown, None)
    if original is not file:
        return []
    if view is None:
        return lines
    found = (view.line_for(file.document.buffer, line) for line in lines)
    return [line for line in found if line is not None]


def offers(file: OpenFile, at: types.Position, is_asked_for: bool) -> Iterator[types.CodeAction]:
    """The reading view: where a line has noise, or to one who asks for this kind of action."""
    line = Position(file.position(at).line, 0)
    if is_asked_for or any(noise_in(file.document, Range(line, line))):
        yield _action("Open the reading view", _SHOW, file, at, KIND)


def offers_in_view(server: Server, file: OpenFile, at: types.Position) -> list[types.CodeAction]:
    """A view cannot be changed, and lacks the attributes that the other actions depend on."""
    with suppress(Refusal):
        _, position = in_original(server, file, at)
        return [_action(f"Go to line {position.line + 1} of the file", _BACK, file, at, None)]
    return []


def _action(
    title: str, name: str, file: OpenFile, at: types.Position, kind: str | None
) -> types.CodeAction:
    place = {"uri": file.uri, "position": {"line": at.line, "character": at.character}}
    return types.CodeAction(title, kind=kind, command=types.Command(title, name, arguments=[place]))
