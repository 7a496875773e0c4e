"""Which functions a call reaches."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.model.bodies import all_functions
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

Header = Statement[ast.FunctionHeader]

_POINTER_CASTS = ("bitcast", "addrspacecast")
_REPLACEABLE = ("weak", "linkonce", "extern_weak", "common")


class Callee(NamedTuple):
    header: Header
    direct: bool
    """Whether the call names the function itself, with no cast or alias between."""
    replaceable: bool
    """Whether the linker may point an alias on the way at another function."""

    @property
    def name(self) -> str:
        return self.header[self.header.node.name]


def callee_of(module: Module, call: Statement[ast.Call]) -> Callee | None:
    """The one function that a call is certain to name, through aliases and casts."""
    holder: Statement[ast.Node] = call
    value = call.node.callee
    seen: set[Statement[ast.Node]] = set()
    replaceable = False
    while True:
        value = without_casts(value)
        found: Statement[ast.Node] | None = None
        if isinstance(value, ast.GlobalRef):
            if header := module.find(holder[value], ast.FunctionHeader):
                return Callee(header, value is call.node.callee, replaceable)
            found = module.lookup(holder[value])
        elif isinstance(value, ast.LocalRef) and isinstance(holder, Instruction):
            found = holder.block.function.defining(holder, value, ast.Cast)
        if found is None or found in seen:
            return None
        seen.add(found)
        holder, node = found, found.node
        if isinstance(node, ast.Alias) and node.keyword.text == "alias":
            value = node.target
            replaceable |= node.linkage in _REPLACEABLE
        elif isinstance(node, ast.Cast) and node.opcode in _POINTER_CASTS:
            value = node.operand
        else:
            return None


def without_casts(value: ast.Value) -> ast.Value:
    """A constant without the pointer casts and wrappers around it."""
    while True:
        if isinstance(value, ast.GlobalWrapper):
            return value.target
        operation = value.operation if isinstance(value, ast.ConstantExpression) else None
        if not isinstance(operation, ast.Cast) or operation.opcode not in _POINTER_CASTS:
            return value
        value = operation.operand


def calls_to(module: Module, header: Header) -> Iterator[Instruction[ast.Call]]:
    """The calls whose `callee_of` is this function, in order."""
    name = header[header.node.name]
    has_aliases = next(module.entities(ast.Alias), None) is not None
    names = _with_aliases(module, name) if has_aliases else [name]
    functions = {f.header: f for name in names for f in all_functions(module, mentioning=name)}
    order = {chunk: index for index, chunk in enumerate(module.chunks)} if names[1:] else {}
    for function in sorted(functions.values(), key=lambda f: order.get(f.header.chunk, 0)):
        for call in function.all(ast.Call):
            callee = callee_of(module, call)
            if callee and callee.header is header:
                yield call


def _with_aliases(module: Module, name: str) -> list[str]:
    aliases: dict[str, list[str]] = {}
    for alias in module.entities(ast.Alias):
        target = without_casts(alias.node.target)
        if isinstance(target, ast.GlobalRef):
            aliases.setdefault(alias[target], []).append(alias[alias.node.name])
    names = [name]
    for known in names:
        names += aliases.pop(known, [])
    return names
