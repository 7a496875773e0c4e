"""The `ll-lsp/graph` request: a graph to lay out, or its text as DOT or Mermaid."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.graphs import Kind, graph_at
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row
from ll_lsp.ide.graphs.notations import NOTATIONS
from ll_lsp.model.program import LinkedFile
from ll_lsp.server import checking, programs
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import ContentModified, Server

GRAPH = "ll-lsp/graph"

_OPTIONAL = ("detail", "hidden", "tokens")
_USAGE = (
    f"{GRAPH} takes a textDocument, a position, a kind ({', '.join(Kind)}) "
    f"and perhaps a format ({', '.join(NOTATIONS)}), whole (a boolean) and unfolded (a list)"
)


def register(server: Server) -> None:
    @server.feature(GRAPH)
    async def graph(params: Any) -> dict[str, object] | str | None:
        try:
            uri, kind = str(params.textDocument.uri), Kind(params.kind)
            position = types.Position(params.position.line, params.position.character)
            notation = NOTATIONS[params.format] if hasattr(params, "format") else None
            whole, unfolded = getattr(params, "whole", False), getattr(params, "unfolded", [])
            if not isinstance(whole, bool) or not isinstance(unfolded, list):
                raise TypeError
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise JsonRpcInvalidParams(_USAGE) from error
        file = server.file(uri)
        version = file.version
        await file.is_ready.wait()
        await programs.until_known(server, file)
        # The first check of a large file takes too long to wait for.
        has_faults = file.was_checked or not file.is_large
        diagnostics = await checking.current_diagnostics(file) if has_faults else []
        if file.is_closed or file.version != version:
            raise ContentModified
        cursor = cursor_at(file.document, file.position(position))
        if cursor is None:
            return None
        with programs.linked(server, file):
            names = list(map(str, unfolded))
            found = graph_at(cursor, kind, diagnostics, abridged=True, whole=whole, unfolded=names)
        if found is None:
            return None
        return notation(found) if notation else _as_json(file, found)


def _as_json(file: OpenFile, graph: Graph) -> dict[str, object]:
    def placed(part: Row | Edge, other: LinkedFile | None) -> dict[str, object]:
        fields = {
            k: v for k, v in part._asdict().items() if k != "file" and (v or k not in _OPTIONAL)
        }
        faults = [fault._asdict() for fault in part.faults]
        return fields | {"range": programs.range_in(file, other, part.range), "faults": faults}

    def elsewhere(part: Node | Edge) -> dict[str, object]:
        return {"uri": part.file.uri} if part.file else {}

    nodes = [
        {
            "rows": [placed(row, node.file) for row in node.rows],
            "extent": programs.range_in(file, node.file, node.extent),
            "faint": node.faint,
            **elsewhere(node),
            **({"unfolds": node.unfolds} if node.unfolds else {}),
        }
        for node in graph.nodes
    ]
    edges = [placed(edge, edge.file) | elsewhere(edge) for edge in graph.edges]
    loops = [loop._asdict() for loop in graph.loops]
    return graph._asdict() | {"nodes": nodes, "edges": edges, "loops": loops}
