"""One object that is passed for a `noalias` parameter and for another."""

from itertools import combinations, product

from ll_lsp.analysis import contracts
from ll_lsp.analysis.named_calls import Call
from ll_lsp.analysis.offsets import Offset, offset_of
from ll_lsp.analysis.parameter_accesses import parameter_accesses
from ll_lsp.analysis.pointers import name_of, root_of
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reloads import alloca_named
from ll_lsp.analysis.summaries import MAX_DEPTH
from ll_lsp.checking import Findings, instruction_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Instruction
from ll_lsp.model.calls import pointer_arguments
from ll_lsp.rules.lint.broken_promise import BROKEN_PROMISE
from ll_lsp.syntax import ast

_FAULT = "this points into the same object as another argument, and one of the two is `noalias`"


@instruction_check(BROKEN_PROMISE, on=ast.Call, when=lambda call: len(pointer_arguments(call)) > 1)
def aliased_arguments(call: Call) -> Findings:
    pointers = pointer_arguments(call.node)
    if call.callee_name.startswith("@llvm.mem"):
        return
    if len({_likely_object(call, value) for _, value in pointers}) == len(pointers):
        return
    contract = contracts.of_call(call)
    if not any("noalias" in names for names in contract.parameters):
        return
    offsets = {index: offset_of(call, value) for index, value in pointers}
    suspects = []
    for (one, _), (other, value) in combinations(pointers, 2):
        names = contract.parameter(one) | contract.parameter(other)
        distance = _distance(offsets[one], offsets[other])
        if "noalias" not in names or "byval" in names or distance is None:
            continue
        # Compilers pass two fields of one struct all the time, and reading the callee is slow.
        if distance and is_compiled(call.function):
            continue
        if _conflict(call, one, other, distance):
            message = f"{_FAULT}, but the callee writes through one what it accesses through the "
            message += "other: that is undefined behaviour, so the optimiser may reorder the two"
            yield when_run(BROKEN_PROMISE, call, value, message)
            return
        modes = contract.through(one), contract.through(other)
        if distance == 0 and all(modes) and max(modes) >= WRITE:
            suspects.append(value)
    for value in suspects[:1]:
        message = f"{_FAULT}: it is undefined for the callee to write through one and use the other"
        yield when_run(BROKEN_PROMISE, call, value, message, hint=True)


def _likely_object(call: Call, value: ast.Value) -> object:
    """A quick look, which takes all that is loaded from one stack slot for one object."""
    root = root_of(call, value)
    if type(root) is Instruction and type(root.node) is ast.Load:
        slot = alloca_named(call.function.definition(root, root.node.pointer))
        return (slot,) if slot else root
    return root


def _distance(one: Offset, other: Offset) -> int | None:
    if one.base is not other.base or not name_of(one.base):
        return None
    terms = [[(t.operand.definition, t.stride) for t in each.terms] for each in (one, other)]
    is_known = one.is_complete and other.is_complete and terms[0] == terms[1]
    return other.constant - one.constant if is_known else None


def _conflict(call: Call, one: int, other: int, distance: int) -> bool:
    callee = call.callee
    if callee is None or callee.replaceable:
        return False
    accesses = parameter_accesses(call.module, callee.name, MAX_DEPTH)
    # A constant argument may rule out a branch, and a compiler's user may know that one is dead.
    has_constant = any(isinstance(a.value, ast.Integer | ast.Keyword) for a in call.node.arguments)
    if has_constant or is_compiled(call.function):
        accesses = tuple([each for each in accesses if each.guard is None])
    if any(isinstance(a.value, ast.Integer) and a.value.value == 0 for a in call.node.arguments):
        # It may be a length or a loop's count.
        accesses = tuple([each for each in accesses if each.size and not each.movement])
    sides = ([each for each in accesses if each.parameter == index] for index in (one, other))
    return any(
        (ours.mode | theirs.mode) & WRITE and ours.meets(theirs, distance)
        for ours, theirs in product(*sides)
    )
