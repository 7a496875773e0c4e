"""What the checks of instructions have in common."""

from collections.abc import Callable, Iterator
from functools import wraps
from typing import Any

from ll_lsp.checking.checks import Findings
from ll_lsp.checking.finding import Finding, Fix, Fixes
from ll_lsp.checking.wording import show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import types
from ll_lsp.llvm.releases import NEWEST
from ll_lsp.model.constants import operands
from ll_lsp.model.module import Module
from ll_lsp.model.type_facts import is_sound, is_value_type, sizeless_part, telling_apart
from ll_lsp.rules.instructions.codes import INVALID_OPERAND
from ll_lsp.syntax import ast

_Check = Callable[[Module, Any], Findings]


def first_fault(check: _Check) -> _Check:
    """Makes a check report only where all types are sound, and only its first finding.

    One that the newest release shares comes before one that it does not.
    """

    @wraps(check)
    def first(module: Module, node: ast.Instruction) -> Findings:
        held = [found for found in check(module, node) if module.release in found.releases]
        if not held or not has_sound_types(module, node):
            return []
        return [next((found for found in held if NEWEST in found.releases), held[0])]

    return first


def has_sound_types(module: Module, node: ast.Instruction) -> bool:
    if not all(is_value_type(module, value.type) for value in operands(node) if value.type):
        return False
    written = [field.type for field in vars(node).values() if isinstance(field, ast.TypeRef)]
    if isinstance(node, ast.Call):
        return is_sound(module, node.signature)
    if isinstance(node, ast.Alloca | ast.GetElementPtr):
        return all(type_ is not types.VOID and is_sound(module, type_) for type_ in written)
    return all(is_value_type(module, type_) for type_ in written)


def type_of(value: ast.Value) -> types.Type:
    """Of an operand whose place gives it a type."""
    assert value.type is not None
    return value.type


def at_type(value: ast.Value) -> ast.Node:
    return value.type_ref or value


def change(node: ast.Node | None, *texts: object) -> Fixes:
    """One unsafe fix for each replacement."""
    return lambda: [Fix(f"Change to `{text}`", [Edit(node, str(text))]) for text in texts if node]


def opcode_and_flags(node: ast.Instruction) -> ast.Node:
    return ast.between(node.keyword.start, (node.flags[-1] if node.flags else node.keyword).end)


def same_type(value: ast.Value, wanted: types.Type, reason: str) -> Iterator[Finding]:
    """`reason` goes on from "this must be `T`"."""
    if releases := telling_apart(type_of(value), wanted):
        message = f"this must be {show(wanted)}, {reason}, not {show(value.type)}"
        fixes = change(value.type_ref, wanted)
        yield INVALID_OPERAND.at(at_type(value), message, releases=releases, fixes=fixes)


def sized(module: Module, node: ast.Instruction, ref: ast.TypeRef) -> Iterator[Finding]:
    part = sizeless_part(module, ref.type)
    if part is not None:
        cause = "" if part is ref.type else f", because it holds {show(part)}"
        message = f"`{node.opcode}` needs a size, and {show(ref.type)} has none{cause}"
        yield INVALID_OPERAND.at(ref, message)


def pointee(pointer: ast.Value, ref: ast.TypeRef | None) -> Iterator[Finding]:
    """With typed pointers, an access says the same type twice."""
    scalar = type_of(pointer).scalar
    actual = scalar.pointee if isinstance(scalar, types.PointerType) else None
    if ref and actual and actual is not ref.type:
        message = f"this says {show(ref.type)}, but the pointer is to {show(actual)}"
        releases = telling_apart(scalar, scalar.erased)
        yield INVALID_OPERAND.at(ref, message, releases=releases, fixes=change(ref, actual))


def address(node: ast.Instruction, value: ast.Value) -> Iterator[Finding]:
    if not isinstance(value.type, types.PointerType):
        message = f"the address of `{node.opcode}` must be a pointer, not {show(value.type)}"
        yield INVALID_OPERAND.at(at_type(value), message)
