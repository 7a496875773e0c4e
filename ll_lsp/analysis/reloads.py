"""Which store a load reads back, so that unoptimised code hides nothing in its stack slots."""

from collections.abc import Iterator
from typing import NamedTuple, cast

from ll_lsp.analysis.accesses import memory_intrinsic
from ll_lsp.analysis.aliasing import is_debug_statement, may_clobber
from ll_lsp.analysis.pointers import Address, address_of
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.model.availability import reaches
from ll_lsp.syntax import ast

Load = Instruction[ast.Load]
Store = Instruction[ast.Store]

_MAX_SCAN = 24
_MAX_BLOCKS = 2000


class Slot(NamedTuple):
    """An alloca that is only ever loaded and stored whole, like a variable.

    All of that goes through one name: its own, or that of an `addrspacecast` of it.
    """

    loads: list[Load]
    stores: list[Store]


def alloca_named(pointer: object) -> Instruction[ast.Alloca] | None:
    """Where the stack has its own address space, as on a GPU, clang names each alloca by a cast."""
    if type(pointer) is not Instruction:
        return None
    if type(node := pointer.node) is ast.Cast and node.opcode == "addrspacecast":
        return pointer.function.defining(pointer, node.operand, ast.Alloca)
    return pointer if type(node) is ast.Alloca else None


def slot_of(pointer: object) -> Slot | None:
    alloca = alloca_named(pointer)
    return _slot_of(alloca) if alloca else None


@per_function
def _slot_of(alloca: Instruction[ast.Alloca]) -> Slot | None:
    return _accesses(alloca, alloca) if alloca.function.edges_known else None


def _accesses(alloca: Instruction[ast.Alloca], pointer: Instruction) -> Slot | None:
    if pointer.name in alloca.function.names_in_broken:
        return None
    slot, type_ = Slot([], []), alloca.node.allocated.type
    other_name = None
    for use in pointer.uses:
        user, node = use.user, use.user.node
        if type(node) is ast.Load and node.type_ref.type is type_:
            slot.loads.append(cast(Load, user))
        elif type(node) is ast.Store and node.pointer is use.value and node.value.type is type_:
            slot.stores.append(cast(Store, user))
        elif type(node) is ast.Cast:
            if user.name in alloca.function.names_in_broken or not all(map(is_marker, user.users)):
                if other_name or alloca_named(user) is not alloca:
                    return None
                other_name = user
        elif not is_marker(user) and not is_debug_statement(use.user):
            return None
    if other_name:
        return None if slot.loads or slot.stores else _accesses(alloca, other_name)
    return slot


def is_marker(instruction: Instruction) -> bool:
    """Whether it calls `llvm.lifetime.start` or `llvm.lifetime.end`."""
    return "lifetime" in memory_intrinsic(instruction.callee_name)


def loads_after(slot: Slot, store: Store) -> list[Load]:
    """The loads that may read what a store put in a slot."""
    if len(slot.stores) == 1:
        return slot.loads
    events = _by_block([*slot.loads, *slot.stores])
    found: list[Load] = []
    seen: set[Block] = set()
    pending = [(store.block, store.index)]
    while pending:
        if len(seen) > _MAX_BLOCKS:
            return slot.loads
        block, after = pending.pop()
        for event in events.get(block, ()):
            if event.index > after and isinstance(event.node, ast.Store):
                break
            if event.index > after:
                found.append(cast(Load, event))
        else:
            pending += [(next_, -1) for next_ in block.successors if next_ not in seen]
            seen.update(block.successors)
    return found


def stores_before(slot: Slot, load: Load) -> list[Store]:
    """The stores whose value a load from a slot may read."""
    stores = _by_block(list(slot.stores))
    found: list[Instruction] = []
    found += [store for store in stores.get(load.block, ()) if store.index < load.index][-1:]
    pending = [] if found else list(load.block.predecessors)
    seen: set[Block] = set()
    while pending:
        if len(seen) > _MAX_BLOCKS:
            return slot.stores
        block = pending.pop()
        if block not in seen:
            seen.add(block)
            found += stores.get(block, [])[-1:]
            pending += [] if block in stores else block.predecessors
    return cast("list[Store]", found)


def _by_block(events: list[Instruction]) -> dict[Block, list[Instruction]]:
    found: dict[Block, list[Instruction]] = {}
    for event in sorted(events, key=lambda event: event.index):
        found.setdefault(event.block, []).append(event)
    return found


@per_function
def stores_by_address(function: Function) -> dict[Address, list[Store]]:
    found: dict[Address, list[Store]] = {}
    for store in function.all(ast.Store):
        found.setdefault(address_of(store, store.node.pointer), []).append(store)
    return found


def source_of(load: Load, coming_from: Block | None = None) -> Store | None:
    """The store whose value a load is sure to read, on all paths or by one edge to its block."""
    address = address_of(load, load.node.pointer)
    stores = stores_by_address(load.function).get(address)
    if not stores or address.base is None or address.offset is None or load.node.flags:
        return None
    if not load.function.edges_known:
        return None
    slot = slot_of(address.base)
    if slot and len(stores) == 1 and reaches(stores[0], load):
        return stores[0]
    for earlier in _before(load, coming_from):
        node = earlier.node
        if type(node) is ast.Store and address_of(earlier, node.pointer) == address:
            return cast(Store, earlier) if node.value.type is load.type else None
        if not slot and type(node) is not ast.Load and may_clobber(earlier, load):
            return None
    return None


def _before(load: Load, coming_from: Block | None) -> Iterator[Instruction]:
    """The last few instructions that are sure to have run, latest first."""
    statements = load.function.statements
    block, index = load.block, load.index
    for _ in range(_MAX_SCAN):
        index -= 1
        if index < 0 or statements[index].block is not block:
            if coming_from is None and len(block.predecessors) != 1:
                return
            block, coming_from = coming_from or block.predecessors[0], None
            index = block.instructions[-1].index
        yield statements[index]
