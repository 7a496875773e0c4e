"""The inlay hint that shows the source line where it changes, in a file or its reading view."""

from collections.abc import Iterator

from lsprotocol import types

from ll_lsp.ide.markup import SourceLink, clipped
from ll_lsp.ide.reading.source_lines import changes_of_line
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.reading_view import viewed_by
from ll_lsp.server.server import Server
from ll_lsp.server.source_files import SourceFiles
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace.display import printable
from ll_lsp.workspace.settings import HintKind
from ll_lsp.workspace.sources import read_source

_MAX_TEXT = 100


def source_hints(server: Server, shown: OpenFile, where: Range) -> Iterator[types.InlayHint]:
    file, view = viewed_by(server, shown) or (shown, None)
    if not file.settings.shows(HintKind.SOURCE_LINE):
        return
    buffer, sources = file.document.buffer, SourceFiles(file)
    if view:
        start, end = (view.original(buffer, position) for position in where)
        if start is None or end is None:
            return
        where = Range(start, end)
    for span, place in changes_of_line(file.document, where):
        line: int | None = buffer.range(span).start.line
        if view and line is not None:
            line = view.line_for(buffer, line)
        if line is not None and line < shown.document.buffer.line_count:
            after = Position(line, len(shown.document.buffer.line(line)))
            label = printable(_label(sources, place))
            yield types.InlayHint(shown.range(Range(after, after)).start, label, padding_left=True)


def _label(sources: SourceFiles, place: SourceLink) -> str:
    label, path = SourceLink(place.path, place.line).label, sources.path(place)
    source = read_source(path, place.checksum) if path else None
    if source is None:
        return label
    if source.is_changed or place.line > len(source.lines):
        return f"{label} (changed since it was compiled)"
    return f"{label}: {clipped(' '.join(source.lines[place.line - 1].split()), _MAX_TEXT)}"
