"""The working memory of the analyses, for one function and one question."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from ll_lsp.model.function import Function, Instruction
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

T = TypeVar("T")
N = TypeVar("N", bound=ast.Node)
A = TypeVarTuple("A")


class Operand(NamedTuple):
    holder: Statement[ast.Node]
    """The statement whose slots name what `value` refers to."""
    value: ast.Value


class Facts:
    """Make one for each check or request and then drop it: it does not notice edits.

    What should outlast the question goes through `@derived`, as a function's summary does.
    """

    def __init__(self, module: Module, function: Function) -> None:
        self.module = module
        self.function = function
        self.memo: dict[Hashable, Any] = {}
        self._by_kind: dict[type, list[Any]] = function.by_kind

    def all(self, kind: type[N]) -> list[Instruction[N]]:
        """The statements of exactly this kind, in order."""
        return self._by_kind.get(kind, [])


def per_function(compute: Callable[[Facts, *A], T]) -> Callable[[Facts, *A], T]:
    """Remembers a result for as long as its `Facts` lives."""

    @wraps(compute)
    def remembered(facts: Facts, *arguments: *A) -> T:
        key = (compute, *arguments)
        if key not in facts.memo:
            facts.memo[key] = compute(facts, *arguments)
        known: T = facts.memo[key]
        return known

    return remembered
