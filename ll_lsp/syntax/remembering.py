"""Remembers facts on the objects that they follow from, so that both go together."""

from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import Generic, TypeVar

S = TypeVar("S")
T = TypeVar("T")

_NAMES = (f"_fact_{number}" for number in count())


class _Fact(Generic[S, T]):
    def __init__(self, compute: Callable[[S], T]) -> None:
        self.name = next(_NAMES)
        self._compute = compute

    def __get__(self, subject: S, owner: type) -> T:
        known = self._compute(subject)
        setattr(subject, self.name, known)
        return known


def remembered_on(owner: type[S], compute: Callable[[S], T]) -> Callable[[S], T]:
    """Makes `compute` a cached attribute of a class. Reading one back runs no Python code."""
    return attrgetter(new_attribute(owner, compute))


def new_attribute(owner: type[S], compute: Callable[[S], object]) -> str:
    """The same, but it gives the attribute's name."""
    fact = _Fact(compute)
    setattr(owner, fact.name, fact)
    return fact.name
