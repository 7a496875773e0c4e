"""Fixes for an operand that names no value or block."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.checking.finding import Fix
from ll_lsp.checking.fixes import labels
from ll_lsp.checking.fixes.numbering import renumbering_fixes
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.edit import Edit, edits, values
from ll_lsp.edit.changes import removal
from ll_lsp.edit.edges import Jump
from ll_lsp.llvm.types import LABEL, PointerType
from ll_lsp.model import Instruction
from ll_lsp.model.bindings import means_displaced_entry
from ll_lsp.model.value_types import callee_type
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest


def operand_fixes(user: Instruction, operand: ast.Value) -> Iterator[Fix]:
    """The fixes for an operand that names nothing, or a block for a value, or the reverse."""
    for attachment in user.node.attachments if isinstance(user.node, ast.Instruction) else ():
        if attachment.start <= operand.start < attachment.end:
            yield Fix(f"Remove `{attachment.kind.text}`", [Edit(user.span(attachment), "")])
            return
    if isinstance(operand, ast.LocalRef) and means_displaced_entry(user, operand):
        yield from renumbering_fixes(user.block.function)
    if operand.type is not LABEL:
        yield from _stand_ins(user, operand)
    elif isinstance(user.node, ast.Phi):
        yield from labels.in_phi(cast("Instruction[ast.Phi]", user), operand)
    elif isinstance(operand, ast.LocalRef) and user is user.block.terminator:
        yield from labels.in_terminator(cast(Jump, user), operand)


def _stand_ins(user: Instruction, operand: ast.Value) -> Iterator[Fix]:
    place, node, type_ = user.span(operand), user.node, operand.type
    is_address = isinstance(type_, PointerType)
    if isinstance(node, ast.Call) and operand is node.callee:
        is_address, type_ = True, callee_type(user.module, node)
    written = user[operand] if isinstance(operand, ast.LocalRef) else None
    alike = user.function.value_names.of(written) if written else []
    candidates = [value.name or "" for value in values.in_scope(user, operand, type_, alike)]
    similar = nearest(written, set(alike).intersection(candidates)) if written else []
    global_ = f"@{written[1:]}" if written and not names.is_numbered(written) else None
    if global_ and is_address and user.module.find(global_, ast.Global):
        similar = [global_, *similar]
    yield from changes_to(place, *similar)()
    if _is_dead(user):
        yield Fix("Remove this unused instruction", [removal(user)])
    if type_ is None:
        return
    for name in [name for name in candidates if name not in similar][:2]:
        yield Fix(f"Use `{name}` instead", [Edit(place, name)])
    if filler := edits.filler(user.module, type_):
        yield Fix(f"Use `{filler}` instead", [Edit(place, filler)])


def _is_dead(instruction: Instruction) -> bool:
    """Whether an instruction is of no use once its operand is gone."""
    node, function = instruction.node, instruction.function
    if is_debug_statement(instruction) or is_marker(instruction):
        return instruction is not instruction.block.terminator
    plain_load = isinstance(node, ast.Load) and not node.flags
    is_used = instruction.name in function.uses or instruction.name in function.names_in_broken
    return (values.is_pure(node) or plain_load) and not is_used
