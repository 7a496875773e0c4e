"""Which bytes a function accesses through its pointer parameters."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from ll_lsp.analysis.accesses import all_definite_accesses
from ll_lsp.analysis.offsets import Offset, Term, offset_of
from ll_lsp.analysis.reachability import Runs, cycles, how_often
from ll_lsp.analysis.reloads import slot_of
from ll_lsp.llvm import types
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.model import Argument, Function, Instruction, Module, derived
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import ast

_MAX_ACCESSES = 300


class ParameterAccess(NamedTuple):
    parameter: int
    mode: int
    start: int
    size: int | None
    movement: frozenset[Hashable]
    """What is added to `start` at run time. Two accesses with the same one move together."""

    def meets(self, other: "ParameterAccess", distance: int) -> bool:
        """Whether they share bytes, if the other's parameter points that much further on."""
        ours, theirs = self.start, other.start + distance
        if self.movement != other.movement:
            return False
        return ours < theirs + (other.size or 1) and theirs < ours + (self.size or 1)


@derived
def parameter_accesses(module: Module, name: str, depth: int) -> tuple[ParameterAccess, ...]:
    """Those that every call makes, or that a loop does; none if the body is not known."""
    function = function_named(module, name)
    if function is None or function.node is None or function.node.linkage in REPLACEABLE:
        return ()
    if not function.edges_known or _compares_parameters(function):
        return ()
    return tuple(dict.fromkeys(_accesses(function, depth)))[:_MAX_ACCESSES]


def _accesses(function: Function, depth: int) -> Iterator[ParameterAccess]:
    for instruction, access in all_definite_accesses(function):
        if _is_usual(instruction):
            own = ParameterAccess(0, access.mode, 0, access.size, frozenset())
            yield from _shifted(own, offset_of(instruction, access.pointer))
    for call in function.all(ast.Call) if depth else ():
        callee, arguments = call.callee, call.node.arguments
        if callee and not callee.replaceable and _is_usual(call):
            for theirs in parameter_accesses(function.module, callee.name, depth - 1):
                if theirs.parameter < len(arguments):
                    yield from _shifted(theirs, offset_of(call, arguments[theirs.parameter].value))


def _is_usual(instruction: Instruction) -> bool:
    runs = how_often(instruction)
    is_in_loop = instruction.block in cycles(instruction.function)
    return runs is Runs.ALWAYS or (runs is Runs.SOMETIMES and is_in_loop)


def _shifted(access: ParameterAccess, offset: Offset) -> Iterator[ParameterAccess]:
    base = offset.base
    if isinstance(base, Argument) and "byval" not in base.attributes:
        movement = {*access.movement, *map(_identity, offset.terms)}
        if not offset.is_complete:
            movement.add(base.function.name)
        start = access.start + offset.constant
        yield access._replace(parameter=base.index, start=start, movement=frozenset(movement))


def _identity(term: Term) -> Hashable:
    """Unoptimised code loads an index afresh for each use, so its slot stands for it."""
    user, value = term.operand
    load = user.function.defining(user, value, ast.Load)
    if load and slot_of(user.function.definition(load, load.node.pointer)):
        user, value = load, load.node.pointer
    return user.function.name, user.text(value), term.stride


def _compares_parameters(function: Function) -> bool:
    """Whether it may be testing for an overlap."""
    for compare in function.all(ast.Compare):
        if isinstance(compare.node.left.type, types.PointerType):
            bases = {offset_of(*operand).base for operand in compare.operands}
            if len(bases) == 2 and all(isinstance(base, Argument) for base in bases):
                return True
    return False
