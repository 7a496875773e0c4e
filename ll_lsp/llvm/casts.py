"""Which cast converts which types."""

from typing import NamedTuple

from ll_lsp.llvm import types
from ll_lsp.llvm.types import FloatType, IntType, PointerType, Type, VectorType


class Conversion(NamedTuple):
    source: type[Type]
    target: type[Type]
    growth: int | None = None
    """1 if it must widen, -1 if it must narrow."""


CONVERSIONS = {
    "trunc": Conversion(IntType, IntType, -1),
    "zext": Conversion(IntType, IntType, 1),
    "sext": Conversion(IntType, IntType, 1),
    "fptrunc": Conversion(FloatType, FloatType, -1),
    "fpext": Conversion(FloatType, FloatType, 1),
    "sitofp": Conversion(IntType, FloatType),
    "uitofp": Conversion(IntType, FloatType),
    "fptosi": Conversion(FloatType, IntType),
    "fptoui": Conversion(FloatType, IntType),
    "ptrtoint": Conversion(PointerType, IntType),
    "ptrtoaddr": Conversion(PointerType, IntType),
    "inttoptr": Conversion(IntType, PointerType),
    "addrspacecast": Conversion(PointerType, PointerType),
}
"""All casts but `bitcast`. They work element by element."""

_AGGREGATES = (types.StructType, types.ArrayType, types.NamedType)
_REGISTER_BITS: dict[Type, int] = {types.X86_MMX: 64, types.X86_AMX: 8192}


def converts(opcode: str, source: Type, target: Type) -> bool:
    if opcode == "bitcast":
        return _reinterprets(source, target)
    conversion = CONVERSIONS[opcode]
    old, new = source.scalar, target.scalar
    if not isinstance(old, conversion.source) or not isinstance(new, conversion.target):
        return False
    if lanes(source) != lanes(target) or types.ByteType in (type(old), type(new)):
        return False
    if isinstance(old, PointerType) and isinstance(new, PointerType):
        return old.space != new.space
    return conversion.growth is None or (width(new) - width(old)) * conversion.growth > 0


def lanes(type_: Type) -> tuple[int, bool] | None:
    """A vector's length and whether that is scalable."""
    return (type_.count, type_.scalable) if isinstance(type_, VectorType) else None


def width(type_: Type) -> int:
    """The size in bits, where the data layout has no say; else 0."""
    if isinstance(type_, VectorType):
        return type_.count * width(type_.element)
    return type_.bits if isinstance(type_, IntType | FloatType) else _REGISTER_BITS.get(type_, 0)


def _reinterprets(source: Type, target: Type) -> bool:
    if isinstance(source, _AGGREGATES) or isinstance(target, _AGGREGATES):
        return False
    old, new = source.scalar, target.scalar
    old_lanes, new_lanes = lanes(source) or (1, False), lanes(target) or (1, False)
    if isinstance(old, PointerType) and isinstance(new, PointerType):
        return old.space == new.space and old_lanes == new_lanes
    if isinstance(old, PointerType) or isinstance(new, PointerType):
        return isinstance(old, types.ByteType) or isinstance(new, types.ByteType)
    return width(source) == width(target) and old_lanes[1] == new_lanes[1]
