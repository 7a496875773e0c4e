"""The `!dbg` locations of a function's instructions."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.analysis.debug_info.reach import is_debug_call
from ll_lsp.analysis.debug_info.scopes import (
    attached_subprogram,
    debug_attachment,
    owner_of,
)
from ll_lsp.analysis.debug_info.summaries import Glances
from ll_lsp.analysis.debug_info.version import discarding, is_verified
from ll_lsp.checking.checks import Findings, function_check
from ll_lsp.checking.finding import Fix, Related
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL, NONE, Releases
from ll_lsp.model import Function, Instruction, Module
from ll_lsp.model.metadata.nodes import Fault, Faults, Item, Unresolved, first, holding, named
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.rules.metadata.codes import INVALID_DEBUG_INFO, INVALID_METADATA, MISSING_DEBUG_LOCATION
from ll_lsp.rules.verify.invalid_attachment.kinds import removal
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, Statement, per_form

_INTERPOSABLE = ("weak", "linkonce", "extern_weak")


class _Uses(NamedTuple):
    """What an instruction has to do with debug info."""

    location: ast.Attachment | None
    slot: int | None
    """Of the location's name."""
    others: tuple[ast.Attachment, ...]


@function_check(INVALID_METADATA, INVALID_DEBUG_INFO, MISSING_DEBUG_LOCATION)
def locations(function: Function) -> Findings:
    if "!" not in function.header.chunk.text or not is_verified(function.module):
        return
    subprogram = attached_subprogram(function.module, function.header)
    own = subprogram.name if subprogram else None
    function_of = Glances(function.module).function_of
    sound = set()
    faults: dict[str, Fault] = {}
    for statement, (location, slot, others) in planned(function.statements, _uses):
        if location is None:
            if own and (fault := _unlocated_call(function.module, statement)):
                yield discarding(function.module, fault, MISSING_DEBUG_LOCATION)
        elif slot is not None and (name := statement.slots[slot]) in sound:
            pass
        elif slot is not None and (owner := function_of(name)) and own in (None, owner):
            sound.add(name)
        else:
            check = _location_faults(function.module, statement, location, subprogram)
            if (fault := first(function.module, check)) and not _is_record(
                function.module, statement
            ):
                faults.setdefault(fault.message, fault)
        for attachment in others:
            for fault in holding(
                function.module, _other_faults(function.module, statement, attachment, subprogram)
            ):
                faults.setdefault(fault.message, fault)
    yield from (discarding(function.module, fault) for fault in faults.values())


@per_form
def _uses(form: Form) -> _Uses | None:
    node = form.node
    if not isinstance(node, ast.Instruction) or not is_sound(form):
        return None
    location = debug_attachment(node)
    written = location.metadata if location else None
    others = [each for each in node.attachments if each.kind.text == "!llvm.loop"]
    if not isinstance(node, ast.Alloca | ast.Store):
        others += [each for each in node.attachments if each.kind.text == "!DIAssignID"]
    if location or others or isinstance(node, ast.Call):
        slot = written.slot if isinstance(written, ast.MetadataRef) else None
        return _Uses(location, slot, tuple(others))
    return None


def _is_record(module: Module, statement: Statement) -> bool:
    node = statement.node
    is_debug = isinstance(node, ast.Call) and is_debug_call(statement, node)
    return is_debug and module.release in features.DEBUG_RECORDS


def _location_faults(
    module: Module,
    statement: Instruction,
    attachment: ast.Attachment,
    subprogram: Item | None,
) -> Faults:
    location = Item(module, statement, attachment.metadata)
    fixes = partial(_replacements, module, statement, attachment)
    if location.kind != "!DILocation":
        message = f"an instruction's `!dbg` must be a `!DILocation`, not {location.described}"
        yield Fault(location.span, message, fixes=fixes)
    for fault in _foreign(location, subprogram):
        yield fault._replace(fixes=fixes)
    owner = owner_of(location) if location.number("atomGroup") else None
    if owner and not named(module, owner).number("keyInstructions"):
        message = f"a location with `atomGroup:` needs `keyInstructions: true` in `{owner}`"
        yield Fault(location.span, message, features.KEY_INSTRUCTIONS)


def _foreign(location: Item, subprogram: Item | None) -> Faults:
    owner = _function_of(location) if subprogram and subprogram.name else None
    if subprogram and owner not in (None, subprogram.name):
        related = Related(location.home, "the location is defined here")
        message = f"this location is in `{owner}`, but the function is `{subprogram.name}`"
        yield Fault(location.span, message, ALL, (related,))


def _function_of(location: Item) -> str | None:
    seen = set()
    while location.has("inlinedAt"):
        seen.add(location.key)
        location = location["inlinedAt"]
        if location.kind != "!DILocation" or location.key in seen:
            raise Unresolved
    return owner_of(location)


def _other_faults(
    module: Module,
    statement: Statement,
    attachment: ast.Attachment,
    subprogram: Item | None,
) -> Faults:
    if attachment.kind.text == "!DIAssignID":
        callee = statement.node.callee if isinstance(statement.node, ast.Call) else None
        if isinstance(callee, ast.GlobalRef) and statement[callee].startswith("@llvm."):
            return
        message = "only an `alloca`, a `store` or a memory intrinsic can have `!DIAssignID`"
        fixes = removal(statement, attachment)
        yield Fault(
            statement.span(attachment.kind), message, features.ASSIGNMENT_TRACKING, fixes=fixes
        )
        return
    for operand in Item(module, statement, attachment.metadata).operands[1:]:
        if operand.kind == "!DILocation":
            yield from (
                f._replace(releases=features.LOOP_LOCATION_CHECK)
                for f in _foreign(operand, subprogram)
            )


def _unlocated_call(module: Module, statement: Instruction) -> Fault | None:
    call = statement.node
    if not isinstance(call, ast.Call) or not isinstance(call.callee, ast.GlobalRef):
        return None
    name = statement[call.callee]
    releases = _needing_location(module, name, call)
    if module.release not in releases:
        return None
    message = (
        f"this call needs a `!dbg` location because `{name}` has debug info and may be inlined"
    )
    return Fault(
        statement.span(call.callee), message, releases, (), lambda: borrow(module, statement)
    )


def _needing_location(module: Module, name: str, call: ast.Call) -> Releases:
    callee = module.find(name, ast.FunctionHeader)
    if callee is None or callee.node.signature is not call.signature:
        return NONE
    if attached_subprogram(module, callee) is None:
        return NONE
    never_inlined = callee.node.is_declaration or callee.node.linkage in _INTERPOSABLE
    return ALL - features.INLINABLE_CALLS_ONLY if never_inlined else ALL


def borrow(module: Module, statement: Instruction) -> Iterator[Fix]:
    for text in _locations_near(module, statement):
        yield Fix(f"Add `!dbg {text}`", [Edit(statement.span().after, f", !dbg {text}")])


def _replacements(
    module: Module, statement: Instruction, attachment: ast.Attachment
) -> Iterator[Fix]:
    for text in _locations_near(module, statement):
        yield Fix(f"Change to `!dbg {text}`", [Edit(statement.span(attachment.metadata), text)])


def _locations_near(module: Module, statement: Instruction) -> Iterator[str]:
    """At most one: the nearest that suits, from the same block if possible, or else line 0."""
    function = statement.block.function
    subprogram = attached_subprogram(module, function.header)
    if subprogram is None or subprogram.name is None:
        return
    function_of = Glances(module).function_of

    def distance(other: Instruction) -> tuple[bool, int, bool]:
        offset = other.index - statement.index
        return other.block is not statement.block, abs(offset), offset < 0

    suitable = [
        (distance(other), other.slots[uses.slot])
        for other, uses in planned(function.statements, _uses)
        if uses.slot is not None and function_of(other.slots[uses.slot]) == subprogram.name
    ]
    yield min(suitable)[1] if suitable else f"!DILocation(line: 0, scope: {subprogram.name})"
