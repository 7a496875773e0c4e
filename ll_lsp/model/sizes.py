"""The sizes of types and the offsets of fields, under a module's data layout."""

from typing import NamedTuple

from ll_lsp.llvm import types
from ll_lsp.llvm.data_layout import Alignments, DataLayout
from ll_lsp.model.module import Module, derived

BEYOND_MEMORY = 1 << 64
"""LLVM's sizes and counts wrap around here, so one that is no less is unknown."""
_X86_BITS: dict[types.Type, int] = {types.X86_MMX: 64, types.X86_AMX: 8192}


class Size(NamedTuple):
    """In bytes. For a scalable type, per unit of `vscale`."""

    stored: int
    """What a store writes."""
    alignment: int
    preferred_alignment: int
    """What an alloca or a variable of this type gets if it has no `align`."""
    offsets: tuple[int, ...] = ()
    """Where each of a struct's fields starts."""
    scalable: bool = False

    @property
    def allocated(self) -> int:
        """The distance between elements of an array."""
        return _round_up(self.stored, self.alignment)


@derived
def size_of(module: Module, type_: types.Type) -> Size | None:
    """A type's size and alignment; None if it has none, is recursive or is not known."""
    return size_in(module, module.layout, type_)


def size_in(module: Module, layout: DataLayout, type_: types.Type) -> Size | None:
    """The `size_of` a type under any layout."""
    sizes: dict[types.Type, Size | None] = {}
    pending = [(type_, False)]
    while pending:  # Named structs can nest deeper than Python's stack.
        current, ready = pending.pop()
        body = module.resolve(current)
        if ready:
            size = _size(layout, body, sizes)
            sizes[current] = size if size and size.stored < BEYOND_MEMORY else None
        elif current not in sizes:
            sizes[current] = None
            pending.append((current, True))
            if isinstance(body, types.StructType | types.ArrayType):
                pending += [(part, False) for part in body.parts]
    return sizes[type_]


def bits_of(layout: DataLayout, type_: types.Type) -> int | None:
    """The width of a scalar or a vector."""
    match type_:
        case types.IntType() | types.FloatType():
            return type_.bits
        case types.PointerType():
            return layout.pointer(type_.space).bits
        case types.VectorType():
            element = bits_of(layout, type_.element)
            return element and element * type_.count
    return _X86_BITS.get(type_)


def _size(
    layout: DataLayout, type_: types.Type, known: dict[types.Type, Size | None]
) -> Size | None:
    if isinstance(type_, types.ArrayType):
        element = known[type_.element]
        return element and element._replace(stored=element.allocated * type_.count, offsets=())
    if isinstance(type_, types.StructType):
        fields = [size for field in type_.fields if (size := known[field])]
        return _struct(layout, fields, type_.packed) if len(fields) == len(type_.fields) else None
    bits = bits_of(layout, type_)
    if bits is None:
        return None
    alignments = _scalar_alignments(layout, type_) or layout.vector_alignments(
        bits, _scalar_alignments(layout, type_.scalar)
    )
    scalable = isinstance(type_, types.VectorType) and type_.scalable
    return Size((bits + 7) // 8, *alignments, scalable=scalable)


def _scalar_alignments(layout: DataLayout, type_: types.Type) -> Alignments | None:
    match type_:
        case types.IntType():
            return layout.integer_alignments(type_.bits)
        case types.FloatType():
            return layout.float_alignments(type_.bits)
        case types.PointerType():
            return layout.pointer(type_.space).alignments
    return None


def _struct(layout: DataLayout, fields: list[Size], packed: bool) -> Size:
    offsets, end, alignment = [], 0, 1
    for field in fields:
        if not packed:
            end = _round_up(end, field.alignment)
            alignment = max(alignment, field.alignment)
        offsets.append(end)
        end += field.allocated
    outer = 1 if packed else max(alignment, layout.aggregate_alignments.required)
    preferred = max(alignment, layout.aggregate_alignments.preferred)
    scalable = any(field.scalable for field in fields)
    return Size(_round_up(end, alignment), outer, preferred, tuple(offsets), scalable)


def _round_up(size: int, alignment: int) -> int:
    return -(-size // alignment) * alignment
