"""Where stack objects are alive, by their `llvm.lifetime` markers."""

from bisect import bisect_left
from heapq import heappop, heappush
from typing import NamedTuple

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.pointers import Base, address_of, node_of, object_size, objects_of
from ll_lsp.analysis.reachability import flood
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast


class Marker(NamedTuple):
    call: Instruction[ast.Call]
    starts: bool


class LiveRange(NamedTuple):
    start: Marker | None
    """None if the object is alive from its `alloca`."""
    ends: list[Marker]
    """Empty if it lasts until the function returns."""


@per_function
def markers(function: Function) -> dict[Base, list[Marker]]:
    """Each alloca's markers, in order. One is left out if a marker may cover only part of it."""
    found: dict[Base, list[Marker]] = {}
    unclear: set[Base] = set()
    for name, call in memory_intrinsics(function):
        arguments = call.node.arguments
        if not name.startswith("lifetime") or not arguments:
            continue
        base, offset = address_of(call, arguments[-1].value)
        if not isinstance(node_of(base), ast.Alloca):
            for other in objects_of(base):
                is_computed = isinstance(other, Instruction) and type(other.node) is not ast.Alloca
                unclear.add(None if is_computed else other)
            continue
        size = constant_index(arguments[0].value) if arguments[1:] else -1
        if offset != 0 or size is None or 0 <= size < (object_size(function.module, base) or 0):
            unclear.add(base)
        found.setdefault(base, []).append(Marker(call, name == "lifetime.start"))
    return {} if None in unclear else {b: own for b, own in found.items() if b not in unclear}


class Liveness:
    """Which objects are alive on at least one path to a point. Needs the function's edges."""

    def __init__(self, function: Function) -> None:
        self._markers = markers(function)
        self._bits = {base: 1 << index for index, base in enumerate(self._markers)}
        self._indices = {b: [m.call.index for m in own] for b, own in self._markers.items()}
        blocks = function.blocks
        started, ended = [0] * len(blocks), [0] * len(blocks)
        unmarked = 0
        for base, own in self._markers.items():
            bit = self._bits[base]
            for block, starts in {m.call.block.index: m.starts for m in own}.items():
                (started if starts else ended)[block] |= bit
            if not any(marker.starts for marker in own):
                unmarked |= bit
        self._on_entry = alive = [unmarked] + [0] * (len(blocks) - 1)
        order = function.dominators.order
        rank = {block: position for position, block in enumerate(order)}
        pending = list(range(len(order)))
        waiting = set(pending)
        while pending:
            block_rank = heappop(pending)
            waiting.remove(block_rank)
            index = order[block_rank].index
            out = alive[index] & ~ended[index] | started[index]
            for successor in order[block_rank].successors:
                if out & ~alive[successor.index]:
                    alive[successor.index] |= out
                    if rank[successor] not in waiting:
                        waiting.add(rank[successor])
                        heappush(pending, rank[successor])

    def is_dead(self, base: Base, at: Instruction) -> bool:
        """Whether an object with markers is dead on every path to an instruction."""
        position = bisect_left(self._indices[base], at.index)
        if position and (last := self._markers[base][position - 1]).call.block is at.block:
            return not last.starts
        return not self._on_entry[at.block.index] & self._bits[base]


def live_ranges(alloca: Instruction) -> list[LiveRange]:
    own = markers(alloca.function).get(alloca, [])
    starts = [marker for marker in own if marker.starts]
    if not starts:
        return [LiveRange(None, own)]
    return [
        LiveRange(start, [end for end in markers_after(own, start.call) if not end.starts])
        for start in starts
    ]


def markers_after(own: list[Marker], point: Instruction) -> list[Marker]:
    """The markers of one object that can come next after an instruction."""
    later = [m for m in own if m.call.block is point.block and m.call.index > point.index]
    first = {marker.call.block: marker for marker in reversed(own)}
    reached = flood(point.block.successors, lambda b: () if b in first else b.successors)
    return later[:1] or _in_blocks(first, reached)


def markers_before(own: list[Marker], point: Instruction) -> list[Marker]:
    """The markers of one object that can have come last before an instruction."""
    earlier = [m for m in own if m.call.block is point.block and m.call.index < point.index]
    last = {marker.call.block: marker for marker in own}
    reached = flood(point.block.predecessors, lambda b: () if b in last else b.predecessors)
    return earlier[-1:] or _in_blocks(last, reached)


def _in_blocks(by_block: dict[Block, Marker], blocks: set[Block]) -> list[Marker]:
    return [by_block[block] for block in sorted(blocks & by_block.keys(), key=lambda b: b.index)]
