"""The `ll-lsp/trace` request. Editors sort a plain list of locations, and cannot label one."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.analysis.flow.answers import Route
from ll_lsp.ide import flow
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.graphs.graph import shown, shown_statement
from ll_lsp.server import programs
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified, Server

TRACE = "ll-lsp/trace"

_USAGE = f"{TRACE} takes a textDocument, a position and perhaps `backward`"
_MAX_WIDTH = 200


def register(server: Server) -> None:
    @server.feature(TRACE)
    async def trace(params: Any) -> dict[str, object] | None:
        try:
            uri, backward = str(params.textDocument.uri), getattr(params, "backward", None) is True
            position = types.Position(params.position.line, params.position.character)
        except (AttributeError, TypeError, ValueError) as error:
            raise JsonRpcInvalidParams(_USAGE) from error
        file = server.file(uri)
        version = file.version
        await file.is_ready.wait()
        await programs.until_known(server, file)
        if file.is_closed or file.version != version:
            raise ContentModified
        cursor = cursor_at(file.document, file.position(position))
        with programs.linked(server, file):
            routes = flow.routes_at(cursor, backward) if cursor else None
            if routes is None:
                return None
            return {"routes": [_as_json(file, route, backward) for route in routes]}


def _as_json(file: OpenFile, route: Route, backward: bool) -> dict[str, object]:
    steps = []
    for index, step in enumerate(route.steps):
        where = programs.location(file, step.span)
        text = flow.with_callee(shown_statement(step.statement), route, index)
        steps.append({"uri": where.uri, "range": where.range, "text": shown(text, _MAX_WIDTH)})
    message = flow.plain_ending(route, backward, file.document.buffer)
    return {"message": shown(message, _MAX_WIDTH), "steps": steps}
