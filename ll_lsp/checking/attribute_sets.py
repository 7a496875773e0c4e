"""Runs checks over a function's or a call's own attributes, with those of its groups.

LLVM judges a group only through its users. A fault within one group is still reported once, at
the group, and not at each of them.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, cast

from ll_lsp.checking.attribute_sites import Owner, is_verified_call
from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.checking.finding import Finding, Fix, Related, Rule
from ll_lsp.edit import edits
from ll_lsp.llvm.releases import ALL, Releases
from ll_lsp.model import Module, all_functions, derived
from ll_lsp.model.attributes import AttributeSet, Written, group_named, group_names, merged
from ll_lsp.model.intrinsic_calls import has_fixed_attributes
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span, Statement

Mend = Callable[[Span], Iterable[Fix]]
"""Gives the fixes for the attribute at a span."""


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


def _has_attributes(node: Owner) -> bool:
    return bool(node.attributes) and (is_verified_call(node) or not isinstance(node, ast.Call))


@statement_check(on=(ast.FunctionHeader, ast.Call), when=_has_attributes)
def _owners(module: Module, owner: Statement[Owner], node: Owner) -> Findings:
    for fault in _owner_faults(module, owner):
        if fault.culprit in node.attributes:
            yield _finding(fault, fault.culprit, owner.span(fault.culprit))
            continue
        for reference in [each for each in node.attributes if isinstance(each, ast.GroupRef)]:
            group = group_named(module, owner[reference])
            if group is None or fault.culprit not in group.node.attributes:
                continue
            if not any(_same(fault, own) for own in _faults(module, None, (owner[reference],))):
                written = group.span(fault.culprit)
                yield _finding(fault, reference, written, Related(written, "it is written here"))
            break


@statement_check(on=ast.AttributeGroup)
def _groups(module: Module, group: Statement[ast.AttributeGroup], _: ast.Node) -> Findings:
    name = group[group.node.name]
    if group_named(module, name) is not group:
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
    faults = _faults(module, owner.node, group_names(owner))
    if faults and isinstance(owner.node, ast.FunctionHeader):
        header = cast("Statement[ast.FunctionHeader]", owner)
        return [] if has_fixed_attributes(module, header) else faults
    return faults


@derived
def _faults(module: Module, owner: Owner | None, groups: tuple[str, ...]) -> list[Fault]:
    attributes = merged(module, owner, groups)
    faults = (fault for check in _SET_CHECKS for fault in check(module, attributes))
    return [fault for fault in faults if module.release in fault.releases]
