"""The blocks of a function, with their instructions, and the edges between them."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise, repeat

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row, Source
from ll_lsp.model import Block, Instruction
from ll_lsp.syntax import Position, Range, ast

_MAX_BLOCKS = 300
_FIRST_ROWS, _LAST_ROWS = 30, 10
_MAX_LABEL = 30


def control_flow_graph(cursor: Cursor, source: Source, abridged: bool) -> Graph | None:
    function = cursor.function
    if function is None or not function.blocks:
        return None
    blocks, note = function.blocks, ""
    whole = source.range(function.span)
    # Every line belongs to some block, so that no fault goes unmarked.
    names = (source.range(block.name_span).start for block in blocks[1:])
    starts = list(accumulate(names, max, initial=whole.start))
    ends = [max(start, Position(after.line - 1, 0)) for start, after in pairwise(starts)]
    ends.append(max(starts[-1], whole.end))
    first = 0
    if abridged and len(blocks) > _MAX_BLOCKS:
        here = cursor.document.buffer.position(cursor.chunk, cursor.offset)
        first = max(bisect_right(starts, here) - 1, 0) // _MAX_BLOCKS * _MAX_BLOCKS
        blocks = blocks[first : first + _MAX_BLOCKS]
        note = f"Blocks {first + 1:,} to {first + len(blocks):,} of {len(function.blocks):,}."
    nodes = []
    for block in blocks:
        extent = Range(starts[block.index], ends[block.index])
        rows = _rows(source, block, extent)
        unreachable = function.edges_known and not function.dominators.is_reachable(block)
        nodes.append(Node(_abridged(rows) if abridged else rows, extent, unreachable))
    edges = [
        edge._replace(source=edge.source - first, target=edge.target - first)
        for edge in graph.with_back_edges([e for b in function.blocks for e in _edges(source, b)])
        if all(first <= end < first + len(blocks) for end in (edge.source, edge.target))
    ]
    return Graph(f"Control flow of {graph.shown_name(function.name)}", nodes, edges, note)


def _rows(source: Source, block: Block, extent: Range) -> list[Row]:
    """A block's rows. Each has the faults up to the next, with those of debug records."""
    texts = [graph.shown(block.name), *map(graph.shown_statement, block.instructions)]
    ranges = [source.range(s) for s in (block.name_span, *(i.span() for i in block.instructions))]
    lines = [extent.start.line, *(each.start.line for each in ranges[1:]), extent.end.line + 1]
    return [
        Row(text, where, source.faults(line, following - 1))
        for text, where, (line, following) in zip(texts, ranges, pairwise(lines), strict=True)
    ]


def _abridged(rows: list[Row]) -> list[Row]:
    """The middle of a long block is left out, but for its faults."""
    middle = rows[_FIRST_ROWS:-_LAST_ROWS]
    if not middle:
        return rows
    kept = []
    for faulty, group in groupby(middle, lambda row: bool(row.faults)):
        run = list(group)
        where = Range(run[0].range.start, run[-1].range.end)
        kept += run if faulty or len(run) == 1 else [Row(f"… {len(run):,} more", where)]
    return [*rows[:_FIRST_ROWS], *kept, *rows[-_LAST_ROWS:]]


def _edges(source: Source, block: Block) -> Iterator[Edge]:
    """One edge to each successor, however many cases lead there."""
    last = block.terminator
    if last is None or not isinstance(last.node, ast.Instruction):
        return
    ways: dict[Block, list[tuple[str, ast.Value]]] = {}
    for label, target in zip(chain(_labels(last), repeat("")), last.node.targets, strict=False):
        if successor := block.function.block(last, target):
            ways.setdefault(successor, []).append((label, target))
    for successor, found in ways.items():
        text = graph.shown(", ".join(label for label, _ in found if label), _MAX_LABEL)
        yield Edge(block.index, successor.index, text, source.range(last.span(found[0][1])))


def _labels(last: Instruction) -> list[str]:
    """The labels of a terminator's edges, in the order of its targets."""
    match node := last.node:
        case ast.Br() if node.condition:
            return ["true", "false"]
        case ast.Switch():
            return ["default", *map(last.text, node.cases)]
        case ast.Call() if node.opcode == "invoke":
            return ["normal", "unwind"]
        case ast.Call():
            return ["normal", *["indirect"] * (len(node.destinations) - 1)]
        case ast.CatchSwitch():
            return [*["catch"] * len(node.handlers), "unwind"]
        case ast.FuncletRet() if node.opcode == "cleanupret":
            return ["unwind"]
    return []
