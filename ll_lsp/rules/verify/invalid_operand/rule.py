"""Operands and results of types that their instructions cannot work on.

Mirrors `LLParser::parseInstruction` with the parser of each opcode, such as `parseArithmetic`, and
`Verifier::visitInstruction` with the visitor of each, such as `visitLoadInst`.
"""

from ll_lsp.checking import Findings, Rule, Severity, show
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import at_type, in_function, type_of
from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.type_facts import sizeless_part, telling_apart
from ll_lsp.syntax import ast

INVALID_OPERAND = Rule(
    "invalid-operand",
    Severity.ERROR,
    "Reports an operand or result of a type that its instruction cannot work on.",
    why="Each opcode takes certain kinds of type and converts nothing: `add` takes integers, "
    "`br` an `i1`, `load` a pointer and a type with a size. A `token` cannot be merged, and only "
    "intrinsics take or give one.",
    bad=in_function("float %x", "%sum = add float %x, %x"),
    good=in_function("float %x", "%sum = fadd float %x, %x"),
    fix="Changes the opcode to the one for these operands, or one type to match another. It "
    "swaps the operands of a `store`, and compares a branch's number with zero. Unsafe: "
    "either may be what is wrong.",
)


def same_type(value: ast.Value, wanted: types.Type, reason: str) -> Findings:
    """`reason` goes on from "this must be `T`"."""
    if releases := telling_apart(type_of(value), wanted):
        message = f"this must be {show(wanted)}, {reason}, not {show(value.type)}"
        fixes = changes_to(value.type_ref, wanted) if value.type_ref else None
        yield INVALID_OPERAND.at(at_type(value), message, releases=releases, fixes=fixes)


def sized(module: Module, node: ast.Instruction, ref: ast.TypeRef) -> Findings:
    part = sizeless_part(module, ref.type)
    if part is not None:
        cause = "" if part is ref.type else f", because it holds {show(part)}"
        message = f"`{node.opcode}` needs a size, and {show(ref.type)} has none{cause}"
        yield INVALID_OPERAND.at(ref, message)


def address(node: ast.Instruction, value: ast.Value) -> Findings:
    if not isinstance(value.type, types.PointerType):
        message = f"the address of `{node.opcode}` must be a pointer, not {show(value.type)}"
        yield INVALID_OPERAND.at(at_type(value), message)
