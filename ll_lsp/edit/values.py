"""Finds a value to put where one is missing."""

from collections.abc import Iterable

from ll_lsp.edit import phis
from ll_lsp.llvm.types import Type
from ll_lsp.model import Block, Instruction
from ll_lsp.model.availability import Value, available_at, end_of, is_available
from ll_lsp.syntax import ast

_REACH = 100
"""How many instructions back a value is looked for, unless its name speaks for it."""
_PURE = (
    *(ast.Unary, ast.Binary, ast.Compare, ast.Cast, ast.Select, ast.GetElementPtr, ast.Phi),
    *(ast.ExtractElement, ast.InsertElement, ast.ShuffleVector, ast.ExtractValue, ast.InsertValue),
    *(ast.BitExtract, ast.BitInsert),
)


def in_scope(
    user: Instruction, operand: ast.Node | None, type_: Type | None, named: Iterable[str] = ()
) -> list[Value]:
    """The values of a type (None for any) that could stand as an operand, nearest first.

    Of the distant ones, it has only the arguments and those that are `named`.
    """
    function = user.function
    block, index = user.block, user.index
    if isinstance(user.node, ast.Phi):
        entry = phis.entry_with(user, operand)
        source = function.block(user, entry.block) if entry and entry.value is operand else None
        if source is None:
            return []
        block, index = source, end_of(source)
    values = list(available_at(block, index, _REACH))
    for local in map(function.locals.get, named):
        if local and not isinstance(local, Block) and is_available(local, block, index):
            values.append(local)
    return [value for value in dict.fromkeys(values) if type_ is None or value.type is type_]


def is_pure(node: ast.Node) -> bool:
    """Whether it only computes a value."""
    return isinstance(node, _PURE)
