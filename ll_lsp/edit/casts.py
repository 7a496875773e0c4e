"""Inserts the cast that turns a value of one type into another."""

from collections.abc import Iterator

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.naming import fresh_name
from ll_lsp.llvm import types
from ll_lsp.llvm.types import FloatType, IntType, PointerType, Type, VectorType
from ll_lsp.model import Instruction
from ll_lsp.model.funclets import PADS
from ll_lsp.syntax import ast


def casts_between(source: Type, target: Type, signed: bool = False) -> list[str]:
    """The opcodes that keep a value's meaning from one type to the other, likeliest first."""
    if types.with_scalar(source, target.scalar) is not target:
        return ["bitcast"] if _bits(source) and _bits(source) == _bits(target) else []
    order = slice(None, None, -1 if signed else 1)
    match source.scalar, target.scalar:
        case IntType(bits=old), IntType(bits=new):
            return ["trunc"] if new < old else ["zext", "sext"][order]
        case FloatType(bits=old), FloatType(bits=new) if old != new:
            return ["fptrunc" if new < old else "fpext"]
        case IntType(), FloatType():
            return ["sitofp", "uitofp"]
        case FloatType(), IntType():
            return ["fptosi", "fptoui"]
        case IntType(), PointerType():
            return ["inttoptr"]
        case PointerType(), IntType():
            return ["ptrtoint"]
        case PointerType(space=old), PointerType(space=new):
            return ["bitcast" if old == new else "addrspacecast"]
    return []


def _bits(type_: Type) -> int:
    if isinstance(type_, VectorType):
        return 0 if type_.scalable else type_.count * _bits(type_.element)
    return type_.bits if isinstance(type_, IntType | FloatType) else 0


def converted_operands(
    user: Instruction, value: ast.Value, source: Type, target: Type, signed: bool = False
) -> Iterator[tuple[str, str, Edit]]:
    """For each way to cast an operand: the opcode, the new operand and the edit to define it."""
    place = _insertion_point(user, value)
    if place is None:
        return
    written = user.text(value)
    base = user[value] if isinstance(value, ast.LocalRef | ast.GlobalRef) else "%"
    for opcode in casts_between(source, target, signed):
        name = fresh_name(user.function, base, opcode)
        line = f"{name} = {opcode} {source} {written} to {target}"
        yield opcode, name, edits.insert_before(place, line)


def _insertion_point(user: Instruction, value: ast.Value) -> Instruction | None:
    node, function = user.node, user.function
    if isinstance(node, ast.Phi):
        entry = next((entry for entry in node.entries if entry.value is value), None)
        source = function.block(user, entry.block) if entry else None
        last = source.terminator if source else None
        return last if last and isinstance(last.node, ast.Br | ast.Switch) else None
    return None if isinstance(node, PADS) else user
