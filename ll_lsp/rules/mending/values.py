"""Finds a value to put where one is missing, and removes an instruction that nothing needs."""

from collections.abc import Iterator

from ll_lsp.ir.availability import Value, available_at_end, available_before
from ll_lsp.ir.function import Instruction
from ll_lsp.ir.module import Module
from ll_lsp.llvm.types import Type
from ll_lsp.rules import edits
from ll_lsp.rules.finding import Edit, Fix
from ll_lsp.rules.renumbering import Renumbering
from ll_lsp.syntax import ast, names

_PURE = (
    *(ast.Unary, ast.Binary, ast.Compare, ast.Cast, ast.Select, ast.GetElementPtr, ast.Phi),
    *(ast.ExtractElement, ast.InsertElement, ast.ShuffleVector, ast.ExtractValue, ast.InsertValue),
)


def in_scope(
    user: Instruction[ast.Node], operand: ast.Node | None, type_: Type | None
) -> list[Value]:
    """The values of a type (None for any) that could stand as an operand, nearest first."""
    values = available_before(user)
    if isinstance(user.node, ast.Phi):
        entry = next((entry for entry in user.node.entries if entry.value is operand), None)
        source = user.block.function.block(user, entry.block) if entry else None
        values = available_at_end(source) if source else iter(())
    return [value for value in values if type_ is None or value.type is type_]


def stand_ins(module: Module, user: Instruction[ast.Node], operand: ast.Value) -> Iterator[Fix]:
    """The fixes for an operand that names nothing, best first."""
    place = user.span(operand)
    candidates = [value.name or "" for value in in_scope(user, operand, operand.type)]
    similar = []
    if isinstance(operand, ast.LocalRef) and not names.is_numbered(user[operand]):
        similar = edits.nearest(user[operand], candidates)
    for name in similar:
        yield Fix(f"Change to `{name}`", [Edit(place, name)])
    if is_dead(user):
        yield Fix("Remove this unused instruction", removal(module, user))
    if operand.type is None:
        return
    for name in [name for name in candidates if name not in similar][:2]:
        yield Fix(f"Use `{name}` instead", [Edit(place, name)])
    if filler := edits.filler(module, operand.type):
        yield Fix(f"Use `{filler}` instead", [Edit(place, filler)])


def is_pure(node: ast.Node) -> bool:
    """Whether it only computes a value."""
    return isinstance(node, _PURE)


def is_dead(instruction: Instruction[ast.Node]) -> bool:
    node = instruction.node
    if isinstance(node, ast.DebugRecord):
        return True
    plain_load = isinstance(node, ast.Load) and not node.flags
    return (is_pure(node) or plain_load) and instruction.name not in instruction.block.function.uses


def removal(module: Module, *instructions: Instruction[ast.Node]) -> Iterator[Edit]:
    """Removes statements of one function and closes the gaps in its numbering."""
    yield from map(edits.remove_statement, instructions)
    yield from Renumbering(module, instructions[0].block.function, removed=instructions).edits()
