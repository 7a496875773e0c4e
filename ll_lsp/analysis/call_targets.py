"""The functions that a call evidently may reach: through selects, phis and constant tables too."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.analysis.gep_steps import VariableStep, steps_of
from ll_lsp.model import Header, Instruction, Module, as_kind, derived
from ll_lsp.model.bodies import chunks_mentioning_any, functions_in
from ll_lsp.model.pointer_casts import Through, passed_through, stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import Chunk, Statement, ast

_Operand = tuple[Statement, ast.Value]
_SAME_POINTER = Through.ALIASES | Through.FREEZE


class Targets(NamedTuple):
    headers: list[Header]
    complete: bool
    """False if the pointer may also come from somewhere that is not evident."""


def targets_of(call: Instruction[ast.Call]) -> Targets:
    module = call.module
    headers: dict[Header, None] = {}
    complete = True
    pending: deque[_Operand] = deque([(call, call.node.callee)])
    seen = set(pending)
    while pending:
        holder, value = pending.popleft()
        value = stripped(value, Through.WRAPPERS)
        named = module.lookup(holder[value]) if isinstance(value, ast.GlobalRef) else None
        if header := as_kind(named, ast.FunctionHeader):
            headers[header] = None
        elif (sources := _sources(module, holder, value)) is not None:
            fresh = [source for source in sources if source not in seen]
            seen.update(fresh)
            pending += fresh
        elif not isinstance(value, ast.Keyword):  # Nothing can call `null`.
            complete = False
    return Targets(list(headers), complete)


def _definition(
    module: Module, holder: Statement, value: ast.Value
) -> tuple[Statement, ast.Node] | None:
    """The instruction, constant expression or global that a value stands for."""
    if isinstance(value, ast.ConstantExpression):
        return holder, value.operation
    found: Statement | None = None
    if isinstance(value, ast.GlobalRef):
        found = module.lookup(holder[value])
    elif isinstance(holder, Instruction):
        found = holder.function.defining(holder, value, ast.Instruction)
    return (found, found.node) if found else None


def _sources(module: Module, holder: Statement, value: ast.Value) -> list[_Operand] | None:
    """The values that this one is always one of."""
    holder, node = _definition(module, holder, value) or (holder, value)
    if same := passed_through(node, _SAME_POINTER):
        return [(holder, same)]
    match node:
        case ast.Select():
            return [(holder, node.if_true), (holder, node.if_false)]
        case ast.Phi():
            return [(holder, entry.value) for entry in node.entries]
        case ast.Load():
            return _loaded(module, holder, node.pointer)
    return None


def _loaded(module: Module, holder: Statement, pointer: ast.Value) -> list[_Operand] | None:
    """The entries of a constant table that a load from `pointer` can read."""
    offset = 0
    variable: list[VariableStep] = []
    seen = set()
    while (found := _definition(module, holder, pointer)) and found not in seen:
        seen.add(found)
        holder, node = found
        if same := passed_through(node, _SAME_POINTER):
            pointer = same
        elif isinstance(node, ast.GetElementPtr) and (steps := steps_of(module, node)):
            offset += steps.constant
            variable += steps.variable
            pointer = node.pointer
        elif isinstance(node, ast.Variable) and node.keyword.text == "constant":
            entries = entries_of(module, node.initializer) if node.initializer else ()
            readable = [entry for at, entry in entries if _can_add_up_to(variable, at - offset)]
            return [(holder, entry) for entry in readable] or None
        else:
            break
    return None


def _can_add_up_to(steps: list[VariableStep], distance: int) -> bool:
    stride = math.gcd(*(step.stride for step in steps))
    if not stride:
        return distance == 0
    reach = sum(step.stride * (step.length - 1) for step in steps if step.length)
    bounded = all(step.length for step in steps)
    return distance % stride == 0 and (not bounded or 0 <= distance <= reach)


def entries_of(module: Module, initializer: ast.Value) -> Iterator[tuple[int, ast.Value]]:
    """The scalars of a constant that could be addresses, with their offsets."""
    pending = [(0, initializer)]
    while pending:
        offset, value = pending.pop()
        if not isinstance(value, ast.Aggregate):
            if constant_index(value) is None:
                yield offset, value
        elif value.elements and value.type and (size := size_of(module, value.type)):
            stride = size.stored // len(value.elements)
            offsets = size.offsets or [stride * index for index in range(len(value.elements))]
            placed = zip(offsets, value.elements, strict=False)
            pending += reversed([(offset + at, element) for at, element in placed])


def chunks_that_may_call(module: Module, name: str) -> list[Chunk]:
    """The chunks with a body that names a function, or an alias or constant that holds it."""
    holders = _holders(module)
    names = [name]
    for known in names:
        names += [holder for holder in holders.get(known, ()) if holder not in names]
    return [c for c in chunks_mentioning_any(module, names) if module.section(c).has_bodies]


@derived
def _holders(module: Module) -> dict[str, dict[str, None]]:
    """For each global, the aliases and constants that mention it."""
    holders: dict[str, dict[str, None]] = {}
    for entity in module.entities(ast.Global):
        if entity.node.keyword.text in ("alias", "constant"):
            own, *others = [slot for slot in entity.slots if slot[0] == "@"]
            for other in others:
                holders.setdefault(other, {})[own] = None
    return holders


def calls_reaching(
    module: Module, header: Statement, chunks: Iterable[Chunk]
) -> Iterator[Instruction[ast.Call]]:
    """The calls in `chunks` that have this function among their targets, in order."""
    functions = (function for chunk in chunks for function in functions_in(module, chunk))
    calls = (call for function in functions for call in function.all(ast.Call))
    return (call for call in calls if header in targets_of(call).headers)
