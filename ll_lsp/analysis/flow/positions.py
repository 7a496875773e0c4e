"""Where the traced value is, relative to a name.

A position is a tuple of byte ranges. The first is within the named value itself. Each further one
is within the memory that the pointer in the range before it points to.
"""

from collections.abc import Iterable
from typing import NamedTuple

from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import member_type

_FAR = 2**70


class Bytes(NamedTuple):
    start: int
    end: int

    def shifted(self, offset: int | None) -> "Bytes":
        if offset is None or self == ANYWHERE:
            return ANYWHERE
        return Bytes(self.start + offset, self.end + offset)

    def within(self, other: "Bytes") -> "Bytes | None":
        start, end = max(self.start, other.start), min(self.end, other.end)
        return Bytes(start, end) if start < end else None


ANYWHERE = Bytes(-_FAR, _FAR)

Position = tuple[Bytes, ...]
ITSELF: Position = (ANYWHERE,)


def extent(module: Module, type_: types.Type | None) -> Bytes:
    size = size_of(module, type_) if type_ else None
    return Bytes(0, size.stored) if size and not size.scalable else ANYWHERE


def stored(module: Module, position: Position, type_: types.Type | None) -> Position:
    """The position relative to a pointer at which a value of this type is stored."""
    return (ANYWHERE, position[0].within(extent(module, type_)) or ANYWHERE, *position[1:])


def loaded(module: Module, position: Position, type_: types.Type | None) -> Position | None:
    """The position in a value that is loaded from a pointer; None if it holds nothing traced."""
    part = position[1].within(extent(module, type_)) if position[1:] else None
    return part and (part, *position[2:])


def moved(position: Position, offset: int | None) -> Position:
    """The position relative to a pointer that is `offset` bytes further on."""
    if len(position) == 1:
        return ITSELF
    return (ANYWHERE, position[1].shifted(offset and -offset), *position[2:])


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


def extracted(position: Position, part: Bytes) -> Position | None:
    """The position within a member, given that within its aggregate."""
    common = position[0].within(part)
    return common and (ANYWHERE if part == ANYWHERE else common.shifted(-part.start), *position[1:])


def inserted(position: Position, part: Bytes) -> Position:
    """The position within an aggregate, given that within its member."""
    own = ANYWHERE if part == ANYWHERE else position[0].shifted(part.start).within(part)
    return (own or part, *position[1:])


def survives_insertion(position: Position, part: Bytes) -> bool:
    return part == ANYWHERE or position[0].within(part) != position[0]
