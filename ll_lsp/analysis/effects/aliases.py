"""Whether two instructions can touch the same bytes, and why. "No" is a proof."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import product
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import (
    Access,
    definite_accesses,
    footprint,
    is_ordered,
    memory_intrinsic,
)
from ll_lsp.analysis.aliasing import is_linked_alias, is_local_object, may_clobber
from ll_lsp.analysis.alignment import alignment_of
from ll_lsp.analysis.effects import addresses, annotations
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.effects.points_to import ANY, Targets, constant_targets
from ll_lsp.analysis.immutable import is_invariant_load
from ll_lsp.analysis.pointers import Base, is_constant, name_of, node_of, object_size
from ll_lsp.analysis.reachability import cycles, flood
from ll_lsp.llvm.memory_effects import BOTH, READ, WRITE
from ll_lsp.model import Argument, Block, Instruction, as_call, per_function
from ll_lsp.syntax import ast


class Reason(StrEnum):
    # They do overlap.
    SAME_ADDRESS = "same-address"
    OVERLAP = "overlap"
    # They may.
    SAME_OBJECT = "same-object"
    UNKNOWN_POINTER = "unknown-pointer"
    UNKNOWN_CODE = "unknown-code"
    HIDDEN_STATE = "hidden-state"
    # They do not.
    UNREACHABLE = "unreachable"
    NO_MEMORY = "no-memory"
    INACCESSIBLE = "inaccessible"
    OFFSETS = "offsets"
    INDEXED_OFFSETS = "indexed-offsets"
    ONE_ITERATION = "one-iteration"
    OBJECTS = "objects"
    NOALIAS = "noalias"
    NOT_CAPTURED = "not-captured"
    CAPTURED_LATER = "captured-later"
    ADDRESS_NOT_TAKEN = "address-not-taken"
    TOO_SMALL = "too-small"
    TBAA = "tbaa"
    SCOPES = "scopes"


CERTAIN = (Reason.SAME_ADDRESS, Reason.OVERLAP)
POSSIBLE = (
    *CERTAIN,
    Reason.SAME_OBJECT,
    Reason.UNKNOWN_POINTER,
    Reason.UNKNOWN_CODE,
    Reason.HIDDEN_STATE,
)


class Relation(NamedTuple):
    reason: Reason
    names: tuple[str, ...] = ()
    """The objects that the reason speaks of."""

    @property
    def may_alias(self) -> bool:
        return self.reason in POSSIBLE


class _Place(NamedTuple):
    """Memory that an instruction touches."""

    user: Instruction
    targets: Targets
    access: Access | None = None
    foreign: str | None = None
    """The name of a linked module's variable, which this module does not declare."""
    is_any_global: bool = False
    """Whether it is unknown code, which may also name a variable whose address is never taken."""

    @property
    def size(self) -> int | None:
        return self.access.size if self.access else None


def clobbers(
    inference: Inference, reader: Instruction, passed: list[Instruction]
) -> Iterator[Instruction]:
    """Those of `passed` that may write what `reader` reads."""
    # A scope holds only from one run of its declaration to the next.
    scoped = not any(i.callee_name == "@llvm.experimental.noalias.scope.decl" for i in passed)
    is_invariant = is_invariant_load(reader)
    for writer in passed:
        if (call := as_call(writer)) and contracts.returns_twice(call):
            yield writer
        elif not may_clobber(writer, reader):
            continue
        elif memory_intrinsic(writer.callee_name) == "stackrestore":
            yield writer
        elif is_invariant and definite_accesses(writer) and not footprint(writer).beyond.anywhere:
            continue  # Anything else may free the memory.
        elif any(r.may_alias for r in _relations(inference, reader, READ, writer, WRITE, scoped)):
            yield writer


def relations(inference: Inference, one: Instruction, other: Instruction) -> list[Relation]:
    """The strongest reason that two instructions of a function may alias, or all against it."""
    function = one.function
    runs = (function.dominators.is_reachable(each.block) for each in (one, other))
    if function.edges_known and not all(runs):
        return [Relation(Reason.UNREACHABLE)]
    found = list(dict.fromkeys(_relations(inference, one, BOTH, other, BOTH, scoped=True)))
    if possible := [relation for relation in found if relation.may_alias]:
        return [min(possible, key=lambda relation: POSSIBLE.index(relation.reason))]
    touch_memory = inference.footprint(one).mode and inference.footprint(other).mode
    return found or [Relation(Reason.INACCESSIBLE if touch_memory else Reason.NO_MEMORY)]


def _relations(
    inference: Inference, one: Instruction, mode: int, other: Instruction, theirs: int, scoped: bool
) -> Iterator[Relation]:
    beyond = inference.footprint(one).beyond, inference.footprint(other).beyond
    if beyond[0].inaccessible & mode and beyond[1].inaccessible & theirs:
        yield Relation(Reason.HIDDEN_STATE)
    for first, second in product(_places(inference, one, mode), _places(inference, other, theirs)):
        found = list(_between(inference, first, second))
        if any(each.may_alias and each.reason not in CERTAIN for each in found):
            found = _by_annotations(first, second, scoped) or found
        yield from found


def _places(inference: Inference, user: Instruction, mode: int) -> Iterator[_Place]:
    found = inference.footprint(user)
    for access in found.accesses:
        if access.mode & mode:
            pointers = inference.pointers(user.function)
            targets = (pointers.of if pointers else constant_targets)(user, access.pointer)
            if mode != READ or not targets or not all(map(is_constant, targets)):
                yield _Place(user, targets or ANY, access)
    for name, own in found.globals:
        if own & mode:
            variable = user.module.find(name, ast.Variable)
            yield _Place(user, {variable: None}, foreign=None if variable else name)
    # An atomic access keeps others in order, which stops a move but is not aliasing.
    only_orders = mode == BOTH and found.accesses and is_ordered(user.node)
    if (found.beyond.other | found.beyond.errno) & mode and not only_orders:
        yield _Place(user, ANY, is_any_global=True)


def _by_annotations(one: _Place, other: _Place, scoped: bool) -> list[Relation]:
    """An ordered access lets other threads' writes show, of which its metadata says nothing."""
    if not all(place.access or as_call(place.user) for place in (one, other)):
        return []
    is_plain = definite_accesses(one.user) and definite_accesses(other.user)
    if is_plain and annotations.types_differ(one.user, other.user):
        return [Relation(Reason.TBAA)]
    is_scoped = scoped and annotations.scopes_differ(one.user, other.user)
    return [Relation(Reason.SCOPES)] if is_scoped else []


def _between(inference: Inference, one: _Place, other: _Place) -> Iterable[Relation]:
    if one.access and other.access and one.size and other.size:
        ours = addresses.linear(one.user, one.access.pointer)
        theirs = addresses.linear(other.user, other.access.pointer)
        if addresses.are_apart(ours, one.size, theirs, other.size):
            loop = cycles(one.user.function).get(one.user.block, set())
            is_indexed = ours.terms or theirs.terms
            base_moves = isinstance(ours.base, Instruction) and ours.base.block in loop
            if other.user.block in loop and (is_indexed or base_moves):
                return [Relation(Reason.ONE_ITERATION)]
            return [Relation(Reason.INDEXED_OFFSETS if is_indexed else Reason.OFFSETS)]
        if (gap := addresses.distance(ours, theirs)) is not None:
            return [Relation(Reason.OVERLAP if gap else Reason.SAME_ADDRESS)]
    pairs = product(one.targets, other.targets)
    return (_of_objects(inference, one, a, other, b) for a, b in pairs)


def _of_objects(inference: Inference, one: _Place, a: Base, other: _Place, b: Base) -> Relation:
    if a is b and a is not None:
        start, theirs = one.targets[a], other.targets[b]
        is_known = start is not None and theirs is not None and one.size and other.size
        if is_known and not -(other.size or 0) < (theirs or 0) - (start or 0) < (one.size or 0):
            return Relation(Reason.OFFSETS)
        return Relation(Reason.SAME_OBJECT, (name_of(a) or "",))
    apart = _apart(inference, one, a, other, b) or _apart(inference, other, b, one, a)
    is_code = one.is_any_global or other.is_any_global
    return apart or Relation(Reason.UNKNOWN_CODE if is_code else Reason.UNKNOWN_POINTER)


def _apart(inference: Inference, one: _Place, a: Base, other: _Place, b: Base) -> Relation | None:
    """Why what is known of `a` keeps it from being `b`."""
    module, name = one.user.module, name_of(a) or one.foreign or ""
    theirs = name_of(b) or other.foreign
    if is_local_object(a):
        is_promised = isinstance(a, Argument) and "byval" not in a.attributes
        if theirs and is_promised:
            return Relation(Reason.NOALIAS, (name,))
        if theirs:
            return Relation(Reason.OBJECTS, (name, theirs))
        pointers = inference.pointers(one.user.function)
        sites = pointers.escapes.get(a, ()) if pointers else [other.user]
        if not sites:
            return Relation(Reason.NOALIAS if is_promised else Reason.NOT_CAPTURED, (name,))
        if not any(_may_precede(site, other.user) for site in sites):
            return Relation(Reason.CAPTURED_LATER, (name,))
    elif _is_own_global(one, a):
        if theirs and theirs != name and _is_own_global(other, b):
            return Relation(Reason.OBJECTS, (name, theirs))
        # Without `pointers`, an unknown pointer may be an offset from this very variable.
        is_named = other.is_any_global or not inference.pointers(one.user.function)
        if not is_named and not one.foreign and inference.is_only_named(module, name):
            return Relation(Reason.ADDRESS_NOT_TAKEN, (name,))
    # As LLVM does, allow for a load that was widened to the object's alignment.
    size, unit = object_size(module, a), alignment_of(module, a) or 1
    is_small = size is not None and size + -size % unit < (other.size or 0)
    return Relation(Reason.TOO_SMALL, (name,)) if is_small else None


def _is_own_global(place: _Place, base: Base) -> bool:
    """Whether it is a global, and not one that a linked module makes an alias of another."""
    if not isinstance(node_of(base), ast.Global):
        return bool(place.foreign)
    return not is_linked_alias(place.user.module, name_of(base) or "")


def _may_precede(one: Instruction, other: Instruction) -> bool:
    """Whether `one` may have started by the time that `other` ends."""
    if one.block is other.block and one.index <= other.index:
        return True
    return one.block in _blocks_before(other.block) or contracts.is_reentered(one.function)


@per_function
def _blocks_before(block: Block) -> set[Block]:
    return flood(block.predecessors, lambda each: each.predecessors)
