"""Who wrote the IR: compilers leave things that would be faults in a person's code."""

from ll_lsp.model import Function, Module, derived, per_function
from ll_lsp.syntax import ast

_COMPILERS_ATTRIBUTES = ('"target-cpu"', '"target-features"', '"stack-protector-buffer-size"')


@per_function
def is_compiled(function: Function) -> bool:
    """Whether the function shows that a front end or an optimiser wrote it."""
    header = function.node
    if function.module.lookup("!llvm.ident") or (header and header.has("local_unnamed_addr")):
        return True
    return not function.function_attributes.names.isdisjoint(_COMPILERS_ATTRIBUTES)


@derived
def is_from_rustc(module: Module) -> bool:
    for ident in module.find_all("!llvm.ident", ast.NamedMetadata):
        producers = filter(None, map(module.lookup, ident.slots))
        if any("rustc version" in producer.text() for producer in producers):
            return True
    return False
