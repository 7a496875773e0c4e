"""A quick test of whether two accesses can touch the same bytes, which reads no other function.

"No" is a proof; "yes" only means "perhaps", and `effects/aliases.py` can then look further.
"""

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import Access, footprint
from ll_lsp.analysis.pointers import (
    Base,
    address_of,
    derivation,
    is_constant,
    name_of,
    node_of,
    objects_of,
)
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import Argument, Instruction, Module, Use, as_call, per_function
from ll_lsp.model.program import program_of
from ll_lsp.syntax import ast


def may_clobber(writer: Instruction, reader: Instruction) -> bool:
    """Whether `writer` may write something that `reader` reads."""
    theirs, ours = footprint(writer), footprint(reader)
    if not theirs.mode & WRITE:
        return False
    writes = [access for access in theirs.accesses if access.mode & WRITE]
    writes_shared = (theirs.beyond.other | theirs.beyond.errno) & WRITE
    if theirs.beyond.inaccessible & WRITE and ours.beyond.inaccessible & READ:
        return True
    if (ours.beyond.other | ours.beyond.errno) & READ and (
        writes_shared or any(_is_shared(writer, access) for access in writes)
    ):
        return True
    restores_stack = writer.callee_name.startswith("@llvm.stackrestore")
    for read in ours.accesses:
        objects = _objects(reader, read)
        if not read.mode & READ or all(map(is_constant, objects)):
            continue
        if writes_shared and _is_shared(reader, read):
            return True
        if restores_stack and any(map(_is_dynamic_alloca, objects)):
            return True
        if any(may_overlap(reader, read, writer, write) for write in writes):
            return True
    return False


def _is_dynamic_alloca(base: Base) -> bool:
    if not isinstance(base, Instruction) or not isinstance(base.node, ast.Alloca):
        return False
    return base.block.index > 0 or not isinstance(base.node.count, ast.Integer | None)


def may_overlap(first: Instruction, ours: Access, second: Instruction, theirs: Access) -> bool:
    """Whether two accesses may overlap, if both pointers were computed since their base was."""
    one, other = address_of(first, ours.pointer), address_of(second, theirs.pointer)
    if one.base is other.base and one.base is not None:
        if one.offset is None or other.offset is None or ours.size is None or theirs.size is None:
            return True
        return one.offset < other.offset + theirs.size and other.offset < one.offset + ours.size
    bases = objects_of(one.base), objects_of(other.base)
    if any(not _distinct(a, b) for a in bases[0] for b in bases[1]):
        return True
    named = [name_of(b) for b in (*bases[0], *bases[1]) if isinstance(node_of(b), ast.Global)]
    return any(is_linked_alias(first.module, name or "") for name in named)


def is_linked_alias(module: Module, name: str) -> bool:
    """Whether a linked module makes this global another name for some other one."""
    found = program_of(module).definition(module, name)
    return found is not None and isinstance(found.entity.node, ast.Alias)


def _objects(holder: Instruction, access: Access) -> list[Base]:
    return objects_of(address_of(holder, access.pointer).base)


def _is_shared(holder: Instruction, access: Access) -> bool:
    """Whether code that is not handed the pointer may reach the same memory."""
    return not all(is_private(base) for base in _objects(holder, access))


def _distinct(one: Base, other: Base) -> bool:
    if one is other or one is None or other is None:
        return False
    for ours, theirs in ((one, other), (other, one)):
        if is_local_object(ours) and (
            isinstance(theirs, Argument)
            or isinstance(node_of(theirs), ast.Global)
            or is_local_object(theirs)
            or is_private(ours)
        ):
            return True
    return isinstance(node_of(one), ast.Global) and isinstance(node_of(other), ast.Global)


def is_local_object(base: Base) -> bool:
    """Whether no pointer from outside the function can be used for the same memory."""
    if isinstance(base, Argument):
        return "noalias" in base.attributes or "byval" in base.attributes
    if isinstance(base, Instruction) and isinstance(base.node, ast.Call):
        return "noalias" in contracts.of_call(base).result
    return isinstance(node_of(base), ast.Alloca)


def is_private(base: Base) -> bool:
    """Whether it is an object of this function's own whose address never gets out."""
    return isinstance(base, Argument | Instruction) and _is_private(base)


@per_function
def _is_private(base: Argument | Instruction) -> bool:
    if not is_local_object(base):
        return False
    seen, pending = {base.name}, [base]
    while pending:
        pointer = pending.pop()
        if pointer.name in base.function.names_in_broken:
            return False
        for use in pointer.uses:
            user, step = use.user, derivation(use.user)
            if (step and step[0] is use.value) or isinstance(user.node, ast.Phi | ast.Select):
                if user.name not in seen:
                    seen.add(user.name)
                    pending.append(user)
            elif _captures(use):
                return False
    return True


def _captures(use: Use) -> bool:
    node = use.user.node
    if is_debug_statement(use.user) or isinstance(node, ast.Load | ast.Compare | ast.Ret):
        return False
    if isinstance(node, ast.Store | ast.AtomicRmw | ast.CmpXchg):
        return use.value is not node.pointer
    if call := as_call(use.user):
        contract = contracts.of_call(call)
        for index, argument in enumerate(call.node.arguments):
            if argument.value is use.value:
                return contract.parameter(index).isdisjoint(("nocapture", "byval"))
    return True


def is_debug_statement(statement: Instruction) -> bool:
    """Whether it only describes values to a debugger, as a record or an intrinsic's call."""
    return type(statement.node) is ast.DebugRecord or statement.callee_name.startswith("@llvm.dbg.")
