"""Variables that can only be accessed by name, as their address is never taken."""

from ll_lsp.analysis.accesses import definite_accesses, is_volatile
from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.pointers import derivation
from ll_lsp.model import Instruction, Module, derived
from ll_lsp.model.bodies import chunks_mentioning
from ll_lsp.model.mentions import statements_in
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.syntax import ast


def is_local(module: Module, name: str) -> bool:
    """The linker gives out the address of a section, as `__start_NAME`."""
    variable = module.find(name, ast.Variable)
    if variable is None or variable.node.linkage not in ("internal", "private"):
        return False
    return not variable.node.find("section") and not variable.node.has("externally_initialized")


@derived
def is_only_named(module: Module, name: str) -> bool:
    if not is_local(module, name):
        return False
    for chunk in chunks_mentioning(module, name):
        for statement, _ in statements_in(module, chunk):
            count = statement.slots.count(name)
            if not isinstance(statement, Instruction):
                if count > (statement is module.lookup(name)):
                    return False
            elif count and not _only_accesses(statement, name):
                return False
    return True


def _only_accesses(first: Instruction, variable: str) -> bool:
    """Whether an instruction, and all that use an address it computes, keep the address in."""
    pending, seen = [(first, variable)], {first}
    for user, name in pending:
        if is_debug_statement(user):
            continue
        if step := derivation(user):
            pointers = [step[0]]
            if user.name in user.function.names_in_broken:
                return False
            pending += [(each, user.name or "") for each in user.users if each not in seen]
            seen.update(each for each in user.users if derivation(each))
        else:
            pointers = [access.pointer for access in definite_accesses(user)]
        roots = [stripped(pointer, Through.ALL_OFFSETS) for pointer in pointers]
        harmless = [user[root] for root in roots if isinstance(root, ast.LocalRef | ast.GlobalRef)]
        if user.slots.count(name) > harmless.count(name) or is_volatile(user):
            return False
    return True
