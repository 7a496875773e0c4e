"""Which accesses of an object come in time to matter: a store ends the flow of what it replaces.

On its way up a pointer, a trace remembers when it wrote or read the memory. From the object down,
it then passes over the accesses that cannot see that write, or be seen by that read. The pointer
itself is still followed everywhere, and the order is forgotten once it is stored. So an object
that escapes needs no special care.
"""

from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses, memory_intrinsic
from ll_lsp.analysis.flow.positions import Bytes, Position, Role
from ll_lsp.analysis.reloads import Slot, slot_of
from ll_lsp.analysis.values import origin_of
from ll_lsp.llvm import c_library
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Argument, Block, Function, Instruction, Operand, per_function
from ll_lsp.syntax import ast

_MAX_BLOCKS = 500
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


def at(access: Instruction) -> Order | None:
    """The order with which a trace goes up from a load, a store or a call that has one."""
    return Order(access) if is_orderly(access.function) else None


def from_object(order: Order | None, root: Instruction, position: Position) -> Order | None:
    """The order with which a trace turns at an allocation."""
    if order is None or isinstance(order.when, When) or position[1].role is Role.UNSEEN:
        return None
    return None if _is_repeated(root) else Order(order.when, root, position[1])


def during(order: Order | None, call: Instruction[ast.Call]) -> When | None:
    """What an order on the way down means to a callee."""
    if order is None or order.when is call:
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
    if order is None or order.root is None or order.part is None or order.when is access:
        return True
    if order.when is When.NEVER:
        return False
    spans = _in_time(order.root, order.part, order.when).get(access.block, ())
    return any(access.index in span for span in spans)


@per_function
def _in_time(
    root: Argument | Instruction, part: Bytes, when: Instruction | When
) -> dict[Block, list[range]]:
    """The statements from a write up to each overwrite, or from each overwrite up to a read."""
    function, is_forward = root.function, part.role is Role.WRITTEN
    stops: dict[Block, list[int]] = {}
    for store, written in _overwrites(function).get(root, ()):
        if written.covers(part):
            stops.setdefault(store.block, []).append(store.index)
    if isinstance(when, Instruction):
        pending = [(when.block, when.index)]
    elif is_forward:
        pending = [(function.blocks[0], -1)]
    else:
        pending = [(ret.block, _END) for ret in function.all(ast.Ret)]
    spans: dict[Block, list[range]] = {}
    seen: set[Block] = set()
    while pending:
        block, index = pending.pop()
        if is_forward:
            stop = min((i for i in stops.get(block, ()) if i > index), default=_END)
            span, onward = range(index + 1, stop + 1), block.successors
        else:
            stop = max((i for i in stops.get(block, ()) if i < index), default=-1)
            span, onward = range(stop, index), block.predecessors
        spans.setdefault(block, []).append(span)
        if stop in (-1, _END):
            pending += [
                (next_, -1 if is_forward else _END) for next_ in onward if next_ not in seen
            ]
            seen.update(onward)
    return spans


@per_function
def _overwrites(function: Function) -> dict[object, list[tuple[Instruction, Bytes]]]:
    """For each pointer, the instructions that are sure to write some bytes at it."""
    found: dict[object, list[tuple[Instruction, Bytes]]] = {}
    fills = [c for c in function.all(ast.Call) if memory_intrinsic(c.callee_name)[:3] == "mem"]
    for store in (*function.all(ast.Store), *fills):
        for access in definite_accesses(store):
            if access.mode == WRITE and access.size:
                base, offset = origin_of(store, access.pointer)
                found.setdefault(base, []).append((store, Bytes(0, access.size).shifted(offset)))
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
    return not is_coroutine and not _returns_twice(function)


def variable_at(pointer: Operand) -> Slot | None:
    """The slot that a pointer names, if the edges say which store each load of it reads."""
    slot = slot_of(pointer.definition)
    return slot if slot and not _returns_twice(pointer.user.function) else None


@per_function
def _returns_twice(function: Function) -> bool:
    return any(
        call.callee_name in c_library.RETURNS_TWICE
        or call.callee_name == "@llvm.eh.sjlj.setjmp"
        or "returns_twice" in contracts.of_call(call).properties
        for call in function.all(ast.Call)
    )
