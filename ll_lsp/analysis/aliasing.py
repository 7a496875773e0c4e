"""Whether two accesses can touch the same bytes. "No" is a proof; "yes" only means "perhaps"."""

from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import Access, footprint
from ll_lsp.analysis.facts import Facts, per_function
from ll_lsp.analysis.pointers import Base, address_of, derivation, is_constant, node_of, objects_of
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import attributes
from ll_lsp.model.function import Argument, Instruction
from ll_lsp.model.operands import Use
from ll_lsp.syntax import ast

_Instruction = Instruction[ast.Node]


def may_clobber(facts: Facts, writer: _Instruction, reader: _Instruction) -> bool:
    """Whether `writer` may write something that `reader` reads."""
    theirs, ours = footprint(facts, writer), footprint(facts, reader)
    if not theirs.mode & WRITE:
        return False
    writes = [access for access in theirs.accesses if access.mode & WRITE]
    writes_shared = (theirs.beyond.other | theirs.beyond.errno) & WRITE
    if theirs.beyond.inaccessible & WRITE and ours.beyond.inaccessible & READ:
        return True
    if (ours.beyond.other | ours.beyond.errno) & READ and (
        writes_shared or any(_is_shared(facts, writer, access) for access in writes)
    ):
        return True
    for read in ours.accesses:
        objects = _objects(facts, reader, read)
        if not read.mode & READ or all(map(is_constant, objects)):
            continue
        if writes_shared and _is_shared(facts, reader, read):
            return True
        if _restores_stack(writer) and any(map(_is_dynamic_alloca, objects)):
            return True
        if any(may_overlap(facts, reader, read, writer, write) for write in writes):
            return True
    return False


def _restores_stack(instruction: _Instruction) -> bool:
    return instruction.callee_name.startswith("@llvm.stackrestore")


def _is_dynamic_alloca(base: Base) -> bool:
    if not isinstance(base, Instruction) or not isinstance(base.node, ast.Alloca):
        return False
    return base.block.index > 0 or not isinstance(base.node.count, ast.Integer | None)


def may_overlap(
    facts: Facts, first: _Instruction, ours: Access, second: _Instruction, theirs: Access
) -> bool:
    """Both pointers must have been computed since their common base last was."""
    one, other = address_of(facts, first, ours.pointer), address_of(facts, second, theirs.pointer)
    if one.base is other.base and one.base is not None:
        if one.offset is None or other.offset is None or ours.size is None or theirs.size is None:
            return True
        return one.offset < other.offset + theirs.size and other.offset < one.offset + ours.size
    return any(
        not _distinct(facts, a, b)
        for a in objects_of(facts, one.base)
        for b in objects_of(facts, other.base)
    )


def _objects(facts: Facts, holder: _Instruction, access: Access) -> list[Base]:
    return objects_of(facts, address_of(facts, holder, access.pointer).base)


def _is_shared(facts: Facts, holder: _Instruction, access: Access) -> bool:
    """Whether code that is not handed the pointer may reach the same memory."""
    return not all(is_private(facts, base) for base in _objects(facts, holder, access))


def _distinct(facts: Facts, one: Base, other: Base) -> bool:
    if one is other or one is None or other is None:
        return False
    for ours, theirs in ((one, other), (other, one)):
        if _is_local_object(facts, ours) and (
            isinstance(theirs, Argument)
            or isinstance(node_of(theirs), ast.Global)
            or _is_local_object(facts, theirs)
            or is_private(facts, ours)
        ):
            return True
    return isinstance(node_of(one), ast.Global) and isinstance(node_of(other), ast.Global)


def _is_local_object(facts: Facts, base: Base) -> bool:
    """Whether no pointer from outside the function can be used for the same memory."""
    if isinstance(base, Argument):
        own = base.node.attributes if base.node else ()
        return bool(attributes.find(own, "noalias") or attributes.find(own, "byval"))
    if isinstance(base, Instruction) and isinstance(base.node, ast.Call):
        return "noalias" in contracts.of_call(base).result
    return isinstance(node_of(base), ast.Alloca)


@per_function
def is_private(facts: Facts, base: Base) -> bool:
    """Whether it is an object of this function's own whose address never gets out."""
    if not isinstance(base, Argument | Instruction) or not _is_local_object(facts, base):
        return False
    seen, pending = {base.name}, [base.name]
    while pending:
        name = pending.pop() or ""
        if name in facts.function.names_in_broken:
            return False
        for use in facts.function.uses.get(name, ()):
            user = use.user
            step = derivation(facts.module, user)
            if (step and step[0] is use.value) or isinstance(user.node, ast.Phi | ast.Select):
                if user.name not in seen:
                    seen.add(user.name)
                    pending.append(user.name)
            elif _captures(facts, use):
                return False
    return True


def _captures(facts: Facts, use: Use) -> bool:
    node = use.user.node
    if is_debug_use(use) or isinstance(node, ast.Load | ast.Compare | ast.Ret):
        return False
    if isinstance(node, ast.Store | ast.AtomicRmw | ast.CmpXchg):
        return use.value is not node.pointer
    if isinstance(node, ast.Call):
        contract = contracts.of_call(cast("Instruction[ast.Call]", use.user))
        for index, argument in enumerate(node.arguments):
            if argument.value is use.value:
                return contract.parameter(index).isdisjoint(("nocapture", "byval"))
    return True


def is_debug_use(use: Use) -> bool:
    """Whether it only describes the value to a debugger, in a record or an intrinsic's call."""
    return is_debug_statement(use.user)


def is_debug_statement(statement: Instruction[ast.Node]) -> bool:
    node = statement.node
    if isinstance(node, ast.Call):
        return statement.callee_name.startswith("@llvm.dbg.")
    return isinstance(node, ast.DebugRecord)
