"""Read-only documents that the server writes, and may rewrite until the client closes them."""

import hashlib
import tempfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from lsprotocol import types

from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode

NOTIFICATION = "ll-lsp/result"

_LANGUAGES = {".ll": "llvm", ".diff": "diff", ".s": "asm", ".txt": "text"}


class Result:
    """It takes the place of any earlier result of the same file with the same suffix."""

    def __init__(
        self, server: Server, file: OpenFile, suffix: str, on_close: Callable[[], None]
    ) -> None:
        self.id = hashlib.blake2s(ascii((file.uri, suffix)).encode(), digest_size=4).hexdigest()
        self.name = PurePosixPath(source_name(file)).stem + suffix
        self.language = _LANGUAGES[PurePosixPath(self.name).suffix]
        self._server, self._source = server, file.uri
        self._shown: str | None = None
        close(server, self.id)
        server.results[self.id] = on_close

    def show(self, text: str) -> None:
        """The first text opens it. A client that cannot follow a result gets that one as a file."""
        if not self._server.sends_results:
            show_as_file(self._server, self.name, text)
            close(self._server, self.id)
        elif text != self._shown:
            identity = {"id": self.id, "name": self.name, "source": self._source}
            content = {"language": self.language, "text": as_unicode(text)}
            params = identity | content | {"reveal": self._shown is None}
            self._server.protocol.notify_plainly(NOTIFICATION, params)
        self._shown = text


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
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(path.as_uri(), None, True))
    else:
        server.tell(f"Wrote {path.as_uri()}")
