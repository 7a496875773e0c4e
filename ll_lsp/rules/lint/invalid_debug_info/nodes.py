"""Runs the checks of each debug node: those of `fields`, `links` and `relations`.

Half of a large file is such nodes. So each form gets a plan, and a sound node costs little more
than a look-up for each node that it names.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import filterfalse
from operator import itemgetter
from typing import NamedTuple

from ll_lsp.analysis.debug_info.reach import Reach, reach_of
from ll_lsp.analysis.debug_info.scopes import DECLARATION, verified_kind
from ll_lsp.analysis.debug_info.summaries import NodeSummaries
from ll_lsp.analysis.debug_info.version import is_verified
from ll_lsp.checking import Findings, Related, Severity, chunk_check
from ll_lsp.checking.metadata import (
    Fault,
    Faults,
    discarding,
    first,
    has_specialised_nodes,
    holding,
)
from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import TUPLE, Metadata
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.plans import planned_groups
from ll_lsp.rules.lint.invalid_debug_info.fields import SETTINGS, field_conflicts
from ll_lsp.rules.lint.invalid_debug_info.links import LINKS, Link
from ll_lsp.rules.lint.invalid_debug_info.relations import RELATIONS, Relation
from ll_lsp.rules.lint.invalid_debug_info.rule import INVALID_DEBUG_INFO
from ll_lsp.syntax import Chunk, Form, Statement, ast, per_pattern


class _Plan(NamedTuple):
    node: ast.SpecialisedNode
    links: list[tuple[int, str, Link]]
    """The fields that name a node, each with its slot."""
    checks: list[Relation]
    """Whatever else could find a fault."""


@chunk_check(INVALID_DEBUG_INFO, when=has_specialised_nodes)
def debug_nodes(module: Module, chunk: Chunk) -> Findings:
    work = [
        (alike, plan)
        for group, (settings,) in planned_groups(module, chunk, _setting_slots)
        for key, alike in _by_settings(group, settings)
        for plan in _plans(module, alike[0], key)
    ]
    if not work:
        return
    summaries = NodeSummaries(module)
    kinds = summaries.kinds
    if module.is_large:
        kinds.preload({s.slots[slot] for alike, p in work for slot, _, _ in p.links for s in alike})
    for alike, (node, links, checks) in work:
        faults: dict[Statement, list[Fault]] = defaultdict(list)
        for slot, field, link in links:
            if link.is_list:
                odd = kinds.odd_tuples({s.slots[slot] for s in alike}, link.kinds)
                suspects = [s for s in alike if s.slots[slot] in odd] if odd else []
            else:
                suspects = [s for s in alike if kinds[s.slots[slot]] not in link.kinds]
            for statement in suspects:
                item = Metadata(module, statement, node)
                faults[statement] += holding(module, _link_faults(item, field, link))
        for check, _, clears in checks:
            cleared = set(clears(summaries, node, alike) if clears else ())
            for statement in filterfalse(cleared.__contains__, alike):
                if fault := first(module, check(Metadata(module, statement, node))):
                    faults[statement].append(fault)
        for statement, found in faults.items():
            if found:
                yield from _reported(module, statement, node, found)


def _reported(module: Module, statement: Statement, node: ast.Node, faults: Faults) -> Findings:
    """The faults of a node count only if something leads to it."""
    reach = reach_of(module, statement, node)
    for fault in faults:
        if reach is Reach.LASTING:
            yield fault.reported(INVALID_DEBUG_INFO, Severity.ERROR)
        elif reach is Reach.AS_DEBUG_INFO and is_verified(module):
            yield discarding(INVALID_DEBUG_INFO, module, fault)


def _by_settings(
    group: list[Statement], settings: list[int]
) -> Iterable[tuple[object, list[Statement]]]:
    if not settings:
        return [(None, group)]
    alike, key_of = defaultdict(list), itemgetter(*settings)
    for statement in group:
        alike[key_of(statement.slots)].append(statement)
    return alike.items()


@per_pattern
def _setting_slots(form: Form) -> tuple[list[int]] | None:
    """The slots that the plans depend on; None if there is nothing to check."""
    if not form.all(ast.SpecialisedNode) or not is_sound(form):
        return None
    fields = [field for field in form.all(ast.Field) if field.name and field.name.text in SETTINGS]
    return ([v.slot for field in fields for v in field.values if isinstance(v, ast.NumberSlot)],)


def _plans(module: Module, statement: Statement, key: object) -> list[_Plan]:
    """A statement's plans, which all of its form share that have the same `SETTINGS` (`key`)."""
    known = _plans_of_form(module, statement.form)
    if key not in known:
        nodes = statement.form.all(ast.SpecialisedNode)
        plans = [_plan(Metadata(module, statement, node), node) for node in nodes]
        known[key] = [plan for plan in plans if plan.links or plan.checks]
    return known[key]


@derived
def _plans_of_form(module: Module, form: Form) -> dict[object, list[_Plan]]:
    return {}


def _plan(item: Metadata, node: ast.SpecialisedNode) -> _Plan:
    module = item.module
    links = []
    checks = [Relation(field_conflicts)] if first(module, field_conflicts(item)) else []
    for field, link in LINKS.get(item.kind, ()):
        written = item.given(field)
        value = written.values[0] if written and module.release in link.releases else None
        if isinstance(value, ast.MetadataRef):
            links.append((value.slot, field, link))
        elif isinstance(value, ast.Metadata):
            checks.append(Relation(partial(_link_faults, field=field, link=link)))
    checks += [each for each in RELATIONS.get(item.kind, ()) if each.applies(item)]
    return _Plan(node, links, checks)


def _link_faults(node: Metadata, field: str, link: Link) -> Faults:
    target = node[field]
    if not link.is_list:
        yield from _wrong_kind(target, f"`{field}:`", link)
    elif target.kind != TUPLE and not target.is_null:
        yield Fault(target.span, f"`{field}:` must be a tuple, not {target.described}")
    for element in target.operands if link.is_list else ():
        yield from _wrong_kind(element, f"each of `{field}:`", link)


def _wrong_kind(target: Metadata, what: str, link: Link) -> Faults:
    kind = verified_kind(target)
    if kind not in link.kinds:
        related = (Related(target.home, "it is defined here"),) if target.name else ()
        found = kind if kind == DECLARATION else target.described
        message = f"{what} must be {link.wanted}, not {found}"
        yield Fault(target.span, message, link.releases, related)
