"""The summary of one body, given those of its callees."""

from collections.abc import Callable
from functools import cache

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import Access, Footprint, footprint, is_volatile, memory_intrinsic
from ll_lsp.analysis.effects.points_to import ANY, points_to
from ll_lsp.analysis.effects.summary import ESCAPES, PROVENANCE, RETURNED, Summary, shared
from ll_lsp.analysis.pointers import Base, is_constant, name_of, node_of
from ll_lsp.analysis.reachability import cycles
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import BOTH, NOTHING, READ, WRITE, MemoryEffects
from ll_lsp.model import Argument, Function, Instruction, as_call
from ll_lsp.model.operands import is_null
from ll_lsp.syntax import ast

OfCall = Callable[[Instruction[ast.Call]], Summary]

_VOLATILE = MemoryEffects(0, BOTH, 0, 0)
_OWNED_BY_CALLEE = ("inalloca", "preallocated")


def summarise(function: Function, of_call: OfCall) -> Summary | None:
    of_call = cache(of_call)
    pointers = points_to(function, of_call)
    if pointers is None:
        return None
    accessed: dict[Base, int] = {}
    named: list[tuple[str, int]] = []
    beyond, unwinds, hangs = NOTHING, False, bool(cycles(function))
    for block in function.dominators.order:
        for instruction in block.instructions:
            found = footprint_of(instruction, of_call)
            for pointer, mode, _, alignment in found.accesses:
                # Null may be passed to a call. A load or a store has an alignment, and means it.
                for base in pointers.of(instruction, pointer) or (ANY if alignment else ()):
                    accessed[base] = accessed.get(base, 0) | mode
            named += found.globals
            if found.beyond.anywhere:
                beyond = beyond.join(found.beyond)
            if found.accesses and is_volatile(instruction):
                beyond, hangs = beyond.join(_VOLATILE), True
            call = as_call(instruction)
            hangs = hangs or bool(call and of_call(call).hangs)
            unwinds = unwinds or _unwinds(instruction, of_call)
    for base, mode in accessed.items():
        if isinstance(node_of(base), ast.Variable):
            named.append((name_of(base) or "", mode & ~READ if is_constant(base) else mode))
        elif not isinstance(base, Argument) and not isinstance(node_of(base), ast.Alloca):
            beyond = beyond.join(shared(mode))
    modes, captures = [], []
    for argument in function.arguments:
        mode, captured = accessed.get(argument, 0), pointers.captures.get(argument, 0)
        if isinstance(argument.type, types.VectorType):
            captured = ESCAPES
        if any(name in argument.attributes for name in _OWNED_BY_CALLEE):
            mode = BOTH
        # Once it has escaped, any unknown pointer may be a copy of it.
        modes.append(mode | beyond.other if captured & PROVENANCE else mode)
        is_returned = argument in pointers.returned or captured & PROVENANCE
        captures.append(captured | RETURNED if is_returned else captured)
    returns_other = any(
        not isinstance(base, Argument) or "byval" in base.attributes for base in pointers.returned
    )
    summary = Summary(tuple(modes), tuple(captures), (), beyond, unwinds, hangs, returns_other)
    summary = summary.with_globals(named)
    if "mustprogress" in contracts.of_function(function).properties and not summary.mode & WRITE:
        return summary._replace(hangs=False)
    return summary


def footprint_of(instruction: Instruction, of_call: OfCall) -> Footprint:
    """Like `footprint`, with what is known of a callee's body."""
    call = as_call(instruction)
    if call is None or memory_intrinsic(call.callee_name):
        return footprint(instruction)
    effects = of_call(call)
    pairs = zip(call.node.arguments, effects.modes, strict=True)
    accesses = tuple([Access(argument.value, mode) for argument, mode in pairs if mode])
    return Footprint(accesses, effects.beyond, effects.globals)


def _unwinds(instruction: Instruction, of_call: OfCall) -> bool:
    """Whether an exception, or the search for its handler, may leave the function here."""
    node = instruction.node
    if call := as_call(instruction):
        return of_call(call).unwinds and not _catches_all(call)
    if isinstance(node, ast.CatchSwitch):
        return node.unwind is None
    return isinstance(node, ast.Resume) or (
        isinstance(node, ast.FuncletRet) and not node.destinations
    )


def _catches_all(call: Instruction[ast.Call]) -> bool:
    is_invoke = call.opcode == "invoke"
    block = call.function.block(call, call.node.destinations[1]) if is_invoke else None
    pad = block.first_non_phi if block else None
    if pad is None or not isinstance(pad.node, ast.LandingPad):
        return False
    return any(each.keyword.text == "catch" and is_null(each.value) for each in pad.node.clauses)
