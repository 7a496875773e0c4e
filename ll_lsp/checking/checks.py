"""The kinds of check, as decorators that register them. Use the cheapest that can tell."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Finding, Rule
from ll_lsp.model.function import Function
from ll_lsp.model.logs.log import Log
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Span

Findings = Iterable[Finding]
ShapeCheck = Callable[[Module, Any], Findings]
StatementCheck = Callable[[Module, Any, Any], Findings]
FunctionCheck = Callable[[Module, Function], Findings]
ChunkCheck = Callable[[Module, Chunk], Findings]
ModuleCheck = Callable[[Module], Findings]
LogCheck = Callable[[Log], Iterable[list[Diagnostic]]]
Summary = Callable[[Module, list[Span]], Finding | None]
When = Callable[[Any], object] | None

_Shape = TypeVar("_Shape", bound=ShapeCheck)
_Statement = TypeVar("_Statement", bound=StatementCheck)
_Kinds = tuple[type[ast.Node], ...]

SHAPE_CHECKS: list[tuple[_Kinds, ShapeCheck]] = []
FORM_CHECKS: list[ShapeCheck] = []
STATEMENT_CHECKS: list[tuple[_Kinds, When, StatementCheck]] = []
FUNCTION_CHECKS: list[FunctionCheck] = []
CHUNK_CHECKS: list[ChunkCheck] = []
MODULE_CHECKS: list[ModuleCheck] = []
LOG_CHECKS: list[LogCheck] = []
SUMMARIES: dict[str, Summary] = {}


def shape_check(*kinds: type[ast.Node]) -> Callable[[_Shape], _Shape]:
    """`check(module, node)` needs no names, so it runs once for all statements of a form."""

    def register(check: _Shape) -> _Shape:
        SHAPE_CHECKS.append((kinds, check))
        return check

    return register


def form_check(check: _Shape) -> _Shape:
    """`check(module, form)` is a shape check that is given the whole form."""
    FORM_CHECKS.append(check)
    return check


def statement_check(
    *kinds: type[ast.Node], when: When = None
) -> Callable[[_Statement], _Statement]:
    """`check(module, statement, node)` runs for every such node of every statement.

    In a body, the statement is an `Instruction`. `when(node)` is asked once for each form, and
    spares the statements that cannot be at fault.
    """

    def register(check: _Statement) -> _Statement:
        STATEMENT_CHECKS.append((kinds, when, check))
        return check

    return register


def function_check(check: FunctionCheck) -> FunctionCheck:
    """`check(module, function)` runs for each body. Its places are spans."""
    FUNCTION_CHECKS.append(check)
    return check


def chunk_check(check: ChunkCheck) -> ChunkCheck:
    """`check(module, chunk)` is for a check of so many statements that it needs its own loop.

    What it finds must not depend on where chunks are cut. Its places are spans.
    """
    CHUNK_CHECKS.append(check)
    return check


def module_check(check: ModuleCheck) -> ModuleCheck:
    """`check(module)` runs again whenever something that it read changes. Its places are spans."""
    MODULE_CHECKS.append(check)
    return check


def log_check(check: LogCheck) -> LogCheck:
    """`check(log)` runs on a pass log, in place of all the others, and yields after each step."""
    LOG_CHECKS.append(check)
    return check


def summary(rule: Rule) -> Callable[[Summary], Summary]:
    """`summarise(module, places)` may give one finding in place of all of a rule's in a module."""

    def register(summarise: Summary) -> Summary:
        SUMMARIES[rule.code] = summarise
        return summarise

    return register
