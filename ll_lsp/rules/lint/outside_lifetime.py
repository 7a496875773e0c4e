"""Accesses to a stack object while its lifetime markers say that it is dead."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import cast

from ll_lsp import lazy
from ll_lsp.analysis.accesses import (
    Access,
    definite_accesses,
    footprint,
    memory_intrinsic,
    memory_intrinsics,
)
from ll_lsp.analysis.dataflow import all_in_order, arriving
from ll_lsp.analysis.lifetimes import Liveness, Marker, markers, markers_after, markers_before
from ll_lsp.analysis.pointers import Base, name_of, root_of
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.reachability import cycles
from ll_lsp.analysis.values import origin_of, traceable_accesses
from ll_lsp.checking import Finding, Findings, Fix, Related, Rule, Severity, function_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit import deletion, edits, naming
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import READ
from ll_lsp.model import Argument, Block, Function, Instruction, Local, per_function
from ll_lsp.model.availability import reaches
from ll_lsp.syntax import Form, ast, per_form

OUTSIDE_LIFETIME = Rule(
    "outside-lifetime",
    Severity.WARNING,
    "Reports an access to an `alloca` that is dead on every path, by its lifetime markers.",
    why="Before `llvm.lifetime.start` and after `llvm.lifetime.end`, the object's stack slot may "
    "belong to another object. A read gives `poison`, and a write is lost or corrupts the other.",
    bad="""
        declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)

        define i32 @seven() {
          %x = alloca i32
          call void @llvm.lifetime.start.p0(ptr %x)
          store i32 7, ptr %x
          call void @llvm.lifetime.end.p0(ptr %x)
          %value = load i32, ptr %x
          ret i32 %value
        }
    """,
    good="""
        declare void @llvm.lifetime.start.p0(ptr)
        declare void @llvm.lifetime.end.p0(ptr)

        define i32 @seven() {
          %x = alloca i32
          call void @llvm.lifetime.start.p0(ptr %x)
          store i32 7, ptr %x
          %value = load i32, ptr %x
          call void @llvm.lifetime.end.p0(ptr %x)
          ret i32 %value
        }
    """,
    fix="Moves the marker past the access (unsafe: it guesses the intended range), or removes all "
    "of the object's markers (safe: it then lives for the whole call).",
)

_MAX_NOTES = 3
_MAX_PER_MARKER = 20
"""One fix mends all the accesses that follow a marker, so the rest would say nothing new."""
_TAKES_NOTE_OF_ADDRESS = lazy.regex(
    r"@(?:llvm\.(?:localescape|gcroot|stackprotector|coro\.|var\.annotation|fake\.use"
    r"|aarch64\.settag)|__[a-z]+san_)"
)
"""Calls that register, tag or shadow a stack slot, and need no live object in it."""


@function_check(OUTSIDE_LIFETIME, when=memory_intrinsics)
def dead_accesses(function: Function) -> Findings:
    if not function.edges_known or not markers(function):
        return
    dead = sorted(_dead_accesses(function), key=lambda each: each[0].index)
    if dead and any("lifetime" in name for name in function.names_in_broken):
        return  # A marker that does not parse may make all the difference.
    reported: dict[tuple[Base, Marker | None], set[Instruction]] = {}
    for instruction, access, base in dead:
        own = reported.setdefault((base, _sole(markers_before(base, instruction))), set())
        if instruction not in own and len(own) < _MAX_PER_MARKER:
            own.add(instruction)
            yield _finding(instruction, access, base)


def _sole(found: list[Marker]) -> Marker | None:
    return found[0] if len(found) == 1 else None


@per_function
def _dead_accesses(function: Function) -> list[tuple[Instruction, Access, Base]]:
    marked, liveness = markers(function), Liveness(function)

    def may_be_dead(root: Local | None, at: Instruction) -> bool:
        if type(root) is Instruction and type(root.node) is ast.Alloca:
            return root in marked and liveness.is_dead(root, at)
        return type(root) is not Argument

    candidates = [
        (instruction, access)
        for instruction, root in traceable_accesses(function)
        if may_be_dead(root, instruction)
        for access in definite_accesses(instruction)
    ]
    for call in function.all(ast.Call):
        if not memory_intrinsic(call.callee_name):
            for access in _pointers_passed(call.form):
                if may_be_dead(root_of(call, access.pointer), call):
                    candidates.append((call, access))
    return [
        (instruction, access, base)
        for instruction, access in candidates
        if (base := origin_of(instruction, access.pointer).base) in marked
        and liveness.is_dead(base, instruction)
        and function.dominators.is_reachable(instruction.block)
        and not _TAKES_NOTE_OF_ADDRESS.match(instruction.callee_name)
    ]


@per_form
def _pointers_passed(form: Form) -> list[Access]:
    """The local pointers that a call is given, with mode 0 for whatever the callee does."""
    values = [argument.value for argument in cast(ast.Call, form.node).arguments]
    pointers = [value for value in values if isinstance(value.type, types.PointerType)]
    return [Access(pointer, 0) for pointer in pointers if isinstance(pointer, ast.LocalRef)]


def _finding(instruction: Instruction, access: Access, base: Base) -> Finding:
    ends = markers_before(base, instruction)
    has_ended = any(reaches(marker.call, instruction) for marker in ends)
    starts = [] if has_ended else [m for m in markers_after(base, instruction) if m.starts]
    is_early = not ends or bool(starts)
    when = "before its lifetime starts" if is_early else "after its lifetime has ended"
    note = "it starts here" if is_early else "it ends here"
    culprits = starts if is_early else ends
    verb = ("passed to a call", "read", "written", "updated")[access.mode]
    return when_run(
        OUTSIDE_LIFETIME,
        instruction,
        access.pointer,
        f"`{name_of(base)}` is {verb} {when}, when its memory may belong to another object",
        hint=_may_be_harmless(instruction, access, is_early),
        left_by_compilers=False,
        related=[Related(marker.call.span(), note) for marker in culprits[:_MAX_NOTES]],
        fixes=partial(_fixes, instruction, base, culprits),
    )


def _may_be_harmless(instruction: Instruction, access: Access, is_early: bool) -> bool:
    if not access.mode:
        touched = footprint(instruction).accesses
        return all(other.pointer is not access.pointer for other in touched)
    if access.mode != READ or not is_compiled(instruction.function):
        return False
    # Reading a dead object is only poison, so the optimiser hoists loads above their conditions.
    return is_early or all(user.opcode in ("select", "phi") for user in instruction.users)


def _fixes(access: Instruction, base: Base, culprits: list[Marker]) -> Iterator[Fix]:
    if len(culprits) == 1 and (moved := _moved(access, base, culprits[0])):
        yield moved
    function = access.function
    removal = edits.later(lambda: deletion.removal(function, _calls(function, base)))
    yield Fix(_title_of_removal(function, base), removal, safe=True, key=(OUTSIDE_LIFETIME, base))


def _calls(function: Function, base: Base) -> list[Instruction]:
    return [marker.call for marker in markers(function)[base]]


@per_function
def _title_of_removal(function: Function, base: Base) -> str:
    title = f"Remove the lifetime markers of `{name_of(base)}`"
    return deletion.titled_removal(title, function, _calls(function, base))


@per_function
def _furthest(function: Function, starts: bool) -> dict[tuple[Marker | None, Block], Instruction]:
    """In each block, the first dead access before each start, or the last after each end."""
    neighbours = markers_after if starts else markers_before
    dead = sorted(_dead_accesses(function), key=lambda each: each[0].index, reverse=starts)
    return {(_sole(neighbours(base, each)), each.block): each for each, _, base in dead}


@per_function
def _followed_elsewhere(function: Function) -> set[tuple[Base, Block]]:
    """The blocks with a dead access that lead to another with one of the same object."""
    places = dict.fromkeys((base, each.block) for each, _, base in _dead_accesses(function))
    made, of_object = [0] * len(function.blocks), defaultdict[Base, int](int)
    for bit, (base, block) in enumerate(places):
        made[block.index] |= 1 << bit
        of_object[base] |= 1 << bit
    ahead = arriving(all_in_order(function)[::-1], made, [0] * len(made), backwards=True)
    return {(o, b) for o, b in places if ahead[b.index] & ~made[b.index] & of_object[o]}


def _moved(access: Instruction, base: Base, marker: Marker) -> Fix | None:
    """Moves a marker past all the dead accesses that share a block with this one."""
    call = marker.call
    run = access, _furthest(access.function, marker.starts).get((marker, access.block), access)
    if marker.starts:
        return _moved_up(call, min(run, key=lambda i: i.index))
    last = max(run, key=lambda i: i.index)
    if last is last.block.terminator or not reaches(call, last):
        return None
    if call.block is not last.block and last.block in cycles(access.function):
        return None
    if (base, last.block) in _followed_elsewhere(access.function):
        return None
    move = [edits.remove_statement(call), edits.insert_after(last, call.text())]
    return Fix("Move `llvm.lifetime.end` after the last access", move)


def _moved_up(call: Instruction[ast.Call], first: Instruction) -> Fix | None:
    pointer = call.function.definition(call, call.node.arguments[-1].value)
    enters_loop = call.block is not first.block and first.block in cycles(call.function)
    if enters_loop or not reaches(first, call):
        return None
    moving: list[Instruction] = [call]
    if isinstance(pointer, Instruction) and not reaches(pointer, first):
        node = pointer.node
        source = call.function.definition(pointer, node.operand) if type(node) is ast.Cast else None
        if not isinstance(source, Instruction) or not reaches(source, first):
            return None
        moving.insert(0, pointer)
    move = [change for each in moving for change in naming.moved(each, first, "moved")]
    return Fix("Move `llvm.lifetime.start` before the first access", move)
