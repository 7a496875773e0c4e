"""The blocks of a function, with their instructions, and the edges between them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain, groupby, pairwise, repeat

from ll_lsp.analysis.loops import innermost_loop
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Loop, Node, Row, Source
from ll_lsp.ide.graphs.instructions import row_of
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
        unreachable = function.edges_known and not function.dominators.is_reachable(block)
        nodes.append(Node(_rows(source, block, extent, abridged), extent, unreachable))
    every = graph.with_back_edges([e for b in function.blocks for e in _edges(source, b)])
    edges = [
        edge._replace(source=edge.source - first, target=edge.target - first)
        for edge in every
        if all(first <= end < first + len(blocks) for end in (edge.source, edge.target))
    ]
    headers = [function.blocks[index] for index in sorted({e.target for e in every if e.back})]
    title = f"Control flow of {graph.name_of(cursor.module, function.header)}"
    return Graph(title, nodes, edges, note, loops=_loops(headers, blocks))


def _loops(headers: list[Block], shown: list[Block]) -> tuple[Loop, ...]:
    """The natural loops. A cycle with two ways in is not one, and has only its dashed edge."""
    found = [loop for each in headers if (loop := innermost_loop(each)) and loop.header is each]
    numbers = {block: number for number, block in enumerate(shown)}
    depths: Counter[Block] = Counter()
    loops = []
    for loop in sorted(found, key=lambda loop: -len(loop.blocks)):
        depths.update(loop.blocks)
        if nodes := sorted(numbers[block] for block in loop.blocks if block in numbers):
            loops.append(Loop(nodes, depths[loop.header]))
    return tuple(loops)


def _rows(source: Source, block: Block, extent: Range, abridged: bool) -> list[Row]:
    """A block's rows. Each has the faults up to the next, with those of debug records.

    The middle of a long block is left out of an abridged graph, but for its faults.
    """
    instructions = block.instructions
    ranges = [source.range(each.span()) for each in instructions]
    lines = [extent.start.line, *(each.start.line for each in ranges), extent.end.line + 1]
    at_label, *faults = (source.faults(line, following - 1) for line, following in pairwise(lines))
    middle = range(_FIRST_ROWS - 1, len(instructions) - _LAST_ROWS) if abridged else ()
    rows = [Row(graph.shown(block.name), source.range(block.name_span), at_label)]
    for is_dull, group in groupby(range(len(ranges)), lambda i: i in middle and not faults[i]):
        run = list(group)
        if is_dull and run[1:]:
            where = Range(ranges[run[0]].start, ranges[run[-1]].end)
            text = instructions[run[0]].span().to(instructions[run[-1]].span()).text
            rows.append(Row(f"… {len(run):,} more", where, hidden=text))
        else:
            module = block.function.module
            rows += [row_of(module, instructions[i], ranges[i], faults[i]) for i in run]
    return rows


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
