"""Lets one finding stand for the findings of several rules, which become its parts."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from ll_lsp.checking.diagnostic import Diagnostic, judged
from ll_lsp.checking.finding import Finding, Rule, Severity
from ll_lsp.checking.registry import all_rules
from ll_lsp.model import Document, Module


class Combination(NamedTuple):
    rule: Rule
    codes: frozenset[str]
    """The rules whose findings may be parts."""
    may_apply: Callable[[Module], bool]
    """It is asked after every edit, so it must be quick."""
    choose: Callable[[Module, list[Diagnostic]], list[Diagnostic]]
    """Picks the parts, if any, from a module's findings with those codes."""
    describe: Callable[[Module, list[Diagnostic]], Finding]
    """Gets the parts that the user has not silenced, gravest first."""


COMBINATIONS: dict[str, Combination] = {}
"""By code."""


def may_combine(module: Module) -> bool:
    all_rules()
    return any(each.may_apply(module) for each in COMBINATIONS.values())


def combined(document: Document, ordered: Collection[Diagnostic]) -> Collection[Diagnostic]:
    """It visits no finding unless a combination may apply."""
    for code, combination in COMBINATIONS.items() if ordered else ():
        for module in filter(combination.may_apply, document.modules):
            own = [d for d in ordered if d.code in combination.codes and d.span.chunk in module]
            if parts := combination.choose(module, own):
                whole, gone = of_parts(module, code, parts), set(map(id, parts))
                others = [found for found in ordered if id(found) not in gone]
                ordered = in_text_order(document, [*whole, *others])
    return ordered


def of_parts(module: Module, code: str, parts: list[Diagnostic]) -> list[Diagnostic]:
    """The one finding that stands for some parts. It is as grave as the gravest."""
    parts = sorted(parts, key=lambda part: list(Severity).index(part.severity))
    whole = judged(module, COMBINATIONS[code].describe(module, parts), None) if parts else None
    return [whole._replace(severity=parts[0].severity, parts=tuple(parts))] if whole else []


def in_text_order(document: Document, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    first_line = document.buffer.first_line
    return sorted(diagnostics, key=lambda found: (first_line(found.span.chunk), found.span.start))
