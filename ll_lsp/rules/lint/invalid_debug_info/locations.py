"""The `!dbg` locations of a function's instructions."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.analysis.debug_info.locations import location_near
from ll_lsp.analysis.debug_info.reach import is_debug_call
from ll_lsp.analysis.debug_info.scopes import (
    attached_subprogram,
    debug_attachment,
    owner_of,
)
from ll_lsp.analysis.debug_info.summaries import NodeSummaries
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import Findings, Fix, Related, function_check
from ll_lsp.checking.metadata import Fault, Faults, attachment_removal, discarding, first, holding
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features
from ll_lsp.model import Function, Instruction
from ll_lsp.model.metadata.nodes import Metadata, Unresolved, named
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.rules.lint.invalid_debug_info.rule import INVALID_DEBUG_INFO
from ll_lsp.syntax import Form, ast, per_form

_MEMORY_INTRINSIC = lazy.regex(r"@llvm\.mem(cpy|move|set)\b(?!\.element)")


class _Uses(NamedTuple):
    """What an instruction has to do with debug info."""

    location: ast.Attachment | None
    slot: int | None
    """The slot of the location's name."""
    others: tuple[ast.Attachment, ...]


@function_check(INVALID_DEBUG_INFO)
def locations(function: Function) -> Findings:
    module = function.module
    if "!" not in function.header.chunk.text or not is_verified(module):
        return ()
    subprogram = attached_subprogram(module, function.header)
    own = subprogram.name if subprogram else None
    function_of = NodeSummaries(module).function_of
    sound = set()
    faults: dict[str, Fault] = {}
    for statement, (location, slot, others) in planned(function.statements, _uses):
        if location is None or (slot is not None and (name := statement.slots[slot]) in sound):
            pass
        elif slot is not None and (owner := function_of(name)) and own in (None, owner):
            sound.add(name)
        else:
            fault = first(module, _location_faults(statement, location, subprogram))
            if fault and not _is_record(statement):
                faults.setdefault(fault.message, fault)
        for attachment in others:
            for fault in holding(module, _other_faults(statement, attachment, subprogram)):
                faults.setdefault(fault.message, fault)
    return [discarding(INVALID_DEBUG_INFO, module, fault) for fault in faults.values()]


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
    if location or others:
        slot = written.slot if isinstance(written, ast.MetadataRef) else None
        return _Uses(location, slot, tuple(others))
    return None


def _is_record(statement: Instruction) -> bool:
    node = statement.node
    is_debug = isinstance(node, ast.Call) and is_debug_call(statement, node)
    return is_debug and statement.module.release in features.DEBUG_RECORDS


def _location_faults(
    statement: Instruction, attachment: ast.Attachment, subprogram: Metadata | None
) -> Faults:
    location = Metadata(statement.module, statement, attachment.metadata)
    fixes = partial(_replacement, statement, attachment)
    if location.kind != "!DILocation":
        message = f"an instruction's `!dbg` must be a `!DILocation`, not {location.described}"
        yield Fault(location.span, message, fixes=fixes)
    for fault in _foreign(location, subprogram):
        yield fault._replace(fixes=fixes)
    owner = owner_of(location) if location.number("atomGroup") else None
    if owner and not named(statement.module, owner).number("keyInstructions"):
        message = f"a location with `atomGroup:` needs `keyInstructions: true` in `{owner}`"
        yield Fault(location.span, message, features.KEY_INSTRUCTIONS)


def _foreign(location: Metadata, subprogram: Metadata | None) -> Faults:
    owner = _function_of(location) if subprogram and subprogram.name else None
    if subprogram and owner not in (None, subprogram.name):
        related = Related(location.home, "the location is defined here")
        message = f"this location is in `{owner}`, but the function is `{subprogram.name}`"
        yield Fault(location.span, message, ALL, (related,))


def _function_of(location: Metadata) -> str | None:
    seen = set()
    while location.has("inlinedAt"):
        seen.add(location.key)
        location = location["inlinedAt"]
        if location.kind != "!DILocation" or location.key in seen:
            raise Unresolved
    return owner_of(location)


def _other_faults(
    statement: Instruction, attachment: ast.Attachment, subprogram: Metadata | None
) -> Faults:
    if attachment.kind.text == "!DIAssignID":
        name, releases = statement.callee_name, features.ASSIGNMENT_TRACKING
        if _MEMORY_INTRINSIC.match(name):
            return
        if name.startswith("@llvm."):
            releases -= features.ASSIGNING_INTRINSICS
        message = "only an `alloca`, a `store` or a memory intrinsic can have `!DIAssignID`"
        fixes = attachment_removal(statement, attachment)
        yield Fault(statement.span(attachment.kind), message, releases, fixes=fixes)
        return
    for operand in Metadata(statement.module, statement, attachment.metadata).operands[1:]:
        if operand.kind == "!DILocation":
            for fault in _foreign(operand, subprogram):
                yield fault._replace(releases=features.LOOP_LOCATION_CHECK)


def _replacement(statement: Instruction, attachment: ast.Attachment) -> Iterator[Fix]:
    if text := location_near(statement):
        yield Fix(f"Change to `!dbg {text}`", [Edit(statement.span(attachment.metadata), text)])
