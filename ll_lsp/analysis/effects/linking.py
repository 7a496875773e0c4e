"""A summary from a linked module, in the names of the module that calls it."""

from ll_lsp.analysis.effects.summary import Summary, shared
from ll_lsp.model import Callee, Module
from ll_lsp.model.program import is_shared, program_of
from ll_lsp.syntax import ast


def definition(module: Module, name: str) -> tuple[Module, str]:
    """Where a function's body is, if a linked module has it with the same type."""
    header = module.find(name, ast.FunctionHeader)
    found = header and program_of(module).defining(Callee(module, header))
    if header and found and not found.replaceable:
        is_typed_alike = found.header.node.signature is header.node.signature
        return (found.module, found.name) if is_typed_alike else (module, name)
    return module, name


def imported(summary: Summary | None, source: Module, module: Module) -> Summary | None:
    """A variable that only its own file can name becomes `@name in FILE`."""
    if summary is None or source is module:
        return summary
    named = []
    for name, mode in summary.globals:
        here = module.lookup(name)
        if name.endswith(_suffix(module)):
            named.append((name.removesuffix(_suffix(module)), mode))
        elif source.lookup(name) and not is_shared(source, name):
            named.append((name + _suffix(source), mode))
        elif here is None or (isinstance(here.node, ast.Variable) and is_shared(module, name)):
            named.append((name, mode))
        else:
            summary = summary._replace(beyond=summary.beyond.join(shared(mode)))
    return summary.with_globals(named)


def _suffix(module: Module) -> str:
    file = program_of(module).file_with(module.chunks[0])
    return f" in {file.label if file else ''}"
