"""Calls that need a `!dbg` location and have none."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.debug_info.locations import location_near
from ll_lsp.analysis.debug_info.records import readings
from ll_lsp.analysis.debug_info.scopes import attached_subprogram, debug_attachment
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.metadata import Fault, debug_example, discarding
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, Releases, features
from ll_lsp.llvm.releases import NONE
from ll_lsp.model import Function, Instruction
from ll_lsp.model.metadata.nodes import Metadata, Unresolved
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned
from ll_lsp.syntax import Form, ast, per_form

MISSING_DEBUG_LOCATION = Rule(
    "missing-debug-location",
    Severity.WARNING,
    "Reports a call that needs a `!dbg` location and has none.",
    why="When both caller and callee have debug info, the inliner needs the call's location. "
    "Without it LLVM discards all of the module's debug info. So it does for a call to an "
    "`llvm.dbg` intrinsic, but for `llvm.dbg.label`, where it rejects the file.",
    bad=debug_example("call void @work()"),
    good=debug_example("call void @work(), !dbg !3"),
    fix="Borrows the location of the nearest instruction. Unsafe: it guesses the source line.",
)

_INTERPOSABLE = ("weak", "linkonce", "extern_weak")


@function_check(MISSING_DEBUG_LOCATION)
def unlocated_calls(function: Function) -> Findings:
    module, text = function.module, function.header.chunk.text
    if ("!" not in text and "dbg" not in text) or not is_verified(module):
        return
    for call, callee in planned(function.all(ast.Call), _unlocated_callee):
        name, as_records = call[callee], readings(call.form)
        if as_records and name in as_records[1]:
            yield _of_intrinsic(call, as_records[1][name].operands.get("label"))
        own = attached_subprogram(module, function.header)
        if own and own.name and module.release in (needing := _needing(call)):
            message = f"this call needs a `!dbg` location because `{name}` has debug info"
            message += " and may be inlined"
            fault = Fault(call.span(callee), message, needing, fixes=partial(_borrow, call))
            yield discarding(MISSING_DEBUG_LOCATION, module, fault)


@per_form
def _unlocated_callee(form: Form) -> ast.GlobalRef | None:
    node = form.node
    assert isinstance(node, ast.Call)
    is_unlocated = is_sound(form) and not debug_attachment(node)
    return node.callee if is_unlocated and isinstance(node.callee, ast.GlobalRef) else None


def _of_intrinsic(call: Instruction[ast.Call], label: ast.Metadata | None) -> Finding:
    module, message = call.module, "a call to a debug intrinsic needs a `!dbg` location"
    fault = Fault(call.span(call.node.callee), message, fixes=partial(_borrow, call))
    # Before records, LLVM discards a label of the wrong kind without looking for its location.
    if label and (module.release in features.DEBUG_RECORDS or _may_be_label(call, label)):
        return fault.reported(MISSING_DEBUG_LOCATION, Severity.ERROR)
    return discarding(MISSING_DEBUG_LOCATION, module, fault)


def _may_be_label(call: Instruction, written: ast.Metadata) -> bool:
    try:
        return Metadata(call.module, call, written).kind == "!DILabel"
    except Unresolved:
        return True


def _needing(call: Instruction[ast.Call]) -> Releases:
    """The releases that want a location on a call, as they may inline it."""
    callee = call.called_function
    if callee is None or attached_subprogram(call.module, callee) is None:
        return NONE
    never_inlined = callee.node.is_declaration or callee.node.linkage in _INTERPOSABLE
    return ALL - features.INLINABLE_CALLS_ONLY if never_inlined else ALL


def _borrow(call: Instruction) -> Iterator[Fix]:
    if text := location_near(call):
        yield Fix(f"Add `!dbg {text}`", [Edit(call.span().after, f", !dbg {text}")])
