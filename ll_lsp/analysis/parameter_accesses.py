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
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_MAX_ACCESSES = 300


class ParameterAccess(NamedTuple):
    parameter: int
    mode: int
    start: int
    size: int | None
    movement: frozenset[Hashable]
    """What is added to `start` at run time. Two accesses with the same one move together."""
    sweeps: bool = False
    """Whether a loop makes it at one element after another."""
    guard: int | None = None
    """The index of its block, if that runs on only some paths and is in no loop."""

    def meets(self, other: "ParameterAccess", distance: int) -> bool:
        """Whether they share bytes in one call, with their parameters that far apart."""
        ours, theirs = self.start, other.start + distance
        if self.movement != other.movement or len({self.guard, other.guard} - {None}) > 1:
            return False
        if self.sweeps and other.sweeps and abs(ours - theirs) == self.size:
            return True  # A greater distance may be more than the loop ever covers.
        return ours < theirs + (other.size or 1) and theirs < ours + (self.size or 1)


@derived
def parameter_accesses(module: Module, name: str, depth: int) -> tuple[ParameterAccess, ...]:
    """None if the body is not known, or if it may test its parameters for an overlap."""
    function = function_named(module, name)
    if function is None or function.node is None or function.node.linkage in REPLACEABLE:
        return ()
    if not function.edges_known or _compares_parameters(function):
        return ()
    return tuple(dict.fromkeys(_accesses(function, depth)))[:_MAX_ACCESSES]


def _accesses(function: Function, depth: int) -> Iterator[ParameterAccess]:
    for instruction, access in all_definite_accesses(function):
        if how_often(instruction) is not Runs.NEVER:
            offset = offset_of(instruction, access.pointer)
            steps = [(term.stride, _counts_by_one(term)) for term in offset.terms]
            sweeps = steps == [(access.size, True)]
            own = ParameterAccess(0, access.mode, 0, access.size, frozenset(), sweeps)
            yield from _shifted(own._replace(guard=_guard(instruction)), offset)
    for call in function.all(ast.Call) if depth else ():
        callee, arguments = call.callee, call.node.arguments
        if callee and not callee.replaceable and how_often(call) is not Runs.NEVER:
            for theirs in parameter_accesses(function.module, callee.name, depth - 1):
                if theirs.parameter < len(arguments) and theirs.guard is None:
                    offset = offset_of(call, arguments[theirs.parameter].value)
                    yield from _shifted(theirs._replace(guard=_guard(call)), offset)


def _guard(instruction: Instruction) -> int | None:
    block = instruction.block
    is_usual = how_often(instruction) is Runs.ALWAYS or block in cycles(block.function)
    return None if is_usual else block.index


def _counts_by_one(term: Term) -> bool:
    phi = term.operand.definition
    if not isinstance(phi, Instruction) or not isinstance(phi.node, ast.Phi):
        return False
    return any(
        user.opcode == "add" and phi in user.users and constant_index(user.node.right) in (1, -1)
        for user in phi.users
        if isinstance(user.node, ast.Binary)
    )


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
