"""Carries out the command of `ll_lsp.server.extraction`."""

from functools import partial

from lsprotocol import types

from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.server import extraction
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import Server
from ll_lsp.syntax import Position


def register(server: Server) -> None:
    server.line_command(extraction.COMMAND, partial(_extract, server))


@refusals_reported()
def _extract(server: Server, file: OpenFile, line: int) -> None:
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
        server.tell(f"Wrote {path}")
