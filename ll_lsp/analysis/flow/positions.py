"""Where the traced value is, relative to a name.

A position is a tuple of byte ranges. The first is within the named value itself. Each further one
is within the memory that the pointer in the range before it points to.
"""

from collections.abc import Iterable
from enum import IntEnum
from math import gcd
from typing import NamedTuple

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.llvm import types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import constant_index, member_type
from ll_lsp.syntax import ast

_FAR = 2**70


class Role(IntEnum):
    """Why a trace cares about some bytes of memory."""

    WRITTEN = 0
    """It came by a store, and looks for the loads."""
    READ = 1
    """It came by a load, and looks for the stores."""
    UNSEEN = 2
    """It came by a load, but cannot see all stores. Other loads then give the same pointer."""


class Bytes(NamedTuple):
    start: int
    end: int
    stride: int = 0
    """If not 0, the range repeats at this distance, as a field does in an array."""
    role: Role = Role.WRITTEN

    @property
    def is_anywhere(self) -> bool:
        return self.start == -_FAR

    def shifted(self, offset: int | None, stride: int = 0) -> "Bytes":
        """Moved by `offset` and by any multiple of `stride`."""
        stride, width = gcd(stride, self.stride), self.end - self.start
        if offset is None or self.is_anywhere or 0 < stride <= width:
            return Bytes(-_FAR, _FAR, 0, self.role)
        start = (self.start + offset) % stride if stride else self.start + offset
        return Bytes(start, start + width, stride, self.role)

    def within(self, other: "Bytes") -> "Bytes | None":
        """At least the bytes that it shares with a range that does not repeat."""
        start, end = self.start, self.end
        if self.stride:
            skipped = ((other.start - end) // self.stride + 1) * self.stride
            start, end = start + skipped, end + skipped
            if start + self.stride < other.end:
                return self
        start, end = max(start, other.start), min(end, other.end)
        return Bytes(start, end, 0, self.role) if start < end else None

    def covers(self, other: "Bytes") -> bool:
        """Whether it is sure to include all of `other`."""
        is_known = not (self.is_anywhere or self.stride or other.stride)
        return is_known and self.start <= other.start and other.end <= self.end

    def joined(self, other: "Bytes") -> "Bytes":
        if self.end - self.start != other.end - other.start:
            return self.shifted(None)
        return self.shifted(0, gcd(other.stride, self.start - other.start))

    def with_role(self, role: Role) -> "Bytes":
        return Bytes(self.start, self.end, self.stride, role)


ANYWHERE = Bytes(-_FAR, _FAR)
DEEPER = Bytes(0, 0)
"""Ends a position that was too long, and stands for the rest. See `Search.add`."""

Position = tuple[Bytes, ...]
ITSELF: Position = (ANYWHERE,)


def extent(module: Module, type_: types.Type | None) -> Bytes:
    size = size_of(module, type_) if type_ else None
    return Bytes(0, size.stored) if size and not size.scalable else ANYWHERE


def behind(position: Position, whole: Bytes, role: Role) -> Position:
    """The position relative to a pointer at which the value is stored, or from which it is read."""
    return (ANYWHERE, (position[0].within(whole) or ANYWHERE).with_role(role), *position[1:])


def inside(position: Position, whole: Bytes) -> Position | None:
    """The position in the value at a pointer; None if that holds nothing traced."""
    part = position[1].within(whole) if position[1:] else None
    if part is None:
        return None
    return (ANYWHERE if part.covers(whole) else part.with_role(Role.WRITTEN), *position[2:])


def wants_loads(position: Position) -> bool:
    if not position[1:]:
        return False
    return position[1].role is Role.WRITTEN or (
        position[1].role is Role.UNSEEN and position[2:] != ()
    )


def wants_stores(position: Position) -> bool:
    return len(position) > 1 and position[1].role is not Role.WRITTEN


def unseen(position: Position) -> Position:
    """The same, in memory that unknown code may have filled."""
    return tuple([part.with_role(Role.UNSEEN) if part.role else part for part in position])


def moved(position: Position, offset: int | None, stride: int = 0) -> Position:
    """The position relative to a pointer that is `offset` bytes and some strides further on."""
    if len(position) == 1:
        return ITSELF
    return (ANYWHERE, position[1].shifted(offset and -offset, stride), *position[2:])


def distance(instruction: Instruction, offset: int | None) -> tuple[int | None, int]:
    """The offset and stride of a `derivation`, whose offset is None if an index is variable."""
    node = instruction.node
    is_scalar = isinstance(instruction.type, types.PointerType)
    if offset is not None or not is_scalar or not isinstance(node, ast.GetElementPtr):
        return offset, 0
    steps = steps_of(instruction.module, node)
    return (steps.constant, gcd(*(step.stride for step in steps.variable))) if steps else (None, 0)


def member(module: Module, aggregate: types.Type | None, indices: Iterable[int]) -> Bytes:
    """Where `extractvalue` would look."""
    offset = 0
    for index in indices:
        inner = member_type(module, aggregate, [index])
        outer = size_of(module, aggregate) if aggregate else None
        size = size_of(module, inner) if inner else None
        if outer is None or size is None or outer.scalable:
            return ANYWHERE
        offset += outer.offsets[index] if outer.offsets else index * size.allocated
        aggregate = inner
    return extent(module, aggregate).shifted(offset)


Selection = ast.ExtractValue | ast.InsertValue | ast.ExtractElement | ast.InsertElement


def selected(module: Module, node: Selection) -> tuple[ast.Value, Bytes]:
    """The aggregate or vector of an instruction, and the part that it takes or replaces."""
    if isinstance(node, ast.ExtractValue | ast.InsertValue):
        indices = [index.value for index in node.indices]
        return node.aggregate, member(module, node.aggregate.type, indices)
    type_, index = node.vector.type, constant_index(node.index)
    lane = type_.scalar if type_ else None
    if index is None or not (isinstance(lane, types.PointerType) or lane is types.I64):
        return node.vector, ANYWHERE
    part = extent(module, lane)
    return node.vector, part.shifted(index * part.end)


def extracted(position: Position, part: Bytes) -> Position | None:
    """The position within a member, given that within its aggregate."""
    common = position[0].within(part)
    if common is None:
        return None
    is_whole = part.is_anywhere or common.covers(part)
    return (ANYWHERE if is_whole else common.shifted(-part.start), *position[1:])


def inserted(position: Position, part: Bytes) -> Position:
    """The position within an aggregate, given that within its member."""
    own = ANYWHERE if part.is_anywhere else position[0].shifted(part.start).within(part)
    return (own or part, *position[1:])
