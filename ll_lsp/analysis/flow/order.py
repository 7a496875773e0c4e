"""Which accesses of an object come in time to matter: a store ends the flow of what it replaces.

On its way up a pointer, a trace remembers when it wrote or read the memory. From the object down,
it then passes over the accesses that cannot see that write, or be seen by that read. The pointer
itself is still followed everywhere, and the order is forgotten once it is stored. So an object
that escapes needs no special care.
"""

from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses
from ll_lsp.analysis.flow.positions import Bytes, Position, Role
from ll_lsp.analysis.pointers import Base
from ll_lsp.analysis.reloads import Slot, slot_of
from ll_lsp.analysis.values import origin_of
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import (
    Argument,
    Block,
    Function,
    Instruction,
    Operand,
    as_call,
    function_of,
    per_function,
)
from ll_lsp.model.calls import pointer_arguments
from ll_lsp.model.program import program_of
from ll_lsp.syntax import ast

_MAX_BLOCKS = 500
_MAX_SETTERS = 4
"""How many calls deep a store is known to happen. Beyond, the earlier value is thought to stay."""
_MAX_SETTER_SIZE = 50_000
_END = 2**62


class When(Enum):
    OUTSIDE = auto()
    """In a caller: the write came before this call, or the read comes after its return."""
    NEVER = auto()
    """No access during this call matters."""


class Order(NamedTuple):
    """It is about the first range in memory of a position."""

    when: Instruction | When
    root: Argument | Instruction | None = None
    """The pointer that a trace came down from; None on the way up."""
    part: Bytes | None = None
    """Relative to the root."""
    or_later: bool = False
    """Whether we only know that the read does not come before `when`."""


def at(access: Instruction, or_later: bool = False) -> Order | None:
    """The order with which a trace goes up from a load, a store or a call that has one."""
    return Order(access, or_later=or_later) if is_orderly(access.function) else None


def from_object(order: Order | None, root: Instruction, position: Position) -> Order | None:
    """The order with which a trace turns at an allocation."""
    role = position[1].role
    if order is None or role is Role.UNSEEN or _is_repeated(root):
        return None
    is_known = role is Role.READ or isinstance(order.when, Instruction)
    return order._replace(root=root, part=position[1]) if is_known else None


def during(order: Order | None, call: Instruction[ast.Call]) -> When | None:
    """What an order on the way down means to a callee."""
    if order is None or _may_coincide(order, call):
        return None
    if not matters(order, call):
        return When.NEVER
    # A callee that unwinds has not come to its last store.
    is_read = order.part and order.part.role is Role.READ
    others = [call.function.block(call, block) for block in call.node.destinations[1:]]
    if is_read and any(block and matters(order, block.instructions[0]) for block in others):
        return None
    return When.OUTSIDE


def matters(order: Order | None, access: Instruction) -> bool:
    if order is None or order.root is None or order.part is None or _may_coincide(order, access):
        return True
    if order.when is When.NEVER:
        return False
    return _includes(_in_time(order.root, order.part, order.when), access)


def _may_coincide(order: Order, access: Instruction) -> bool:
    when = order.when
    is_open = order.or_later and isinstance(when, Instruction) and _includes(_after(when), access)
    return is_open or when is access


_Spans = dict[Block, list[range]]
"""Statements, by their indices."""


def _includes(spans: _Spans, instruction: Instruction) -> bool:
    return any(instruction.index in span for span in spans.get(instruction.block, ()))


@per_function
def _after(start: Instruction) -> _Spans:
    return _walk([(start.block, start.index)], {}, True)


@per_function
def _in_time(root: Argument | Instruction, part: Bytes, when: Instruction | When) -> _Spans:
    """From a write up to each overwrite, or from each overwrite up to a read."""
    function, is_forward = root.function, part.role is Role.WRITTEN
    stops: dict[Block, list[int]] = {}
    for store, written in overwrites(root, 0):
        if written.covers(part):
            stops.setdefault(store.block, []).append(store.index)
    if isinstance(when, Instruction):
        starts = [(when.block, when.index)]
    elif is_forward:
        starts = [(function.blocks[0], -1)]
    else:
        starts = [(ret.block, _END) for ret in function.all(ast.Ret)]
    return _walk(starts, stops, is_forward)


def _walk(pending: list[tuple[Block, int]], stops: dict[Block, list[int]], forward: bool) -> _Spans:
    spans: _Spans = {}
    seen: set[Block] = set()
    while pending:
        block, index = pending.pop()
        if forward:
            stop = min((i for i in stops.get(block, ()) if i > index), default=_END)
            span, onward = range(index + 1, stop + 1), block.successors
        else:
            stop = max((i for i in stops.get(block, ()) if i < index), default=-1)
            span, onward = range(stop, index), block.predecessors
        spans.setdefault(block, []).append(span)
        if stop in (-1, _END):
            pending += [(next_, -1 if forward else _END) for next_ in onward if next_ not in seen]
            seen.update(onward)
    return spans


@per_function
def overwrites(pointer: Argument | Instruction, depth: int) -> list[tuple[Instruction, Bytes]]:
    """The instructions that are sure to have written some bytes at a pointer when they end."""
    found: list[tuple[Instruction, Bytes]] = []
    for user, operand, offset in _operands_by_origin(pointer.function).get(pointer, ()):
        accesses = [access for access in definite_accesses(user) if access.pointer is operand]
        written = [Bytes(0, each.size) for each in accesses if each.mode == WRITE and each.size]
        call = as_call(user)
        if call and not call.node.destinations and depth < _MAX_SETTERS:
            written += _written_by_callee(call, operand, depth + 1)
        found += [(user, part.shifted(offset)) for part in written]
    return found


def _written_by_callee(call: Instruction[ast.Call], operand: ast.Value, depth: int) -> list[Bytes]:
    callee = program_of(call.module).callee(call)
    if callee is None or callee.replaceable or callee.header.node.linkage in REPLACEABLE:
        return []
    is_small = len(callee.header.chunk.text) < _MAX_SETTER_SIZE
    function = function_of(callee.module, callee.header) if is_small else None
    if function is None or not is_orderly(function):
        return []
    pairs = zip(call.node.arguments, function.arguments, strict=False)
    parameters = [own for given, own in pairs if given.value is operand]
    if not parameters or "byval" in parameters[0].attributes:
        return []
    returns, dominates = function.all(ast.Ret), function.dominators.dominates
    stores = overwrites(parameters[0], depth)
    return [part for store, part in stores if all(dominates(store.block, r.block) for r in returns)]


@per_function
def _operands_by_origin(function: Function) -> dict[Base, list[tuple[Instruction, ast.Value, int]]]:
    """The pointers of stores and the arguments of calls, with their distances from the origin."""
    found: dict[Base, list[tuple[Instruction, ast.Value, int]]] = {}
    operands: list[tuple[Instruction, ast.Value]] = []
    operands += [(store, store.node.pointer) for store in function.all(ast.Store)]
    for call in function.all(ast.Call):
        operands += [(call, value) for _, value in pointer_arguments(call.node)]
    for user, operand in operands:
        base, offset = origin_of(user, operand)
        if offset is not None:
            found.setdefault(base, []).append((user, operand, offset))
    return found


@per_function
def _is_repeated(allocation: Instruction) -> bool:
    """In a loop it makes many objects, and a store to one leaves the others alone."""
    pending, seen = [allocation.block] if allocation.block.predecessors else [], set[Block]()
    while pending:
        fresh = set(pending.pop().successors) - seen
        seen |= fresh
        pending += fresh
    return allocation.block in seen


@per_function
def is_orderly(function: Function) -> bool:
    """Whether its edges show every order in which it can run, and are few enough to walk."""
    if function.damaged or not function.edges_known or not 0 < len(function.blocks) < _MAX_BLOCKS:
        return False
    is_coroutine = any(c.callee_name.startswith("@llvm.coro.") for c in function.all(ast.Call))
    return not is_coroutine and not contracts.is_reentered(function)


def variable_at(pointer: Operand) -> Slot | None:
    """The slot that a pointer names, if the edges say which store each load of it reads."""
    slot = slot_of(pointer.definition)
    return slot if slot and not contracts.is_reentered(pointer.user.function) else None
