"""Runs checks over a function's or a call's own attributes, with those of its groups.

LLVM judges a group only through its users. A fault within one group is still reported once, at
the group, and not at each of them.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.checking.finding import Finding, Fix, Related, Rule
from ll_lsp.edit import edits
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.releases import ALL, Releases
from ll_lsp.model.bodies import all_functions
from ll_lsp.model.intrinsic_calls import has_fixed_attributes
from ll_lsp.model.module import Module, derived
from ll_lsp.rules.attributes.sites import Owner, is_verified_call
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span, Statement

Written = ast.Attribute | ast.StringAttribute
Mend = Callable[[Span], Iterable[Fix]]
"""Gives the fixes for the attribute at a span."""


class AttributeSet(NamedTuple):
    by_name: dict[str, Written]
    """A string attribute's name is its key, in quotes."""
    owner: Owner | None
    """None for a group by itself."""
    complete: bool
    """False if a misspelt attribute or a broken group may have been meant to add something."""

    def keyword(self, name: str) -> ast.Attribute | None:
        found = self.by_name.get(name)
        return found if isinstance(found, ast.Attribute) else None

    def string(self, key: str) -> ast.StringAttribute | None:
        found = self.by_name.get(f'"{key}"')
        return found if isinstance(found, ast.StringAttribute) else None


class Fault(NamedTuple):
    rule: Rule
    culprit: Written
    message: str
    releases: Releases = ALL
    mend: Mend | None = None


SetCheck = Callable[[Module, AttributeSet], Iterable[Fault]]
_SET_CHECKS: list[SetCheck] = []


def set_check(check: SetCheck) -> SetCheck:
    _SET_CHECKS.append(check)
    return check


def remove(span: Span) -> list[Fix]:
    return [Fix(f"Remove `{span.text}`", [edits.remove_word(span)])]


def attribute_set(module: Module, owner: Statement[Owner]) -> AttributeSet:
    return _merged(module, owner.node, _group_names(owner))


def _has_attributes(node: Owner) -> bool:
    return bool(node.attributes) and (is_verified_call(node) or not isinstance(node, ast.Call))


@statement_check(on=(ast.FunctionHeader, ast.Call), when=_has_attributes)
def _owners(module: Module, owner: Statement[Owner], node: Owner) -> Findings:
    for fault in _owner_faults(module, owner):
        if fault.culprit in node.attributes:
            yield _finding(fault, fault.culprit, owner.span(fault.culprit))
            continue
        for reference in [each for each in node.attributes if isinstance(each, ast.GroupRef)]:
            group = _group(module, owner[reference])
            if group is None or fault.culprit not in group.node.attributes:
                continue
            if not any(_same(fault, own) for own in _faults(module, None, (owner[reference],))):
                written = group.span(fault.culprit)
                yield _finding(fault, reference, written, Related(written, "it is written here"))
            break


@statement_check(on=ast.AttributeGroup)
def _groups(module: Module, group: Statement[ast.AttributeGroup], _: ast.Node) -> Findings:
    name = group[group.node.name]
    if _group(module, name) is not group:
        return
    for fault in _faults(module, None, (name,)):
        judged = (found for user in _users(module, name) for found in _owner_faults(module, user))
        if any(_same(fault, found) for found in judged):
            yield _finding(fault, fault.culprit, group.span(fault.culprit))


def _same(one: Fault, other: Fault) -> bool:
    return one.culprit is other.culprit and one.message == other.message


def _finding(fault: Fault, place: ast.Node, written: Span, *related: Related) -> Finding:
    mend = fault.mend
    # A group's attribute may be right for its other users.
    fixes = (lambda: mend(written)) if mend and not related else None
    return fault.rule.at(
        place, fault.message, releases=fault.releases, related=related, fixes=fixes
    )


def _users(module: Module, group: str) -> Iterator[Statement[Owner]]:
    for header in module.entities(ast.FunctionHeader):
        if group in header.slots:
            yield header
    for function in all_functions(module, mentioning=group):
        for call in function.all(ast.Call):
            if group in call.slots and is_verified_call(call.node):
                yield call


def _owner_faults(module: Module, owner: Statement[Owner]) -> list[Fault]:
    faults = _faults(module, owner.node, _group_names(owner))
    if faults and isinstance(owner.node, ast.FunctionHeader):
        header = cast("Statement[ast.FunctionHeader]", owner)
        return [] if has_fixed_attributes(module, header) else faults
    return faults


def _group_names(owner: Statement[Owner]) -> tuple[str, ...]:
    return tuple([owner[a] for a in owner.node.attributes if isinstance(a, ast.GroupRef)])


def _group(module: Module, name: str) -> Statement[ast.AttributeGroup] | None:
    """A group's last definition replaces the others."""
    return next(reversed(module.find_all(name, ast.AttributeGroup)), None)


@derived
def _faults(module: Module, owner: Owner | None, groups: tuple[str, ...]) -> list[Fault]:
    attributes = _merged(module, owner, groups)
    faults = (fault for check in _SET_CHECKS for fault in check(module, attributes))
    return [fault for fault in faults if module.release in fault.releases]


@derived
def _merged(module: Module, owner: Owner | None, groups: tuple[str, ...]) -> AttributeSet:
    written = list(owner.attributes) if owner else []
    complete = True
    for name in groups:
        if group := _group(module, name):
            written += group.node.attributes
        elif module.lookup(name):
            complete = False
    by_name: dict[str, Written] = {}
    for attribute in written:
        if isinstance(attribute, ast.StringAttribute):
            by_name[f'"{attribute.key}"'] = attribute
        elif isinstance(attribute, ast.Attribute):
            by_name[attribute.name] = attribute
            complete &= attribute.name in ATTRIBUTES
    return AttributeSet(by_name, owner, complete)
