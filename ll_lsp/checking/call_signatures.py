"""The severity and the edits that the rules about a call's signature share."""

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES, needs_exact_type
from ll_lsp.checking.call_sites import CallSite
from ll_lsp.checking.finding import Finding, Fixes, Related, Rule, Severity
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.releases import ALL
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model.calls import is_musttail
from ll_lsp.model.intrinsic_calls import is_consistent
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

WHEN_AN_ERROR = (
    " It is an error where LLVM rejects it: with typed pointers, for an intrinsic, and where the "
    "arguments do not fit the function type that the call spells out."
)


def example(declaration: str, call: str) -> str:
    return f"{declaration}\ndefine void @caller(ptr %p, i32 %n) {{\n  {call}\n  ret void\n}}"


def signature_finding(
    site: CallSite, rule: Rule, place: ast.Node, fault: str, harm: str, note: Related, fixes: Fixes
) -> Finding:
    """The finding is an error if LLVM rejects the call, and else a warning that names the harm."""
    span = site.call.span(place)
    is_intrinsic = site.callee.direct and site.callee.name.startswith("@llvm.")
    if is_intrinsic or not is_consistent(site.call.node):
        releases = ALL
    elif needs_exact_type(site.call.module, site.call):
        releases = features.TYPED_POINTERS
    else:
        return rule.at(span, f"{fault}; {harm}", related=[note], fixes=fixes)
    if is_intrinsic and site.call.node.signature.erased is site.header.signature.erased:
        releases = features.TYPED_POINTERS if is_consistent(site.call.node) else ALL
    return rule.at(
        span, fault, severity=Severity.ERROR, releases=releases, related=[note], fixes=fixes
    )


def argument_text(site: CallSite, index: int, value: str) -> str:
    parameter = site.header.parameters[index]
    return " ".join(
        [str(parameter.type_ref.type), *abi_words(site.callee.header, parameter.attributes), value]
    )


def abi_words(holder: Statement, written: ast.Attributes) -> list[str]:
    kept = (a for a in written if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES)
    return [holder.text(attribute) for attribute in kept]


def can_retype(site: CallSite) -> bool:
    """With typed pointers, a local or an alias that is called has a type of its own to keep."""
    callee = site.call.node.callee
    if is_musttail(site.call.node):
        return False
    if not site.call.module.typed_pointers or site.callee.direct:
        return True
    if isinstance(callee, ast.GlobalRef):
        alias = site.call.module.find(site.call[callee], ast.Alias)
        return alias is not None and alias.node.value_type is site.header.signature
    return isinstance(callee, ast.ConstantExpression)


def retype(site: CallSite, result: bool = False) -> list[Edit]:
    """Gives the call the callee's function type; its result type only if `result` is set."""
    call, wanted = site.call, site.header.signature
    node = call.node
    returned = wanted.result if result else node.signature.result
    written: Type = returned
    if wanted.variadic or isinstance(node.type_ref.type, FunctionType):
        fits = len(node.arguments) >= len(wanted.parameters)
        own = node.signature if result and not fits else wanted
        written = FunctionType(returned, own.parameters, own.variadic)
        if not own.variadic and not result:
            written = returned
    changes = (
        [] if written is node.type_ref.type else [Edit(call.span(node.type_ref), str(written))]
    )
    if site.call.module.typed_pointers and isinstance(node.callee, ast.ConstantExpression):
        changes.append(Edit(call.span(node.callee), site.callee.name))
    return changes
