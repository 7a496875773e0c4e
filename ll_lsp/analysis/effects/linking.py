"""A summary from a linked module, in the names of the module that calls it."""

from ll_lsp.analysis.aliasing import is_linked_alias
from ll_lsp.analysis.effects.summary import Summary, shared
from ll_lsp.llvm.memory_effects import MemoryEffects
from ll_lsp.model import Callee, Module, derived
from ll_lsp.model.metadata.nodes import Metadata, Unresolved
from ll_lsp.model.program import is_shared, program_of
from ll_lsp.syntax import ast


def definition(module: Module, name: str) -> tuple[Module, str]:
    """Where a function's body is, if a linked module has it with the same type."""
    header = module.find(name, ast.FunctionHeader)
    found = header and program_of(module).defining(Callee(module, header, direct=True))
    if header and found and not found.replaceable and not is_interposable_alias(found):
        is_typed_alike = found.header.node.signature is header.node.signature
        return (found.module, found.name) if is_typed_alike else (module, name)
    return module, name


def is_interposable_alias(callee: Callee) -> bool:
    """Whether the call names an alias that the loader may bind elsewhere, whatever its target."""
    return not callee.direct and has_semantic_interposition(callee.module)


@derived
def has_semantic_interposition(module: Module) -> bool:
    try:
        return any(
            flag[1].string == "SemanticInterposition" and flag[2].integer != 0
            for flags in module.find_all("!llvm.module.flags", ast.NamedMetadata)
            for operand in flags.node.operands
            if len(flag := Metadata(module, flags, operand).operands) == 3
        )
    except Unresolved:
        return True


def imported(summary: Summary | None, source: Module, module: Module) -> Summary | None:
    """A variable that only its own file can name becomes `@name in FILE`.

    To the caller's module, such a variable and what it points to may be inaccessible memory.
    """
    if summary is None or source is module:
        return summary
    named, hidden = [], summary.beyond.other
    for name, mode in summary.globals:
        here = module.lookup(name)
        if name.endswith(_suffix(module)):
            named.append((name.removesuffix(_suffix(module)), mode))
        elif source.lookup(name) and not is_shared(source, name):
            named.append((name + _suffix(source), mode))
            hidden |= mode
        elif is_linked_alias(source, name):
            summary = summary._replace(beyond=summary.beyond.join(shared(mode)))
        elif here is None or (isinstance(here.node, ast.Variable) and is_shared(module, name)):
            named.append((name, mode))
        else:
            summary = summary._replace(beyond=summary.beyond.join(shared(mode)))
    beyond = summary.beyond.join(MemoryEffects(0, hidden, 0, 0))
    return summary._replace(beyond=beyond).with_globals(named)


def _suffix(module: Module) -> str:
    file = program_of(module).file_with(module.chunks[0])
    return f" in {file.label if file else ''}"
