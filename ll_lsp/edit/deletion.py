"""Edits that remove instructions and blocks, and leave nothing dangling."""

from collections.abc import Iterable
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import footprint, is_ordered, is_volatile
from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.edit import edges, edits
from ll_lsp.edit.changes import Change, Removal
from ll_lsp.edit.numbering import titled
from ll_lsp.edit.values import is_pure
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Block, Function, Instruction, Local, Module, derived
from ll_lsp.syntax import Statement, ast


def has_no_effect(instruction: Instruction) -> bool:
    """Whether nothing but its result would be missed."""
    node = instruction.node
    if isinstance(node, ast.Load):
        return not is_volatile(instruction) and not is_ordered(node)
    if not isinstance(node, ast.Call):
        return is_pure(node) or isinstance(node, ast.Alloca)
    if node.is_terminator or instruction.callee_name.startswith("@llvm.dbg."):
        return False
    contract = contracts.of_call(cast("Instruction[ast.Call]", instruction))
    if not contract.properties >= {"nounwind", "willreturn"}:
        return False
    return not footprint(instruction).mode & WRITE


def with_dependants(instruction: Instruction) -> list[Instruction] | None:
    """An instruction, its markers, their casts and its debug records; None if it has a real use."""
    doomed = [instruction]
    seen = {instruction}
    for current in doomed:
        if current.name in instruction.function.names_in_broken:
            return None
        if current is not instruction and current.name and not current.uses:
            return None
        for user in current.users:
            if user in seen:
                continue
            leads_on = isinstance(user.node, ast.Cast | ast.GetElementPtr)
            is_order = isinstance(user.node, ast.UseListOrder)
            if not (leads_on or is_order or is_marker(user) or is_debug_statement(user)):
                return None
            seen.add(user)
            doomed.append(user)
    return doomed


def titled_removal(title: str, function: Function, removed: Iterable[Local]) -> str:
    """The title for a `removal`, found without working that out."""
    return titled(title, (Removal(function, local) for local in removed))


def removal(
    function: Function, instructions: Iterable[Instruction], blocks: Iterable[Block] = ()
) -> list[Change]:
    """Removes statements and whole blocks, with the phi entries and use-list orders they upset."""
    module, gone = function.module, dict.fromkeys(blocks)
    doomed = {*instructions, *(s for s in (function.statements if gone else ()) if s.block in gone)}
    doomed.update([user for each in doomed for user in each.users if is_debug_statement(user)])
    doomed.update(function.all(ast.UseListOrder))
    named = {name for statement in doomed for name in statement.slots}
    orders = [s for s in _module_orders(module) if named.intersection(s.slots)]
    changes: list[Change] = [Removal(function, statement) for statement in doomed]
    changes += (Removal(function, block) for block in gone)
    sources = {block.name for block in gone}
    for block in dict.fromkeys(target for source in gone for target in source.successors):
        if block not in gone:
            changes += edges.forgotten(block, {b.name for b in block.predecessors} & sources)
    return [*changes, *map(edits.remove_statement, orders)]


@derived
def _module_orders(module: Module) -> list[Statement[ast.UseListOrder]]:
    return list(module.entities(ast.UseListOrder))
