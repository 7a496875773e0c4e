"""Puts work off until its result is first needed."""

import re
from collections.abc import Callable
from typing import Any, AnyStr, Generic, Self, TypeVar, cast, overload

T = TypeVar("T")


class cached_property(Generic[T]):
    """That of `functools`, without the lock that it has in Python 3.11.

    The lock is one for all objects, so work that paused while holding it would stop all other.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, subject: None, owner: type) -> Self: ...
    @overload
    def __get__(self, subject: object, owner: type) -> T: ...
    def __get__(self, subject: object, owner: type) -> T | Self:
        if subject is None:
            return self
        known = self._compute(subject)
        object.__setattr__(subject, self._name, known)  # Even on a frozen dataclass.
        return known


class _Pattern:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        found = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, found)
        return found


def regex(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a constant: compiling them all would be a sixth of a command's start-up.

    Use its methods, as the functions of `re` do not take it.
    """
    return cast("re.Pattern[AnyStr]", _Pattern(pattern, flags))
