"""Read-only documents that the server writes, and may rewrite until the client closes them."""

import hashlib
import stat
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lsprotocol import types

from ll_lsp.server.open_file import RESULT, OpenFile
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode

NOTIFICATION = "ll-lsp/result"

_LANGUAGES = {".ll": "llvm", ".diff": "diff", ".s": "asm", ".txt": "text"}


class Result:
    """It takes the place of any earlier result of the same file with the same suffix."""

    def __init__(
        self, server: Server, file: OpenFile, suffix: str, on_close: Callable[[], None]
    ) -> None:
        self.id = id_of(file, suffix)
        self.name = PurePosixPath(source_name(file)).stem + suffix
        self.language = _LANGUAGES[PurePosixPath(self.name).suffix]
        self._server, self._source = server, file.uri
        self._shown: str | None = None
        close(server, self.id)
        server.results[self.id] = on_close

    def show(self, text: str, line: int | None = None) -> None:
        """The first text opens it. A client that cannot follow a result gets that one as a file.

        With a `line`, it is a view to move in: it opens there, and takes the focus.
        """
        if not self._server.sends_results:
            if line is None:
                show_as_file(self._server, self.name, text)
            else:
                _show_read_only(self._server, Path(RESULT, self.id, self.name), text, line)
            close(self._server, self.id)
        elif text != self._shown:
            identity = {"id": self.id, "name": self.name, "source": self._source}
            content = {"language": self.language, "text": as_unicode(text)}
            params: dict[str, object] = {**identity, **content, "reveal": self._shown is None}
            if line is not None and self._shown is None:
                params["line"] = line
            self._server.protocol.notify_plainly(NOTIFICATION, params)
        self._shown = text


def id_of(file: OpenFile, suffix: str) -> str:
    return hashlib.blake2s(ascii((file.uri, suffix)).encode(), digest_size=4).hexdigest()


def close(server: Server, result_id: str) -> None:
    if on_close := server.results.pop(result_id, None):
        on_close()


def source_name(file: OpenFile) -> str:
    """The last part of its URI, whatever the scheme."""
    return unquote(file.uri.rpartition("/")[2].rpartition(":")[2]) or "untitled"


def show_as_file(server: Server, name: str, text: str) -> None:
    """The file outlives the server, since the user may go on to edit it."""
    path = Path(tempfile.mkdtemp(prefix="ll-lsp-"), name)
    path.write_text(text, "utf-8", "surrogateescape")
    _show_file(server, path, None)


def _show_read_only(server: Server, name: Path, text: str, line: int) -> None:
    path = tempfile.mkdtemp(prefix="ll-lsp-") / name
    path.parent.mkdir(parents=True)
    path.write_text(text, "utf-8", "surrogateescape")
    path.chmod(stat.S_IRUSR)
    start = types.Position(line, 0)
    _show_file(server, path, types.Range(start, start))


def _show_file(server: Server, path: Path, selection: types.Range | None) -> None:
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(path.as_uri(), None, True, selection))
    else:
        server.tell(f"Wrote {path.as_uri()}")
