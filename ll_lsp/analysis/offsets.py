"""An address as its object, plus a constant, plus each variable index times its stride."""

from typing import NamedTuple

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.analysis.pointers import Base
from ll_lsp.analysis.values import known_integer, origin_of, original
from ll_lsp.llvm.opcodes import POINTER_CASTS
from ll_lsp.model import Instruction, Operand
from ll_lsp.syntax import ast

_MAX_STEPS = 16
_EXTENSIONS = ("zext", "sext")


class Term(NamedTuple):
    operand: Operand
    """Behind copies, extensions, and products with constants."""
    stride: int


class Offset(NamedTuple):
    base: Base
    constant: int
    terms: tuple[Term, ...]
    is_complete: bool
    """False if the pointer may also have moved in some other way, as it does round a loop."""
    steps: tuple[tuple[Instruction, ast.GetElementPtr], ...]
    """Each `getelementptr` on the way, last first, with the instruction that it is or is in."""


def offset_of(holder: Instruction, value: ast.Value) -> Offset:
    constant, terms, path = 0, [], []
    for _ in range(_MAX_STEPS):
        holder, value = original(holder, value)
        local = holder.function.definition(holder, value)
        source = local if isinstance(local, Instruction) else holder
        node = value.operation if isinstance(value, ast.ConstantExpression) else None
        step = local.node if isinstance(local, Instruction) else node
        if isinstance(step, ast.Cast) and step.opcode in POINTER_CASTS:
            holder, value = source, step.operand
        elif isinstance(step, ast.GetElementPtr) and (steps := steps_of(holder.module, step)):
            constant += steps.constant
            terms += [_term(Operand(source, each.operand), each.stride) for each in steps.variable]
            path.append((source, step))
            holder, value = source, step.pointer
        else:
            break
    base, rest = origin_of(holder, value)
    return Offset(base, constant + (rest or 0), tuple(terms), rest is not None, tuple(path))


def _term(index: Operand, stride: int) -> Term:
    for _ in range(_MAX_STEPS):
        index = original(*index)
        local = index.definition
        if not isinstance(local, Instruction):
            break
        node = local.node
        if isinstance(node, ast.Cast) and node.opcode in _EXTENSIONS:
            index = Operand(local, node.operand)
        elif isinstance(node, ast.Binary) and node.opcode in ("mul", "shl"):
            factor = known_integer(local, node.right)
            if not factor or (node.opcode == "shl" and factor >= 64):
                break
            index = Operand(local, node.left)
            stride *= factor if node.opcode == "mul" else 1 << factor
        else:
            break
    return Term(index, stride)
