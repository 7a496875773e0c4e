"""Where stack objects are alive, by their `llvm.lifetime` markers."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.dataflow import all_in_order, arriving
from ll_lsp.analysis.pointers import Base, address_of, node_of, object_size, objects_of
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
        started[0] |= unmarked & ~ended[0]
        self._on_entry = arriving(function.dominators.order, started, ended)
        self._on_entry[0] |= unmarked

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
        LiveRange(start, [end for end in markers_after(alloca, start.call) if not end.starts])
        for start in starts
    ]


def markers_after(base: Base, point: Instruction) -> list[Marker]:
    """The markers of one object that can come next after an instruction, in order."""
    own = markers(point.function)[base]
    position = bisect_right(own, point.index, key=_index)
    if position < len(own) and own[position].call.block is point.block:
        return [own[position]]
    return _nearest(point.function, True).of(base, point.block)


def markers_before(base: Base, point: Instruction) -> list[Marker]:
    """The markers of one object that can have come last before an instruction, in order."""
    own = markers(point.function)[base]
    position = bisect_left(own, point.index, key=_index)
    if position and own[position - 1].call.block is point.block:
        return [own[position - 1]]
    return _nearest(point.function, False).of(base, point.block)


def _index(marker: Marker) -> int:
    return marker.call.index


class _Nearest:
    """Which markers reach each block with no other of their object between. Each has a bit."""

    def __init__(self, function: Function, backwards: bool) -> None:
        self._markers = markers(function)
        self._first_bits: dict[Base, int] = {}
        self._known: dict[tuple[Base, int], list[Marker]] = {}
        made, stopped = [0] * len(function.blocks), [0] * len(function.blocks)
        first = 0
        for base, own in self._markers.items():
            self._first_bits[base] = first
            bits = list(enumerate(own, first))
            outermost = {m.call.block.index: bit for bit, m in (bits[::-1] if backwards else bits)}
            for index, bit in outermost.items():
                made[index] |= 1 << bit
                stopped[index] |= (1 << len(own)) - 1 << first
            first += len(own)
        order = all_in_order(function)
        self._arriving = arriving(order[::-1] if backwards else order, made, stopped, backwards)

    def of(self, base: Base, block: Block) -> list[Marker]:
        own = self._markers[base]
        bits = self._arriving[block.index] >> self._first_bits[base] & (1 << len(own)) - 1
        if (base, bits) not in self._known:
            self._known[base, bits] = [own[position] for position in _positions(bits)]
        return self._known[base, bits]


@per_function
def _nearest(function: Function, backwards: bool) -> _Nearest:
    return _Nearest(function, backwards)


def _positions(bits: int) -> Iterator[int]:
    while lowest := bits & -bits:
        yield lowest.bit_length() - 1
        bits ^= lowest
