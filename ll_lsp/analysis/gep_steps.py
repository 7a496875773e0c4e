"""How far each index of a `getelementptr` moves its pointer."""

from typing import NamedTuple

from ll_lsp.llvm import types
from ll_lsp.model import Module, derived
from ll_lsp.model.constants import signed
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import constant_index, step_into
from ll_lsp.syntax import ast


class VariableStep(NamedTuple):
    operand: ast.Value
    stride: int
    length: int | None
    """The length of the array that it indexes; None for the first index."""


class Steps(NamedTuple):
    """In bytes: `constant`, plus each variable index times its stride, in the index width."""

    constant: int
    variable: tuple[VariableStep, ...]


@derived
def steps_of(module: Module, node: ast.GetElementPtr) -> Steps | None:
    """How far each index moves the pointer; None for an unknown size or a wrong index."""
    pointer = node.pointer.type and node.pointer.type.scalar
    if not isinstance(pointer, types.PointerType):
        return None
    width = module.layout.pointer(pointer.space).index_bits
    constant, variable = 0, []
    outer: types.Type | None = None
    for index in node.indices:
        inner = step_into(module, outer, index) if outer else node.source.type
        body = outer and module.resolve(outer)
        is_field = isinstance(body, types.StructType)
        measured = body if is_field else inner
        size = size_of(module, measured) if measured else None
        if inner is None or size is None or size.scalable:
            return None
        value = _signed(index, width)
        if is_field:
            constant += size.offsets[constant_index(index) or 0]
        elif value is not None:
            constant += value * size.allocated
        else:
            count = body.count if isinstance(body, types.ArrayType | types.VectorType) else None
            variable.append(VariableStep(index, size.allocated, count))
        outer = inner
    return Steps(signed(constant, width), tuple(variable))


def _signed(index: ast.Value, width: int) -> int | None:
    """An index is cut to its type's width and read as signed, so `i8 255` is -1."""
    value, type_ = constant_index(index), index.type and index.type.scalar
    if value is None or not isinstance(type_, types.IntType) or not type_.bits:
        return None
    return signed(value, min(type_.bits, width))
