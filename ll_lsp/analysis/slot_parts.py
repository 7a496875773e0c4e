"""Which bytes of an alloca a load or a store accesses, where their forms alone tell.

Most accesses name an alloca, or one `getelementptr` or cast of it. That is worked out once for
each combination of forms, which spares the checks from following the address of each.
"""

from typing import Any, NamedTuple

from ll_lsp.analysis.accesses import plain_access
from ll_lsp.analysis.alignment import common_alignment
from ll_lsp.analysis.pointers import step_of
from ll_lsp.analysis.values import traceable_accesses
from ll_lsp.model import Function, Instruction, Module, derived, per_function
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast


class Part(NamedTuple):
    start: int
    is_whole: bool


@per_function
def sound_parts(function: Function) -> dict[Instruction, Part]:
    """The accesses that are evidently inside their alloca, and no more aligned than it."""
    module, locals_, found = function.module, function.locals, {}
    for access, root in traceable_accesses(function):
        if type(root) is not Instruction or type(root.node) is not ast.Alloca:
            continue
        node: Any = access.node  # As there is a root, each pointer on the way is a local's name.
        pointer: Any = locals_[access.slots[node.pointer.slot]]
        step: Any = None
        if pointer is not root:
            step = pointer.node
            operand: Any = step.pointer if type(step) is ast.GetElementPtr else step.operand
            if pointer.slots[operand.slot] != root.name:
                continue
        if part := _part(module, node, step, root.node):
            found[access] = part
    return found


@derived
def _part(
    module: Module, node: ast.Load | ast.Store, step: ast.Instruction | None, slot: ast.Alloca
) -> Part | None:
    access, whole = plain_access(module, node), size_of(module, slot.allocated.type)
    start = (step_of(module, step) or (None, None))[1] if step else 0
    if start is None or not access.size or not whole or whole.scalable:
        return None
    if slot.count or not slot.align or not 0 <= start <= whole.allocated - access.size:
        return None
    is_aligned = (access.alignment or 1) <= common_alignment(slot.align.literal.value, start)
    return Part(start, access.size >= whole.stored and not start) if is_aligned else None
