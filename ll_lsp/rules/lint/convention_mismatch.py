"""A call whose calling convention is not its callee's."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import Kind, Mismatch, convention_of
from ll_lsp.analysis.mismatched_calls import (
    alike,
    count_alike,
    has_replaceable_calls,
    mismatched_calls,
)
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.call_sites import CallSite, mismatches_in
from ll_lsp.edit.headers import set_convention
from ll_lsp.llvm import conventions
from ll_lsp.llvm.conventions import ENTRY_POINTS
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.model import Function
from ll_lsp.model.calls import is_musttail

_EXAMPLE = """\
define fastcc void @step() {
  ret void
}
define void @kernel() {
  call void @step()
  ret void
}"""

CONVENTION_MISMATCH = Rule(
    "convention-mismatch",
    Severity.WARNING,
    "Reports a call whose calling convention is not its callee's.",
    why="A call does not inherit its callee's convention, and LLVM accepts the difference without "
    "a word. Running such a call is undefined behaviour, so the optimiser replaces it, and all "
    "that only it leads to, with `unreachable`. A pass that rebuilds a call must copy the "
    "convention with `setCallingConv`.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("call void", "call fastcc void"),
    fix="Changes this call, all such calls, or the callee. Changing calls is safe when the callee "
    "is defined in the module and the linker cannot replace it. A declaration or a `weak` "
    "definition may be the side that is wrong.",
)


_UNDEFINED = "this is undefined behaviour"


@function_check(CONVENTION_MISMATCH, when=mismatched_calls)
def calling_conventions(function: Function) -> Findings:
    for site, mismatch in mismatches_in(function, Kind.CONVENTION):
        call, header = site.call.node, site.header
        ours, theirs = _describe(convention_of(call)), _describe(convention_of(header))
        if mismatch.harmless:
            consequence = "it works only because the target treats the two alike here"
        elif header.is_declaration:
            consequence = f"{_UNDEFINED}: the two sides look for values in different places"
        else:
            consequence = f"{_UNDEFINED}, and the optimiser will make it `unreachable`"
        yield CONVENTION_MISMATCH.at(
            site.call.span(call.convention or call.callee),
            f"this call uses {ours} but {site.name} uses {theirs}; {consequence}",
            severity=Severity.HINT if mismatch.harmless else None,
            related=[site.note(header.convention, f"{site.name} uses {theirs}")],
            fixes=partial(_fixes, site, mismatch),
        )


def _describe(number: int) -> str:
    return "the C convention" if number == conventions.C else f"`{conventions.spelling(number)}`"


def _fixes(site: CallSite, mismatch: Mismatch) -> Iterator[Fix]:
    ours, theirs = convention_of(site.call.node), convention_of(site.header)
    is_replaceable = site.callee.replaceable or site.header.linkage in REPLACEABLE
    safe = not (site.header.is_declaration or is_replaceable)
    if theirs not in ENTRY_POINTS and not is_musttail(site.call.node):
        yield Fix(f"Call with {_describe(theirs)}", [set_convention(site.call, theirs)], safe)
        if (count := count_alike(site.callee, mismatch)) > 1:
            changes = (set_convention(call, theirs) for call, _ in alike(site.callee, mismatch))
            title = f"Make all {count} such calls to {site.name} use {_describe(theirs)}"
            yield Fix(title, changes, safe and not has_replaceable_calls(site.callee))
    if ours not in ENTRY_POINTS and (ours == conventions.C or not site.header.signature.variadic):
        title = f"Change {site.name} to use {_describe(ours)}"
        yield Fix(title, [set_convention(site.callee.header, ours)])
