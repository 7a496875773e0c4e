"""Loads of memory that a function allocates, and that nothing can have written yet."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses
from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.named_calls import calls_of
from ll_lsp.analysis.pointers import Address, derivation, object_size, root_of
from ll_lsp.analysis.reloads import Load, Store, is_marker, slot_of
from ll_lsp.analysis.slot_parts import Part, sound_parts
from ll_lsp.analysis.values import traceable_accesses
from ll_lsp.llvm import c_library
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Block, Function, Instruction, Local, Use, as_call
from ll_lsp.model.availability import reaches
from ll_lsp.syntax import ast

_MAX_BLOCKS = 500
_MAX_PAIRS = 50_000
_MAX_STEPS = 8


class _Touch(NamedTuple):
    """An instruction that may access some bytes of an object."""

    instruction: Instruction
    start: int | None = None
    size: int | None = None

    def overlaps(self, other: "_Touch") -> bool:
        if self.start is None or other.start is None or self.size is None or other.size is None:
            return True
        return self.start < other.start + other.size and other.start < self.start + self.size


class UnwrittenLoad(NamedTuple):
    load: Load
    allocation: Instruction
    """An `alloca` or an allocating call."""
    is_only_at_first: bool
    """Whether a write in a loop may precede it the next time round."""


def unwritten_loads(function: Function) -> Iterator[UnwrittenLoad]:
    """Each load that no write precedes, on any path, when it first runs."""
    if function.damaged or not function.edges_known:
        return
    for allocation in _suspects(function):
        loads, writes = _touches(allocation)
        if len(loads) * len(writes) > _MAX_PAIRS:
            continue
        for load in loads:
            rivals = [write.instruction for write in writes if write.overlaps(load)]
            reader = cast(Load, load.instruction)
            earlier = [write for write in rivals if not _surely_precedes(reader, write)]
            if _may_precede(earlier, reader) or not _is_inside(allocation, load):
                continue
            if not (rivals and contracts.is_reentered(function)):
                yield UnwrittenLoad(reader, allocation, _may_precede(rivals, reader))


def _suspects(function: Function) -> Iterator[Instruction]:
    """The allocations, less the many allocas that are evidently written before they are read."""
    loads: dict[Instruction, list[Instruction]] = defaultdict(list)
    stores: dict[Instruction, list[Instruction]] = defaultdict(list)
    for access, root in traceable_accesses(function) if ast.Alloca in function.by_kind else ():
        if type(root) is Instruction and type(root.node) is ast.Alloca:
            (loads if type(access.node) is ast.Load else stores)[root].append(access)
        elif type(access.node) is ast.Load and (alloca := _alloca_behind(root)):
            loads[alloca].append(access)
    for holder in [each for each in loads if len(stores[each]) == 1]:
        keeping = cast(Store, stores[holder][0])
        if kept := _alloca_behind(root_of(keeping, keeping.node.value)):
            loads[kept].append(keeping)  # From there on, it can be read through `_copies`.
    parts = sound_parts(function)
    for alloca, reads in loads.items():
        if not _are_written(alloca, reads, stores[alloca], parts):
            yield alloca
    for call in calls_of(function, c_library.UNINITIALISED_ALLOCATORS):
        if (callee := call.callee) and callee.header.node.is_declaration:
            yield call


def _alloca_behind(root: Local | None) -> Instruction | None:
    """`root_of` stops at an intrinsic that gives its argument back."""
    for _ in range(_MAX_STEPS):
        if type(root) is not Instruction:
            break
        if type(root.node) is ast.Alloca:
            return root
        step = derivation(root)
        root = root_of(root, step[0]) if step else None
    return None


def _are_written(
    alloca: Instruction,
    reads: list[Instruction],
    stores: list[Instruction],
    parts: dict[Instruction, Part],
) -> bool:
    """Whether each read evidently follows a store to all of the alloca, or to where it starts."""
    node = cast(ast.Alloca, alloca.node)
    type_ = node.allocated.type
    first: dict[int | None, Instruction] = {}
    for store in reversed(stores):
        part = parts.get(store)
        fills = cast(ast.Store, store.node).value.type is type_ and not node.count
        if fills or (part and part.is_whole):
            first[None] = store
        elif part:
            first[part.start] = store
    whole = first.get(None)
    for read in reads:
        if whole and _surely_precedes(whole, read):
            continue
        part = parts.get(read) if type(read.node) is ast.Load else None
        if not (part and part.start in first and _surely_precedes(first[part.start], read)):
            return False
    return True


def _surely_precedes(first: Instruction, second: Instruction) -> bool:
    is_at_entry = first.block.index == 0 and first.index < second.index
    return is_at_entry or reaches(first, second)


def _touches(allocation: Instruction) -> tuple[list[_Touch], list[_Touch]]:
    """An object's loads, and what may write it. Letting its address out counts as a write."""
    loads: list[_Touch] = []
    writes: list[_Touch] = []
    seen, pending = {allocation}, [(allocation, Address(allocation))]
    while pending:
        pointer, address = pending.pop()
        for use in pointer.uses:
            user, node = use.user, use.user.node
            if type(node) is ast.Load:
                if not node.flags:
                    loads.append(_Touch(user, address.offset, definite_accesses(user)[0].size))
            elif (copies := _copies(use)) is not None:
                fresh = [(copy, address.plus(step)) for copy, step in copies if copy not in seen]
                seen.update(copy for copy, _ in fresh)
                pending += fresh
            elif own := [a for a in definite_accesses(user) if a.pointer is use.value]:
                if own[0].mode & WRITE:
                    writes.append(_Touch(user, address.offset, own[0].size))
            elif not _is_harmless(use):
                writes.append(_Touch(user))
    return loads, writes


def _copies(use: Use) -> list[tuple[Instruction, int | None]] | None:
    """The pointers that a use makes of its operand, with their distances from it.

    Unoptimised code keeps a pointer in a stack slot, whose loads are then its copies.
    """
    user, node = use.user, use.user.node
    if step := derivation(user):
        return [(user, step[1])] if step[0] is use.value else None
    if type(node) is ast.Store and node.value is use.value:
        slot = slot_of(user.function.definition(user, node.pointer))
        if slot and len(slot.stores) == 1:
            return [(load, 0) for load in slot.loads]
    return None


def _is_harmless(use: Use) -> bool:
    user = use.user
    if isinstance(user.node, ast.Compare) or is_marker(user) or is_debug_statement(user):
        return True
    if call := as_call(user):
        contract = contracts.of_call(call)
        for index, argument in enumerate(call.node.arguments):
            if argument.value is use.value:
                is_kept = contract.parameter(index).isdisjoint(("nocapture", "byval"))
                return not is_kept and not contract.through(index) & WRITE
    return False


def _is_inside(allocation: Instruction, load: _Touch) -> bool:
    size = object_size(allocation.module, allocation)
    start = load.start or 0
    return load.size != 0 and start >= 0 and (size is None or start + (load.size or 0) <= size)


def _may_precede(writes: list[Instruction], load: Instruction) -> bool:
    if not writes:
        return False
    if any(write.index < load.index and write.block is load.block for write in writes):
        return True
    blocks = {write.block for write in writes}
    if load.block.index and load.function.blocks[0] in blocks:
        return True
    seen: set[Block] = set()
    pending = list(load.block.predecessors)
    for block in pending:
        if block in blocks or len(seen) > _MAX_BLOCKS:
            return True
        if block not in seen:
            seen.add(block)
            pending += block.predecessors
    return False
