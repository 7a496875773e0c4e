"""A call whose arguments, result or function type are not its callee's."""

from collections.abc import Iterator

from ll_lsp.analysis.call_mismatches import Kind, Mismatch, needs_exact_type
from ll_lsp.checking.finding import Finding, Fixes, Related, Rule, Severity
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL
from ll_lsp.model.intrinsic_calls import is_consistent
from ll_lsp.rules.calls import signature_fixes
from ll_lsp.rules.calls.site import Site
from ll_lsp.syntax import ast

_WHEN_AN_ERROR = (
    " It is an error where LLVM rejects it: with typed pointers, for an intrinsic, and where the "
    "arguments do not fit the function type that the call spells out."
)


def _example(declaration: str, call: str) -> str:
    return f"{declaration}\ndefine void @caller(ptr %p, i32 %n) {{\n  {call}\n  ret void\n}}"


ARGUMENT_COUNT = Rule(
    "argument-count",
    Severity.WARNING,
    "Reports a call with fewer or more arguments than its callee has parameters.",
    why="With opaque pointers LLVM accepts such a call. Running it is undefined behaviour: a "
    "missing argument is whatever was left in its register." + _WHEN_AN_ERROR,
    bad=_example("declare void @fill(ptr, i32)", "call void @fill(ptr %p)"),
    good=_example("declare void @fill(ptr, i32)", "call void @fill(ptr %p, i32 %n)"),
    fix="Passes a value that is in scope (the caller's like-named parameter first, `poison` last), "
    "drops the surplus argument, or adds the parameter. Unsafe: it guesses.",
)
ARGUMENT_TYPE = Rule(
    "argument-type",
    Severity.WARNING,
    "Reports an argument whose type is not its parameter's.",
    why="LLVM converts nothing at a call. The callee reads bits that were never set, or looks in "
    "another register." + _WHEN_AN_ERROR,
    bad=_example("declare ptr @malloc(i64)", "%m = call ptr @malloc(i32 %n)"),
    good=_example(
        "declare ptr @malloc(i64)", "%size = zext i32 %n to i64\n  %m = call ptr @malloc(i64 %size)"
    ),
    fix="Inserts a cast. Unsafe: it guesses whether the value is signed.",
)
RETURN_TYPE = Rule(
    "return-type",
    Severity.WARNING,
    "Reports a call whose result type is not its callee's.",
    why="The caller reads bits that the callee never set, or looks in another register."
    + _WHEN_AN_ERROR,
    bad=_example("declare i64 @strlen(ptr)", "%length = call i32 @strlen(ptr %p)"),
    good=_example("declare i64 @strlen(ptr)", "%length = call i64 @strlen(ptr %p)"),
    fix="Gives the call the callee's type and casts the result for its uses. Unsafe: it guesses.",
)
VARIADIC_MISMATCH = Rule(
    "variadic-mismatch",
    Severity.WARNING,
    "Reports a call that does not spell out its variadic callee's type, or spells out another.",
    why="Without the function type, a call passes every argument as a fixed one. Many targets pass "
    "variadic arguments differently, so `printf` prints rubbish on some machines only."
    + _WHEN_AN_ERROR,
    bad=_example("declare i32 @printf(ptr, ...)", "%r = call i32 @printf(ptr %p, i32 %n)"),
    good=_example(
        "declare i32 @printf(ptr, ...)", "%r = call i32 (ptr, ...) @printf(ptr %p, i32 %n)"
    ),
    fix="Writes out the callee's type. Safe: the call then does what it evidently says.",
)


def report(site: Site, found: list[Mismatch]) -> Iterator[Finding]:
    call, header = site.call.node, site.header
    counted = [
        m.position for m in found if m.kind in (Kind.MISSING_ARGUMENT, Kind.SURPLUS_ARGUMENT)
    ]
    if counted:
        yield _count(site, counted)
    for mismatch in found:
        if mismatch.kind is Kind.ARGUMENT_TYPE:
            yield _argument_type(site, mismatch.position)
        elif mismatch.kind is Kind.RESULT_TYPE:
            returns = f"{site.name} returns `{header.signature.result}`"
            yield _finding(
                site,
                RETURN_TYPE,
                call.type_ref,
                f"{returns}, but this call expects `{call.signature.result}`",
                "LLVM does not convert a result, so this is undefined behaviour",
                site.note(header.result, returns),
                lambda: signature_fixes.for_result(site),
            )
        elif mismatch.kind is Kind.FUNCTION_TYPE:
            finding = _finding(
                site,
                VARIADIC_MISMATCH,
                call.type_ref,
                f"{site.name} has the type `{header.signature}`, but this call uses "
                f"`{call.signature}`",
                "many targets pass variadic arguments differently from fixed ones",
                site.note(header.parameter_list, f"the parameters of {site.name}"),
                lambda: signature_fixes.for_function_type(site),
            )
            harmless = mismatch.harmless and finding.severity is Severity.WARNING
            yield finding._replace(severity=Severity.HINT) if harmless else finding


def _count(site: Site, positions: list[int]) -> Finding:
    call, header = site.call.node, site.header
    given, wanted = len(call.arguments), len(header.parameters)
    least = "at least " if header.signature.variadic else ""
    takes = f"{site.name} takes {least}{wanted} argument{'' if wanted == 1 else 's'}"
    missing = given < wanted
    return _finding(
        site,
        ARGUMENT_COUNT,
        call.argument_list if missing else call.arguments[positions[0]],
        f"{takes}, but this call passes {given}",
        "this is undefined behaviour" + (": the callee reads a value that was never set" * missing),
        site.note(header.parameter_list, takes),
        lambda: (signature_fixes.for_missing if missing else signature_fixes.for_surplus)(site),
    )


def _argument_type(site: Site, index: int) -> Finding:
    argument, parameter = site.call.node.arguments[index], site.header.parameters[index]
    expects = f"{site.parameter(index)} of {site.name} is `{parameter.type_ref.type}`"
    return _finding(
        site,
        ARGUMENT_TYPE,
        argument.type_ref,
        f"{expects}, but this call passes `{argument.type_ref.type}`",
        "LLVM does not convert an argument, so this is undefined behaviour",
        site.note(parameter, expects),
        lambda: signature_fixes.for_argument(site, index),
    )


def _finding(
    site: Site, rule: Rule, place: ast.Node, fault: str, harm: str, note: Related, fixes: Fixes
) -> Finding:
    """An error where LLVM rejects the call; else a warning that says what harm it does."""
    is_intrinsic = site.callee.direct and site.callee.name.startswith("@llvm.")
    if is_intrinsic or not is_consistent(site.call.node):
        releases = ALL
    elif needs_exact_type(site.module, site.call):
        releases = features.TYPED_POINTERS
    else:
        return rule.at(place, f"{fault}; {harm}", related=[note], fixes=fixes)
    if is_intrinsic and site.call.node.signature.erased is site.header.signature.erased:
        releases = features.TYPED_POINTERS if is_consistent(site.call.node) else ALL
    return rule.at(
        place, fault, severity=Severity.ERROR, releases=releases, related=[note], fixes=fixes
    )
