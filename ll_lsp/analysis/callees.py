"""The calls of a function, and the aliases by which they can name it."""

from collections.abc import Iterator

from ll_lsp.model import Header, Instruction, Module, all_functions
from ll_lsp.model.pointer_casts import Through, passed_through, stripped
from ll_lsp.syntax import Statement, ast


def calls_to(module: Module, header: Header) -> Iterator[Instruction[ast.Call]]:
    """The calls whose `callee` is this function, in order."""
    name = header[header.node.name]
    has_aliases = next(module.entities(ast.Alias), None) is not None
    names = with_aliases(module, name) if has_aliases else [name]
    functions = {f.header: f for name in names for f in all_functions(module, mentioning=name)}
    order = {chunk: index for index, chunk in enumerate(module.chunks)} if names[1:] else {}
    for function in sorted(functions.values(), key=lambda f: order.get(f.header.chunk, 0)):
        for call in function.all(ast.Call):
            callee = call.callee
            if callee and callee.header is header:
                yield call


def behind_aliases(module: Module, entity: Statement[ast.Global]) -> Statement[ast.Global] | None:
    """The global that an alias stands for; None if it names anything but a whole global."""
    found: Statement[ast.Global] | None = entity
    seen = set()
    while found and (target := passed_through(found.node, Through.ALIASES)):
        seen.add(found)
        target = stripped(target, Through.WRAPPERS)
        name = found[target] if isinstance(target, ast.GlobalRef) else None
        found = module.find(name, ast.Global) if name else None
        if found in seen:
            return None
    return found


def with_aliases(module: Module, name: str) -> list[str]:
    """A global's name, then those of its aliases."""
    aliases: dict[str, list[str]] = {}
    for alias in module.entities(ast.Alias):
        target = stripped(alias.node.target, Through.WRAPPERS)
        if isinstance(target, ast.GlobalRef):
            aliases.setdefault(alias[target], []).append(alias[alias.node.name])
    names = [name]
    for known in names:
        names += aliases.pop(known, [])
    return names
