"""Finds a value to put where one is missing, and removes an instruction that nothing needs."""

from collections.abc import Iterable, Iterator

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.renumbering import Renumbering
from ll_lsp.ir.availability import Value, available_at, end_of, is_available
from ll_lsp.ir.function import Block, Instruction
from ll_lsp.ir.module import Module
from ll_lsp.llvm.types import Type
from ll_lsp.rules.finding import Fix
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest

_REACH = 100
"""How many instructions back a value is looked for, unless its name speaks for it."""
_PURE = (
    *(ast.Unary, ast.Binary, ast.Compare, ast.Cast, ast.Select, ast.GetElementPtr, ast.Phi),
    *(ast.ExtractElement, ast.InsertElement, ast.ShuffleVector, ast.ExtractValue, ast.InsertValue),
)


def in_scope(
    user: Instruction[ast.Node],
    operand: ast.Node | None,
    type_: Type | None,
    named: Iterable[str] = (),
) -> list[Value]:
    """The values of a type (None for any) that could stand as an operand, nearest first.

    Of the distant ones, it has only the arguments and those that are `named`.
    """
    function = user.block.function
    block, index = user.block, user.index
    if isinstance(user.node, ast.Phi):
        entry = next((entry for entry in user.node.entries if entry.value is operand), None)
        source = function.block(user, entry.block) if entry else None
        if source is None:
            return []
        block, index = source, end_of(source)
    values = list(available_at(block, index, _REACH))
    for local in map(function.locals.get, named):
        if local and not isinstance(local, Block) and is_available(local, block, index):
            values.append(local)
    return [value for value in dict.fromkeys(values) if type_ is None or value.type is type_]


def stand_ins(module: Module, user: Instruction[ast.Node], operand: ast.Value) -> Iterator[Fix]:
    """The fixes for an operand that names nothing, best first."""
    place = user.span(operand)
    written = user[operand] if isinstance(operand, ast.LocalRef) else None
    alike = []
    if written and not names.is_numbered(written):
        alike = user.block.function.value_names.of(written)
    candidates = [value.name or "" for value in in_scope(user, operand, operand.type, alike)]
    similar = nearest(written, set(alike).intersection(candidates)) if written else []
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
