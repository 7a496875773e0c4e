"""Finds the few names, among any number, that are worth comparing with a misspelt one."""

import difflib
from bisect import bisect_left
from collections.abc import Iterable

from ll_lsp.syntax.names import is_positional

_FEW = 100
_NEIGHBOURS = 8
_LONG = 12


class Lookalikes:
    """A slip leaves the start or the end of a name as it was, so names are sorted by each."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_start = sorted(name for name in names if not is_positional(name))
        self._by_end = sorted(name[::-1] for name in self._by_start)

    def of(self, name: str) -> list[str]:
        """All of the names, if they are few. A number is never a misspelling, nor misspelt."""
        if is_positional(name):
            return []
        if len(self._by_start) <= _FEW:
            return self._by_start
        ending_alike = (other[::-1] for other in _around(name[::-1], self._by_end))
        return sorted({*_around(name, self._by_start), *ending_alike})


def _around(name: str, names: list[str]) -> list[str]:
    place = bisect_left(names, name)
    return names[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]


def nearest(wanted: str, candidates: Iterable[str], limit: int = 3) -> list[str]:
    """The candidates that `wanted` could be a slip for, likeliest first."""
    return difflib.get_close_matches(wanted, sorted(candidates), limit, cutoff=0.65)


def is_near_miss(word: str, known: Iterable[str]) -> bool:
    """Whether one slip of a finger, or two in a long word, makes it of a known word."""
    slips = 1 if len(word) < _LONG else 2
    return any(_is_within(word, other, slips) for other in known)


def _is_within(one: str, other: str, slips: int) -> bool:
    if abs(len(one) - len(other)) > slips:
        return False
    while one and one[:1] == other[:1]:
        one, other = one[1:], other[1:]
    if one == other or not slips:
        return one == other
    swapped = one[1:2] + one[:1] + one[2:]
    mended = ((one[1:], other), (one, other[1:]), (one[1:], other[1:]), (swapped, other))
    return any(_is_within(*pair, slips - 1) for pair in mended)
