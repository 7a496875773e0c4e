"""Reads debug records, and the calls to `llvm.dbg` intrinsics that came before them, as one."""

from typing import NamedTuple

from ll_lsp.analysis.debug_info.scopes import debug_attachment
from ll_lsp.llvm.metadata import DEBUG_RECORDS
from ll_lsp.model import Instruction
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.syntax import Form, Span, ast, per_form

DEBUG_INTRINSICS = {
    "@llvm.dbg.addr": "#dbg_value",
    **{f"@llvm.dbg.{name}": f"#dbg_{name}" for name in ("value", "declare", "assign", "label")},
}


class Record(NamedTuple):
    name: str
    operands: dict[str, ast.Metadata]
    """The operands by role. A call may lack its location."""


@per_form
def readings(form: Form) -> tuple[int | None, dict[str, Record]] | None:
    """The slot of a call's callee, and the record that it is for each callee."""
    node = form.node
    if isinstance(node, ast.DebugRecord) and is_sound(form):
        return None, {"": _record(node.kind.text, list(node.operands))}
    if not isinstance(node, ast.Call) or not isinstance(node.callee, ast.GlobalRef):
        return None
    values = [argument.value for argument in node.arguments]
    if len(values) == 4 and isinstance(values[1], ast.Integer) and values[1].value == 0:
        del values[1]  # The offset that `llvm.dbg.value` once had.
    operands = [value.metadata for value in values if isinstance(value, ast.MetadataValue)]
    if not operands or not is_sound(form):
        return None
    location = [attachment.metadata] if (attachment := debug_attachment(node)) else []
    return node.callee.slot, {
        intrinsic: _record(name, operands + location)
        for intrinsic, name in DEBUG_INTRINSICS.items()
        if len(DEBUG_RECORDS[name]) - 1 == len(operands) == len(values)
    }


def _record(name: str, written: list[ast.Metadata]) -> Record:
    return Record(name, dict(zip(DEBUG_RECORDS[name], written, strict=False)))


def arity_problem(statement: Instruction, name: str) -> tuple[Span, str] | None:
    """What is wrong with a call of `name` that has no reading as a record, and where."""
    if name not in DEBUG_INTRINSICS:
        return None
    call, declared = statement.node, statement.module.find(name, ast.FunctionHeader)
    assert isinstance(call, ast.Call)
    *roles, _ = DEBUG_RECORDS[DEBUG_INTRINSICS[name]]
    if declared and declared.node.signature is not call.signature:
        return None  # The call disagrees with its declaration, which has its own finding.
    if len(call.arguments) > len(roles):
        return None  # LLVM drops such a call, or its surplus.
    message = f"`{name}` takes {len(roles)} `metadata` arguments: {', '.join(roles)}"
    return statement.span(call.argument_list), message
