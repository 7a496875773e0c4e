"""The decorators that register checks. Use the cheapest kind that can tell.

Each takes the rules that its check may report, so that it does not run if none is selected.
"""

import re
from collections.abc import Callable, Container, Iterable
from enum import IntEnum, auto
from typing import Any, NamedTuple, TypeVar

from ll_lsp.checking.finding import Finding, Rule
from ll_lsp.lit import LitTest
from ll_lsp.llvm.opcodes import OPCODES
from ll_lsp.model import Document, Function, Module
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.syntax import Chunk, ast

Findings = Iterable[Finding]
Kinds = type | tuple[type, ...]
When = Callable[..., object] | None

_Run = TypeVar("_Run", bound=Callable[..., Findings])
_OfForm = TypeVar("_OfForm", bound=Callable[[Module, Any], Findings])
_OfStatement = TypeVar("_OfStatement", bound=Callable[[Module, Any, Any], Findings])
_OfInstruction = TypeVar("_OfInstruction", bound=Callable[[Any], Findings])
_OfIntrinsic = Callable[[IntrinsicCall], Findings]
_OfFunction = Callable[[Function], Findings]
_OfChunk = Callable[[Module, Chunk], Findings]
_OfModule = Callable[[Module], Findings]
_OfTest = Callable[[Document, LitTest], Findings]


class Scope(IntEnum):
    FORM = auto()
    STATEMENT = auto()
    INSTRUCTION = auto()
    INTRINSIC = auto()
    FUNCTION = auto()
    CHUNK = auto()
    MODULE = auto()
    LIT = auto()


class Check(NamedTuple):
    scope: Scope
    run: Callable[..., Findings]
    rules: tuple[Rule, ...]
    on: Kinds
    when: When
    opcodes: Container[str] = OPCODES


CHECKS: list[Check] = []


def instruction_check(
    *rules: Rule, on: Kinds = ast.Instruction, opcodes: Container[str] = OPCODES, when: When = None
) -> Callable[[_OfInstruction], _OfInstruction]:
    """`check(instruction)` runs for each instruction with such a node and opcode.

    `when(node)` is asked once for each form, and spares the instructions that cannot be at fault.
    """
    return _registering(Scope.INSTRUCTION, rules, on, when, opcodes)


def intrinsic_check(*rules: Rule, name: str) -> Callable[[_OfIntrinsic], _OfIntrinsic]:
    """`check(call)` runs for each well-typed call whose `IntrinsicCall.name` fits the pattern."""
    return _registering(Scope.INTRINSIC, rules, when=lambda called: re.fullmatch(name, called))


def function_check(*rules: Rule, when: When = None) -> Callable[[_OfFunction], _OfFunction]:
    """`check(function)` runs for each body. Its places are spans.

    `when(function)` spares most functions, and is asked once for all the checks that share it.
    """
    return _registering(Scope.FUNCTION, rules, when=when)


class Having(frozenset[type]):
    """A condition that the engine asks once for all functions with the same kinds of statement."""

    def __call__(self, function: Function) -> bool:
        return not self.isdisjoint(function.by_kind)


def having(*kinds: type[ast.Node]) -> When:
    """The `when` of a function check that is about statements of exactly these kinds."""
    return Having(kinds)


def module_check(*rules: Rule) -> Callable[[_OfModule], _OfModule]:
    """`check(module)` runs again whenever something that it read changes. Its places are spans."""
    return _registering(Scope.MODULE, rules)


def lit_check(*rules: Rule) -> Callable[[_OfTest], _OfTest]:
    """`check(document, test)` runs after each edit of a test whose prefixes are all known."""
    return _registering(Scope.LIT, rules)


def form_check(*rules: Rule, on: Kinds) -> Callable[[_OfForm], _OfForm]:
    """`check(module, node)` needs no names, so it runs once for all statements of a form.

    It gets each node of those kinds or, with `on=Form`, the whole form.
    """
    return _registering(Scope.FORM, rules, on)


def statement_check(
    *rules: Rule, on: Kinds, when: When = None
) -> Callable[[_OfStatement], _OfStatement]:
    """`check(module, statement, node)` is like an instruction check, for any node anywhere."""
    return _registering(Scope.STATEMENT, rules, on, when)


def chunk_check(*rules: Rule, when: When = None) -> Callable[[_OfChunk], _OfChunk]:
    """`check(module, chunk)` is for a check of so many statements that it needs its own loop.

    What it finds must not depend on where chunks are cut. Its places are spans, and `when` takes
    the same arguments.
    """
    return _registering(Scope.CHUNK, rules, when=when)


def _registering(
    scope: Scope,
    rules: tuple[Rule, ...],
    on: Kinds = (),
    when: When = None,
    opcodes: Container[str] = OPCODES,
) -> Callable[[_Run], _Run]:
    if not rules or not all(isinstance(rule, Rule) for rule in rules):
        raise TypeError(f"write `@{scope.name.lower()}_check(RULE)`, with the rules it reports")

    def register(run: _Run) -> _Run:
        CHECKS.append(Check(scope, run, rules, on, when, opcodes))
        return run

    return register
