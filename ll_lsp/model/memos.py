"""Remembers facts about a function and its parts while one check or request needs them."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

from ll_lsp.model.function import Function, Local
from ll_lsp.model.module import Module
from ll_lsp.pausing import checkpoint

S = TypeVar("S", bound=Function | Local)
T = TypeVar("T")
A = TypeVarTuple("A")


def per_function(compute: Callable[[S, *A], T]) -> Callable[[S, *A], T]:
    """Caches a function of a `Function` or one of its values, and of hashable arguments.

    All checks of a function share the result, which then goes. What should outlast them, as a
    function's summary does, goes through `@derived`.
    """

    @wraps(compute)
    def cached(subject: S, *arguments: *A) -> T:
        memo, key = subject.module.store.cache.memo, (compute, subject, *arguments)
        if key not in memo:
            checkpoint()
            memo[key] = compute(subject, *arguments)
        known: T = memo[key]
        return known

    return cached


def memo_of(module: Module) -> dict[Hashable, Any]:
    """Where `per_function` keeps results, for a loop that fills in many at once."""
    return module.store.cache.memo
