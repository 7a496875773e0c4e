"""The addresses of globals within a constant."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from ll_lsp.analysis.call_targets import entries_of
from ll_lsp.analysis.flow.positions import ANYWHERE, Bytes, extent
from ll_lsp.analysis.pointers import constant_offset
from ll_lsp.model import Module, derived
from ll_lsp.model.pointer_casts import Through, passed_through
from ll_lsp.syntax import Form, ast, per_form
from ll_lsp.syntax.statement import outermost_values

_SAME_BITS = ("ptrtoint", "inttoptr")


class Scalar(NamedTuple):
    part: Bytes
    """Where it is in the whole constant."""
    value: ast.Value
    globals: list[ast.GlobalRef]
    offset: int | None
    """How far it points from them."""


@derived
def scalars_of(module: Module, form: Form, constant: ast.Value) -> list[Scalar]:
    """The parts of a constant that could be addresses."""
    references, starts = _references(form)
    found = []
    for at, value in entries_of(module, constant):
        part = ANYWHERE if value is constant else extent(module, value.type).shifted(at)
        named = references[bisect_left(starts, value.start) : bisect_left(starts, value.end)]
        if not isinstance(value, ast.BlockAddress | ast.MetadataValue):
            found.append(Scalar(part, value, named, _offset(module, value)))
    return found


@per_form
def _references(form: Form) -> tuple[list[ast.GlobalRef], list[int]]:
    references = sorted(form.all(ast.GlobalRef), key=lambda reference: reference.start)
    return references, [reference.start for reference in references]


def _offset(module: Module, value: ast.Value) -> int | None:
    total = 0
    while not isinstance(value, ast.GlobalRef):
        node = value.operation if isinstance(value, ast.ConstantExpression) else value
        if isinstance(node, ast.GetElementPtr):
            offset = constant_offset(module, node)
            if offset is None:
                return None
            total, value = total + offset, node.pointer
        elif isinstance(node, ast.Cast) and node.opcode in _SAME_BITS:
            value = node.operand
        elif inner := passed_through(node, Through.WRAPPERS):
            value = inner
        else:
            return None
    return total


@per_form
def operands_by_global(form: Form) -> list[tuple[ast.GlobalRef, ast.Value]]:
    """Each mention of a global, with the whole operand that it is part of."""
    outermost = outermost_values(form.all(ast.Value))
    starts = [value.start for value in outermost]
    references = form.all(ast.GlobalRef)
    return [(ref, outermost[bisect_right(starts, ref.start) - 1]) for ref in references]
