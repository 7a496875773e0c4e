"""What a request's position is on."""

from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import AtPosition, Server


def cursor_of(server: Server, params: AtPosition) -> tuple[OpenFile, Cursor | None]:
    file, position = server.at(params)
    return file, cursor_at(file.document, position)
