"""What a request's position is on."""

from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.ide.navigation import symbol_at
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import AtPosition, ContentModified, Server

_PATIENCE_SECONDS = 0.5


def cursor_of(server: Server, params: AtPosition) -> tuple[OpenFile, Cursor | None]:
    file = server.file(params.text_document.uri)
    return file, cursor_at(file.document, file.position(params.position))


async def cursor_once_indexed(server: Server, params: AtPosition) -> tuple[OpenFile, Cursor | None]:
    """Just after start-up, gives the index a moment if other files could matter."""
    file, cursor = cursor_of(server, params)
    if cursor is None or server.index.is_complete.is_set():
        return file, cursor
    symbol = symbol_at(cursor)
    if not cursor.call and not (symbol and symbol.name[0] == "@"):
        return file, cursor
    version = file.version
    await server.index.complete(_PATIENCE_SECONDS)
    if file.is_closed or file.version != version:
        raise ContentModified
    return cursor_of(server, params)
