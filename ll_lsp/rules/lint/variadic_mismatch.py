"""A call whose arguments fit, but whose function type is not its callee's."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis.call_mismatches import Kind
from ll_lsp.analysis.mismatched_calls import mismatched_calls
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.call_sites import WHEN_AN_ERROR, CallSite, example, mismatches_in
from ll_lsp.model import Function

VARIADIC_MISMATCH = Rule(
    "variadic-mismatch",
    Severity.WARNING,
    "Reports a call that does not spell out its variadic callee's type, or spells out another.",
    why="Without the function type, a call passes every argument as a fixed one. Many targets pass "
    "variadic arguments differently, so `printf` prints rubbish on some machines only."
    + WHEN_AN_ERROR,
    bad=example("declare i32 @printf(ptr, ...)", "%r = call i32 @printf(ptr %p, i32 %n)"),
    good=example(
        "declare i32 @printf(ptr, ...)", "%r = call i32 (ptr, ...) @printf(ptr %p, i32 %n)"
    ),
    fix="Writes out the callee's type. Safe: the call then does what it evidently says.",
)


@function_check(VARIADIC_MISMATCH, when=mismatched_calls)
def function_types(function: Function) -> Findings:
    for site, mismatch in mismatches_in(function, Kind.FUNCTION_TYPE):
        ours, theirs = site.call.node.signature, site.header.signature
        finding = site.signature_finding(
            VARIADIC_MISMATCH,
            site.call.node.type_ref,
            f"{site.name} has the type `{theirs}`, but this call uses `{ours}`",
            "many targets pass variadic arguments differently from fixed ones",
            site.note(site.header.parameter_list, f"the parameters of {site.name}"),
            partial(_fixes, site),
        )
        harmless = mismatch.harmless and finding.severity is Severity.WARNING
        yield finding._replace(severity=Severity.HINT) if harmless else finding


def _fixes(site: CallSite) -> Iterator[Fix]:
    if site.can_retype:
        title = f"Call it as `{site.header.signature}`"
        yield Fix(title, site.retype(), safe=site.header.signature.variadic)
