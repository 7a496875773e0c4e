"""Remembers facts on the objects that they follow from, so that both go together."""

from collections.abc import Callable
from itertools import count
from operator import attrgetter
from typing import TypeVar

from ll_lsp.lazy import cached_property

S = TypeVar("S")
T = TypeVar("T")

_NAMES = (f"_fact_{number}" for number in count())


def remembered_on(owner: type[S], compute: Callable[[S], T]) -> Callable[[S], T]:
    """Makes `compute` a cached attribute of a class. Reading one back runs no Python code."""
    return attrgetter(new_attribute(owner, compute))


def new_attribute(owner: type[S], compute: Callable[[S], object]) -> str:
    """The same, but it gives the attribute's name."""
    fact, name = cached_property(compute), next(_NAMES)
    fact.__set_name__(owner, name)
    setattr(owner, name, fact)
    return name
