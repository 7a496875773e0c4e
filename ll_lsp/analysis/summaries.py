"""What a body does that its callers can observe, to set beside what it promises."""

from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import all_definite_accesses
from ll_lsp.analysis.immutable import is_constant_on_gpu, is_invariant_load
from ll_lsp.analysis.pointers import Base, address_of, is_constant, name_of, node_of
from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.analysis.reloads import stores_by_address
from ll_lsp.analysis.values import origin_of
from ll_lsp.llvm import types
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import Argument, Function, Instruction, Module, derived, per_function
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import ast

MAX_DEPTH = 3
"""How many calls deep a summary looks."""

_THROWERS = frozenset({"@__cxa_throw", "@__cxa_rethrow", "@_Unwind_Resume", "@_CxxThrowException"})


class EffectKind(Enum):
    READS = "reads"
    WRITES = "writes"
    CAPTURES = "captures"
    UNWINDS = "unwinds"
    RETURNS = "returns"


MODES = {EffectKind.READS: READ, EffectKind.WRITES: WRITE}


class Effect(NamedTuple):
    """What the text shows a function to do, as opposed to what unknown code might do."""

    kind: EffectKind
    target: int | str | None = None
    """A parameter's position, or a global's name."""
    certain: bool = True
    """In a summary, whether every call does it; for an instruction, whether every run does."""


class EffectAt(NamedTuple):
    """An effect, and the instruction that has it."""

    instruction: Instruction
    effect: Effect


@derived
def summary(module: Module, name: str, depth: int) -> tuple[Effect, ...]:
    """A function's effects; none if it has no body, or the linker may replace it."""
    function = function_named(module, name)
    if function is None or function.node is None or function.node.linkage in REPLACEABLE:
        return ()
    own = [*accesses(function), *captures(function), *exits(function)]
    for call in function.all(ast.Call) if depth else ():
        own += through_call(call, depth - 1)
    certain: dict[tuple[EffectKind, int | str | None], bool] = {}
    for instruction, effect in own:
        runs = how_often(instruction)
        # A returned pointer is the caller's to keep or drop.
        is_handed_back = effect.kind is EffectKind.CAPTURES and type(instruction.node) is ast.Ret
        if runs is not Runs.NEVER and not is_handed_back:
            key = effect.kind, effect.target
            certain[key] = certain.get(key, False) or (effect.certain and runs is Runs.ALWAYS)
    return tuple(Effect(*key, sure) for key, sure in certain.items())


@per_function
def accesses(function: Function) -> list[EffectAt]:
    """The function's own reads and writes of globals and of its arguments' memory."""
    found = []
    for instruction, access in all_definite_accesses(function):
        base = origin_of(instruction, access.pointer).base
        target = _target(base)
        if target is None or is_invariant_load(instruction):
            continue
        if access.mode == READ and is_constant_on_gpu(function.module, base):
            continue
        certain = access.size is not None
        for kind, mode in MODES.items():
            if access.mode & mode:
                found.append(EffectAt(instruction, Effect(kind, target, certain)))
    return found


def _target(base: Base) -> int | str | None:
    """An effect's target; None for the function's own memory and for a constant."""
    if type(base) is Argument:
        return None if "byval" in base.attributes else base.index
    if isinstance(node_of(base), ast.Variable) and not is_constant(base):
        return name_of(base)
    return None


def captures(function: Function) -> Iterator[EffectAt]:
    """Where a pointer parameter is returned, or left in memory that outlives the call."""
    for store in function.all(ast.Store):
        node = store.node
        if not isinstance(node.value.type, types.PointerType):
            continue
        kept = origin_of(store, node.value).base
        if not isinstance(kept, Argument):
            continue
        place = origin_of(store, node.pointer).base
        rivals = stores_by_address(function)[address_of(store, node.pointer)]
        if place is not kept and _target(place) is not None:
            yield EffectAt(store, Effect(EffectKind.CAPTURES, kept.index, certain=len(rivals) == 1))
    for ret in function.all(ast.Ret):
        value = ret.node.value
        if value and isinstance(value.type, types.PointerType):
            kept = origin_of(ret, value).base
            if isinstance(kept, Argument):
                yield EffectAt(ret, Effect(EffectKind.CAPTURES, kept.index))


def exits(function: Function) -> Iterator[EffectAt]:
    for ret in function.all(ast.Ret):
        yield EffectAt(ret, Effect(EffectKind.RETURNS))
    yield from unwinding(function)


def unwinding(function: Function) -> Iterator[EffectAt]:
    """The instructions that send an exception to the caller."""
    for resume in function.all(ast.Resume):
        yield EffectAt(resume, Effect(EffectKind.UNWINDS))
    for ret in function.all(ast.FuncletRet):
        if not ret.node.destinations:
            yield EffectAt(ret, Effect(EffectKind.UNWINDS))
    for call in function.all(ast.Call):
        if call.callee_name in _THROWERS and not call.node.destinations:
            yield EffectAt(call, Effect(EffectKind.UNWINDS))


def through_call(call: Instruction[ast.Call], depth: int) -> Iterator[EffectAt]:
    """The callee's effects, in the caller's terms."""
    callee = call.callee
    if callee is None or callee.replaceable or callee.header.node.is_declaration:
        return
    arguments = call.node.arguments
    contract = contracts.of_call(call)
    for effect in summary(call.module, callee.name, depth):
        is_caught = effect.kind is EffectKind.UNWINDS and call.node.destinations
        if effect.kind is EffectKind.RETURNS or is_caught:
            continue
        if not isinstance(effect.target, int):
            yield EffectAt(call, effect)
        elif effect.target < len(arguments) and "byval" not in contract.parameter(effect.target):
            base = origin_of(call, arguments[effect.target].value).base
            if effect.kind is EffectKind.READS and is_constant_on_gpu(call.module, base):
                continue
            target = _target(base)
            if isinstance(target, int) or (target and effect.kind is not EffectKind.CAPTURES):
                yield EffectAt(call, effect._replace(target=target))
