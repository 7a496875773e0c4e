"""Carries out the command of `ll_lsp.server.extraction`."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.server import extraction
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import Server
from ll_lsp.syntax import Position


def register(server: Server) -> None:
    @server.command(extraction.COMMAND)
    def run(ls: Server, *arguments: object) -> None:
        match arguments:
            case (str(uri), int(line)) if line >= 0:
                with refusals_reported():
                    _extract(server, uri, line)
            case _:
                raise JsonRpcInvalidParams(f"{extraction.COMMAND} takes a URI and a line")


def _extract(server: Server, uri: str, line: int) -> None:
    file = server.file(uri)
    text = file.document.buffer.line(line)
    cursor = cursor_at(file.document, Position(line, len(text) - len(text.lstrip())))
    if cursor is None or cursor.function is None or file.document.log:
        raise Refusal("there is no function on that line")
    try:
        path = extraction.write(file, cursor.function.name, extracted(cursor.function))
    except OSError as error:
        raise Refusal(f"could not write {error.filename}: {error.strerror}") from None
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(path.as_uri(), None, True))
    else:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, f"Wrote {path}"))
