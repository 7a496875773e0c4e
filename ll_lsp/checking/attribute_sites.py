"""The places in a statement that carry attributes, and the check that goes through them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ll_lsp.checking.checks import Findings, form_check, statement_check
from ll_lsp.checking.finding import Finding, Fix, Fixes
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition
from ll_lsp.llvm.types import Type
from ll_lsp.model import Module, derived
from ll_lsp.model.attributes import carriers
from ll_lsp.model.intrinsic_calls import has_fixed_attributes, identify
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, Span, Statement, per_form

Owner = ast.FunctionHeader | ast.Call


class Site(NamedTuple):
    place: AttrPosition
    attributes: ast.Attributes
    keywords: dict[str, ast.Attribute]
    """The keyword attributes that can stand in such a place. Other checks report the rest."""
    type: Type | None
    position: int
    """Of a parameter or an argument."""


_KEYWORDS = {
    place: frozenset(name for name, info in ATTRIBUTES.items() if info.places[place])
    for place in AttrPosition
}


@per_form
def sites(form: Form) -> list[Site]:
    """Those that have any attributes."""
    node = form.node
    found = []
    if isinstance(node, Owner):
        if node.result_attributes:
            found.append(_site(AttrPosition.RESULT, node.result_attributes, node.signature.result))
        for position, item in enumerate(carriers(node)):
            if item.attributes:
                found.append(
                    _site(AttrPosition.PARAMETER, item.attributes, item.type_ref.type, position)
                )
    if isinstance(node, Owner | ast.Variable | ast.AttributeGroup) and node.attributes:
        found.append(_site(AttrPosition.FUNCTION, node.attributes))
    return found


def _site(
    place: AttrPosition, written: ast.Attributes, type_: Type | None = None, position: int = -1
) -> Site:
    allowed = _KEYWORDS[place]
    keywords = {a.name: a for a in written if isinstance(a, ast.Attribute) and a.name in allowed}
    return Site(place, written, keywords, type_, position)


def removal(form: Form, attribute: ast.Node) -> Fixes:
    """The fix that deletes an attribute and one space beside it."""

    def fixes() -> Iterator[Fix]:
        start, end = attribute.start, attribute.end
        if any(token.end == start - 1 for token in form.tokens):
            start -= 1
        elif any(token.start == end + 1 for token in form.tokens):
            end += 1
        what = f"`{attribute.name}`" if isinstance(attribute, ast.Attribute) else "the attribute"
        yield Fix(f"Remove {what}", [Edit(ast.between(start, end), "")])

    return fixes


SignatureCheck = Callable[[Module, Form, Owner], Findings]
_SIGNATURE_CHECKS: list[SignatureCheck] = []


def signature_check(check: SignatureCheck) -> SignatureCheck:
    """`check(module, form, owner)` judges the attributes of parameters and results.

    It is spared what LLVM never verifies: `callbr`, and the declarations of known intrinsics.
    """
    _SIGNATURE_CHECKS.append(check)
    return check


def is_verified_call(node: ast.Node) -> bool:
    return isinstance(node, ast.Call) and node.opcode != "callbr"


@form_check(on=Form)
def _calls(module: Module, form: Form) -> Findings:
    findings = _findings(module, form) if is_verified_call(form.node) and sites(form) else ()
    return [f._replace(unless=partial(_is_dropped, module, f.place)) for f in findings]


def _is_dropped(module: Module, place: Span | ast.Node, call: Statement) -> bool:
    """Whether the attribute at `place` is lost as LLVM rewrites a call of an old intrinsic."""
    node = call.node
    assert isinstance(node, ast.Call)
    name = call[node.callee] if isinstance(node.callee, ast.GlobalRef) else ""
    upgrade = identify(module, name, node.signature).upgrade
    if upgrade is None or upgrade.new_name:
        return False
    if upgrade.dropped is None or not name.startswith("@llvm.mem"):
        return True
    return any(place in a.attributes for a in node.arguments[upgrade.dropped :][:1])


@statement_check(on=ast.FunctionHeader)
def _headers(module: Module, header: Statement[ast.FunctionHeader], _: ast.Node) -> Findings:
    findings = _findings(module, header.form)
    return () if findings and has_fixed_attributes(module, header) else findings


@derived
def _findings(module: Module, form: Form) -> list[Finding]:
    owner = form.node
    assert isinstance(owner, Owner)
    return [finding for check in _SIGNATURE_CHECKS for finding in check(module, form, owner)]
