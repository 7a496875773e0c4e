"""Runs a rule's checks on the attributes that LLVM's verifier comes to, and on no others.

LLVM judges a group only through its users. A fault within one group is still reported once, at the
group, and not at each of them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps
from itertools import product
from typing import NamedTuple, cast

from ll_lsp.checking.checks import Findings, chunk_check
from ll_lsp.checking.finding import Fix, Fixes, Related, Rule
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import ALL, Releases
from ll_lsp.model import Module, all_functions, derived
from ll_lsp.model.attribute_sites import is_verified_call, sites
from ll_lsp.model.attributes import AttributeSet, Owner, Written, group_named, group_names, merged
from ll_lsp.model.bodies import statements_by_form
from ll_lsp.model.intrinsic_calls import has_fixed_attributes, identify
from ll_lsp.model.module import while_held
from ll_lsp.syntax import Chunk, Form, Span, Statement, ast

SignatureCheck = Callable[[Module, Form, Owner], Findings]


def where_verified(check: SignatureCheck) -> Callable[[Module, Form], Findings]:
    """Makes a form check of `check(module, form, owner)`, which judges parameters and results.

    It is spared what LLVM never verifies: `callbr`, and the declarations of known intrinsics.
    """

    @wraps(check)
    def run(module: Module, form: Form) -> Findings:
        owner = form.node
        if not isinstance(owner, Owner) or not sites(form) or not _is_verified(owner):
            return ()
        findings = check(module, form, owner)
        return [f._replace(unless=partial(_is_dropped, module, f.place)) for f in findings]

    return run


def _is_verified(owner: Owner) -> bool:
    return isinstance(owner, ast.FunctionHeader) or is_verified_call(owner)


def _is_dropped(module: Module, place: Span | ast.Node, owner: Statement) -> bool:
    """Whether the attribute at `place` is lost as LLVM replaces an intrinsic's, or an old call."""
    node = owner.node
    if not isinstance(node, ast.Call):
        return has_fixed_attributes(module, cast("Statement[ast.FunctionHeader]", owner))
    name = owner[node.callee] if isinstance(node.callee, ast.GlobalRef) else ""
    upgrade = identify(module, name, node.signature).upgrade
    if upgrade is None or upgrade.new_name:
        return False
    if upgrade.dropped is None or not name.startswith("@llvm.mem"):
        return True
    return any(place in a.attributes for a in node.arguments[upgrade.dropped :][:1])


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


def remove(span: Span) -> list[Fix]:
    return [Fix(f"Remove `{span.text}`", [edits.remove_word(span)])]


class Fault(NamedTuple):
    """What is wrong with the attributes of a function or a call, those of its groups included."""

    culprit: Written
    message: str
    releases: Releases = ALL
    fixes: Callable[[Span], Iterable[Fix]] | None = None
    """Given where the culprit is written, this gives the fixes."""


_Check = Callable[[Module, AttributeSet], Iterable[Fault]]
_Key = tuple[Owner | None, tuple[str, ...]]
"""What statements with the same function attributes share: their node and their groups' names."""


_CHECKS: list[_Check] = []


def function_attribute_check(rule: Rule) -> Callable[[_Check], _Check]:
    """`check(module, attributes)` runs once for each distinct set of function attributes."""

    def register(check: _Check) -> _Check:
        _CHECKS.append(check)
        chunk_check(rule, when=_at_fault)(wraps(check)(partial(_findings, rule, check)))
        return check

    return register


def _findings(rule: Rule, check: _Check, module: Module, chunk: Chunk) -> Findings:
    for key, alike in _at_fault(module, chunk).items():
        for fault, statement in product(_faults(module, key).get(check, ()), alike):
            if place := _place_to_report(module, check, fault, statement):
                at, written = place
                related = [] if at is fault.culprit else [Related(written, "it is written here")]
                # A group's attribute may be right for its other users.
                fixes = partial(fault.fixes, written) if fault.fixes and not related else None
                span, message = statement.span(at), fault.message
                yield rule.at(span, message, releases=fault.releases, related=related, fixes=fixes)


@while_held
def _at_fault(module: Module, chunk: Chunk) -> dict[_Key, list[Statement]]:
    """The statements in whose attributes any check finds a fault. There are seldom any."""
    alike: dict[_Key, list[Statement]] = defaultdict(list)
    for form, statements in statements_by_form(module, chunk).items():
        node = form.node
        if isinstance(node, ast.AttributeGroup):
            for group in statements:
                if group_named(module, group[node.name]) is group:
                    alike[None, (group[node.name],)].append(group)
        elif isinstance(node, Owner) and node.attributes and _is_verified(node):
            for owner in cast("list[Statement[Owner]]", statements):
                alike[node, group_names(owner)].append(owner)
    return {key: statements for key, statements in alike.items() if _faults(module, key)}


@derived
def _faults(module: Module, key: _Key) -> dict[_Check, list[Fault]]:
    attributes, found = merged(module, *key), defaultdict(list)
    for check in _CHECKS:
        for fault in check(module, attributes):
            if module.release in fault.releases:
                found[check].append(fault)
    return found


def _has(module: Module, check: _Check, key: _Key, fault: Fault) -> bool:
    faults = _faults(module, key).get(check, ())
    return any(f.culprit is fault.culprit and f.message == fault.message for f in faults)


def _place_to_report(
    module: Module, check: _Check, fault: Fault, statement: Statement
) -> tuple[ast.Node, Span] | None:
    """Where a statement answers for a fault, if it does, and where the culprit is written."""
    node, culprit = statement.node, fault.culprit
    if isinstance(node, ast.AttributeGroup):
        users = _users(module, statement[node.name])
        is_judged = any(_has(module, check, (u.node, group_names(u)), fault) for u in users)
        return (culprit, statement.span(culprit)) if is_judged else None
    assert isinstance(node, Owner)
    if isinstance(node, ast.FunctionHeader) and _is_dropped(module, culprit, statement):
        return None
    if culprit in node.attributes:
        return culprit, statement.span(culprit)
    for reference in [each for each in node.attributes if isinstance(each, ast.GroupRef)]:
        group = group_named(module, statement[reference])
        if group and culprit in group.node.attributes:
            is_its_own = _has(module, check, (None, (statement[reference],)), fault)
            return None if is_its_own else (reference, group.span(culprit))
    return None


@derived
def _headers_by_group(module: Module) -> dict[str, list[Statement[ast.FunctionHeader]]]:
    found = defaultdict(list)
    for header in module.entities(ast.FunctionHeader):
        for group in group_names(header):
            found[group].append(header)
    return found


def _users(module: Module, group: str) -> Iterator[Statement[Owner]]:
    for header in _headers_by_group(module).get(group, ()):
        if not has_fixed_attributes(module, header):
            yield header
    for function in all_functions(module, mentioning=group):
        for call in function.all(ast.Call):
            if group in call.slots and is_verified_call(call.node):
                yield call
