"""Frees a function as soon as the store is done with it, unless a caller holds any part of it.

A function is full of cycles, and breaking them is far quicker than collecting them. Reference
counts tell when that is safe: if they are as they were when it was built, nothing else points in.
"""

import weakref
from collections.abc import Callable, Iterable
from sys import getrefcount
from typing import Generic, Protocol, TypeVar


class Cyclic(Protocol):
    def parts(self) -> Iterable[object]:
        """Every object through which a caller could see the effect of `dismantle`."""

    def dismantle(self) -> None: ...


C = TypeVar("C", bound=Cyclic)


class Owned(Generic[C]):
    def __init__(self, build: Callable[[], C]) -> None:
        self._value: C | None = build()
        self._weak: Callable[[], C | None] = weakref.ref(self._value)
        self._attributes = len(vars(self._value))
        self._references = self._count_references()

    def _count_references(self) -> int:
        return sum(map(getrefcount, self._value.parts())) if self._value else 0

    def get(self) -> C | None:
        """The value, which is then owned again. None if it has gone since `release`."""
        self._value = self._weak()
        return self._value

    def release(self) -> bool:
        """Whether the value has been freed. If a caller holds it, it is left whole."""
        if self.get():
            for cached in list(vars(self._value))[self._attributes :]:
                delattr(self._value, cached)  # Cached facts point at its parts too.
        if self._value and self._count_references() == self._references:
            self._value.dismantle()
            self._weak = lambda: None  # Its empty shell may linger.
        self._value = None
        return self._weak() is None
