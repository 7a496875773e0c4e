"""Where the source files that an open file's debug info names are on this machine."""

import os
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from ll_lsp.ide.markup import SourceLink
from ll_lsp.server.open_file import OpenFile
from ll_lsp.workspace import sources

_MAX_POSITION = 2**31 - 1


class SourceFiles:
    """It remembers its answers, so make one for each request."""

    def __init__(self, file: OpenFile) -> None:
        self._file = file
        self._found: dict[tuple[str, str], Path | None] = {}

    def path(self, link: SourceLink) -> Path | None:
        """The first that exists: by `sourceMap`, as written, or in Rust's installed library."""
        key = link.path, link.checksum
        if key not in self._found:
            mapped = sources.mapped_paths(link.path, self._file.settings.source_map or ())
            found = next(filter(None, map(self._existing, (*mapped, link.path))), None)
            self._found[key] = found or sources.installed_rust_file(*key)
        return self._found[key]

    def local(self, link: SourceLink) -> SourceLink:
        """The same link, if its file is nowhere."""
        path = self.path(link)
        return replace(link, path=str(path)) if path else link

    def _existing(self, path: str) -> Path | None:
        found = to_fs_path(SourceLink(path, 0).uri(self._file.uri))
        return Path(found) if found and os.path.isfile(found) else None


def location_of(place: SourceLink, path: Path) -> types.Location:
    line, column = (min(max(n - 1, 0), _MAX_POSITION) for n in (place.line, place.column))
    start = types.Position(line, column)
    return types.Location(Path(os.path.abspath(path)).as_uri(), types.Range(start, start))
