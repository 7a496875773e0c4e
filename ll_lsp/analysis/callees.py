"""The calls of a function."""

from collections.abc import Iterator

from ll_lsp.model.bodies import all_functions
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.operands import Header
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.syntax import ast


def calls_to(module: Module, header: Header) -> Iterator[Instruction[ast.Call]]:
    """The calls whose `callee` is this function, in order."""
    name = header[header.node.name]
    has_aliases = next(module.entities(ast.Alias), None) is not None
    names = _with_aliases(module, name) if has_aliases else [name]
    functions = {f.header: f for name in names for f in all_functions(module, mentioning=name)}
    order = {chunk: index for index, chunk in enumerate(module.chunks)} if names[1:] else {}
    for function in sorted(functions.values(), key=lambda f: order.get(f.header.chunk, 0)):
        for call in function.all(ast.Call):
            callee = call.callee
            if callee and callee.header is header:
                yield call


def _with_aliases(module: Module, name: str) -> list[str]:
    aliases: dict[str, list[str]] = {}
    for alias in module.entities(ast.Alias):
        target = stripped(alias.node.target, Through.WRAPPERS)
        if isinstance(target, ast.GlobalRef):
            aliases.setdefault(alias[target], []).append(alias[alias.node.name])
    names = [name]
    for known in names:
        names += aliases.pop(known, [])
    return names
