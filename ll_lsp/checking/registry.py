"""Finds the rules and their checks: every module under `ll_lsp.rules` may hold some."""

import importlib
import pkgutil
from collections.abc import Callable
from functools import cache, lru_cache

from ll_lsp.checking.checks import CHECKS, Check, Having, Scope, When
from ll_lsp.checking.finding import RULES, Rule
from ll_lsp.syntax import Form, ast, per_form

_PACKAGE = "ll_lsp.rules"
_MAX_MIXES = 1_000

Groups = list[tuple[When, list[Check]]]
"""Checks, by the condition that they share."""


@cache
def all_rules() -> dict[str, Rule]:
    """By code, in alphabetical order."""
    for found in pkgutil.walk_packages(importlib.import_module(_PACKAGE).__path__, f"{_PACKAGE}."):
        importlib.import_module(found.name)
    return dict(sorted(RULES.items()))


class _ByKind(dict[type, list[Check]]):
    """The checks of each kind of node. Looking one up costs less than a cached call."""

    def __init__(self, checks: list[Check]) -> None:
        self._checks = checks

    def __missing__(self, kind: type) -> list[Check]:
        self[kind] = [check for check in self._checks if issubclass(kind, check.on)]
        return self[kind]


class Checks:
    """The checks that can report some of the selected rules."""

    def __init__(self, selected: list[Check]) -> None:
        self.of = {scope: [each for each in selected if each.scope is scope] for scope in Scope}
        self.for_chunks = _by_condition(self.of[Scope.CHUNK])
        self.for_functions = lru_cache(_MAX_MIXES)(self._for_functions)
        self.on_kind = {scope: _ByKind(self.of[scope]) for scope in Scope}
        self._on_opcode: Callable[[type, str], list[Check]] = cache(self._checks_on)
        self.on_intrinsic = cache(self._on_intrinsic)
        self.for_statements = per_form(self._for_statements)

    def _on_intrinsic(self, name: str) -> list[Check]:
        return [check for check in self.of[Scope.INTRINSIC] if check.when and check.when(name)]

    def _for_functions(self, kinds: frozenset[type]) -> Groups:
        """What to run on a function that has these kinds of statement."""
        return _by_condition(
            [
                check._replace(when=None) if isinstance(check.when, Having) else check
                for check in self.of[Scope.FUNCTION]
                if not (isinstance(check.when, Having) and check.when.isdisjoint(kinds))
            ]
        )

    def _checks_on(self, kind: type, opcode: str) -> list[Check]:
        return [check for check in self.on_kind[Scope.INSTRUCTION][kind] if opcode in check.opcodes]

    def _for_statements(self, form: Form) -> list[tuple[Check, ast.Node | None]]:
        """What to run on each statement of a form: with a node, or else on the instruction."""
        if pattern := form.pattern:
            return [
                (check, node and form.nodes[pattern.nodes.index(node)])
                for check, node in self.for_statements(pattern)
            ]
        on_kind, own = self.on_kind[Scope.STATEMENT], form.node
        plan: list[tuple[Check, ast.Node | None]] = [
            (check, node)
            for node in form.nodes
            for check in on_kind[type(node)]
            if check.when is None or check.when(node)
        ]
        if isinstance(own, ast.Instruction):
            checks = self._on_opcode(type(own), own.opcode)
            plan += [(check, None) for check in checks if not check.when or check.when(own)]
        return plan


def _by_condition(checks: list[Check]) -> Groups:
    groups: dict[When, list[Check]] = {}
    for check in checks:
        groups.setdefault(check.when, []).append(check)
    return list(groups.items())


@cache
def checks_for(codes: frozenset[str] | None) -> Checks:
    """None selects every rule."""
    if codes is not None and codes >= all_rules().keys():
        return checks_for(None)
    all_rules()
    return Checks([c for c in CHECKS if codes is None or any(r.code in codes for r in c.rules)])
