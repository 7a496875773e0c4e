"""The routes of a value's trace, merged. Arrows point the way that the value moves."""

from itertools import pairwise

from ll_lsp.analysis.flow import FULL_BUDGET, trace
from ll_lsp.analysis.flow.answers import Move, Route, Step
from ll_lsp.ide import flow, markup
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row, Source
from ll_lsp.model import Instruction
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Range

_BUDGET = 30_000
_MAX_NODES = 200
_UNLABELLED = (Move.START, Move.DERIVED, Move.END)


def trace_graph(cursor: Cursor, source: Source, abridged: bool, backward: bool) -> Graph | None:
    """The trace of the value named at the cursor, or else of the instruction's result."""
    instruction = cursor.instruction
    value = flow.value_at(cursor) or (instruction if instruction and instruction.name else None)
    if value is None:
        return None
    routes = trace(cursor.module, value, backward, _BUDGET if abridged else FULL_BUDGET).routes
    nodes: dict[tuple[Range, str], Node] = {}
    moves: dict[tuple[tuple[Range, str], tuple[Range, str]], Move] = {}
    note = "" if routes else "The trace finds nothing."
    for count, route in enumerate(routes):
        if abridged and len(nodes) >= _MAX_NODES:
            note = f"Only {count:,} of {len(routes):,} routes are shown."
            break
        chain = [(_step(source, step), step.move) for step in route.steps]
        chain.append((_ending(cursor, source, route, backward), Move.END))
        keys = [(node.rows[0].range, node.rows[0].text) for node, _ in chain]
        nodes |= {key: node for key, (node, _) in zip(keys, chain, strict=True)}
        for (near, far), (_, move) in zip(pairwise(keys), chain[1:], strict=True):
            if near != far:
                moves.setdefault((far, near) if backward else (near, far), move)
    numbers = {key: number for number, key in enumerate(nodes)}
    edges = [
        Edge(numbers[start], numbers[end], "" if move in _UNLABELLED else move.value, end[0])
        for (start, end), move in moves.items()
    ]
    name = graph.shown(value if isinstance(value, str) else value.name or "")
    title = f"Where {name} can {'come from' if backward else 'go'}"
    return Graph(title, list(nodes.values()), graph.with_back_edges(edges), note)


def _step(source: Source, step: Step) -> Node:
    statement, where = step.statement, source.range(step.span)
    owner = statement.function.header if isinstance(statement, Instruction) else statement
    text = Row(graph.shown_statement(statement), where, source.faults_in(statement.span()))
    return Node([Row(graph.shown_name(key_of(owner)), where), text], source.range(statement.span()))


def _ending(cursor: Cursor, source: Source, route: Route, backward: bool) -> Node:
    words = markup.paragraph(*flow.ending(route, backward))
    text, is_lost = markup.plain_text([words], cursor.document.buffer), route.outcome.is_lost
    where = source.range(route.steps[-1].span)
    row = Row(graph.shown(f"lost track: {text}" if is_lost else text), where)
    return Node([row], where, is_lost)
