"""The routes of a value's trace, merged. Arrows point the way that the value moves."""

from functools import cache, partial
from itertools import pairwise

from ll_lsp.analysis.flow import FULL_BUDGET, trace
from ll_lsp.analysis.flow.answers import Move, Route, Step
from ll_lsp.ide import flow
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row, Source
from ll_lsp.ide.graphs.instructions import row_of
from ll_lsp.ide.short_names import short_names_in
from ll_lsp.model import Module
from ll_lsp.model.program import LinkedFile, other_file_with, program_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Range

_BUDGET = 30_000
_MAX_NODES = 200
_UNLABELLED = (Move.START, Move.DERIVED, Move.END)

_Key = tuple[Range, str, LinkedFile | None]


def trace_graph(cursor: Cursor, source: Source, abridged: bool, backward: bool) -> Graph | None:
    """The trace of the value named at the cursor, or else of the instruction's result."""
    value = flow.value_near(cursor)
    if value is None:
        return None
    routes = trace(cursor.module, value, backward, _BUDGET if abridged else FULL_BUDGET).routes
    nodes: dict[_Key, Node] = {}
    moves: dict[tuple[_Key, _Key], Move] = {}
    node_of = cache(partial(_step, cursor.module, source))  # Routes share most of their steps.
    note = "" if routes else "The trace finds nothing."
    for count, route in enumerate(routes):
        if abridged and len(nodes) >= _MAX_NODES:
            note = f"Only {count:,} of {len(routes):,} routes are shown."
            break
        chain = [(node_of(step), step.move) for step in route.steps]
        chain.append((_ending(cursor, source, route, backward), Move.END))
        keys = [(node.rows[0].range, node.rows[0].text, node.file) for node, _ in chain]
        nodes |= {key: node for key, (node, _) in zip(keys, chain, strict=True)}
        for (near, far), (_, move) in zip(pairwise(keys), chain[1:], strict=True):
            if near != far:
                moves.setdefault((far, near) if backward else (near, far), move)
    numbers = {key: number for number, key in enumerate(nodes)}
    edges = [
        Edge(numbers[start], numbers[end], _label(move), end[0], file=end[2])
        for (start, end), move in moves.items()
    ]
    name = graph.shown(
        short_names_in(cursor.module)[value] if isinstance(value, str) else value.name or ""
    )
    title = f"Where {name} can {'come from' if backward else 'go'}"
    return Graph(title, list(nodes.values()), graph.with_back_edges(edges), note)


def _label(move: Move) -> str:
    return "" if move in _UNLABELLED else move.value


def _step(module: Module, source: Source, step: Step) -> Node:
    statement, where, owner = step.statement, source.range(step.span), flow.owner_of(step)
    module, file = (
        program_of(module).module_with(statement.chunk, module),
        other_file_with(statement.chunk),
    )
    heading = graph.heading(graph.name_of(module, owner), owner)
    rows = [
        Row(heading, where, detail=graph.name_in_full(key_of(owner))),
        row_of(module, statement, where, source.faults_in(statement.span())),
    ]
    return Node(rows, source.range(statement.span()), file=file)


def _ending(cursor: Cursor, source: Source, route: Route, backward: bool) -> Node:
    text = flow.plain_ending(route, backward, cursor.document.buffer)
    where = source.range(route.steps[-1].span)
    row = Row(graph.shown(text), where)
    return Node([row], where, route.outcome.is_lost, other_file_with(route.steps[-1].span.chunk))
