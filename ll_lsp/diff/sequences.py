"""Lines up two sequences in their order, in about linear time: a patience diff."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

Keys = Sequence[Hashable]
Pair = tuple[int, int]

_MAX_PRODUCT = 40_000
"""`difflib` takes at least quadratic time, so it gets only short stretches."""
_MAX_DEPTH = 50


def line_up(*levels: tuple[Keys, Keys]) -> list[Pair]:
    """The indices of items with equal keys, ascending on both sides.

    Each level has keys for the same two sequences, and fills the gaps that earlier ones leave.
    """
    old, new = levels[0]
    pairs: list[Pair] = []
    for keys in levels:
        for before, after in list(gaps(pairs, len(old), len(new))):
            pairs += _common(*keys, before, after, 0)
        pairs.sort()
    return pairs


def gaps(pairs: list[Pair], old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """The stretches between pairs. One side of a stretch may be empty."""
    for (a, b), (next_a, next_b) in pairwise([(-1, -1), *pairs, (old_length, new_length)]):
        if next_a - a > 1 or next_b - b > 1:
            yield range(a + 1, next_a), range(b + 1, next_b)


def _common(old: Keys, new: Keys, before: range, after: range, depth: int) -> list[Pair]:
    start, end, new_start, new_end = before.start, before.stop, after.start, after.stop
    pairs = []
    while start < end and new_start < new_end and old[start] == new[new_start]:
        pairs.append((start, new_start))
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and old[end - 1] == new[new_end - 1]:
        end, new_end = end - 1, new_end - 1
        pairs.append((end, new_end))
    if start == end or new_start == new_end or depth > _MAX_DEPTH:
        return pairs
    anchors = _anchors(old[start:end], new[new_start:new_end])
    pairs += [(start + a, new_start + b) for a, b in anchors]
    for left, right in gaps(anchors, end - start, new_end - new_start) if anchors else ():
        before = range(start + left.start, start + left.stop)
        after = range(new_start + right.start, new_start + right.stop)
        pairs += _common(old, new, before, after, depth + 1)
    return pairs


def _anchors(old: Keys, new: Keys) -> list[Pair]:
    old_counts, new_counts = Counter(old), Counter(new)
    shared = old_counts.keys() & new_counts.keys()
    if not shared:
        return []
    unique = {key for key in shared if old_counts[key] == 1 == new_counts[key]}
    if not unique and len(old) * len(new) <= _MAX_PRODUCT:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(a + step, b + step) for a, b, size in blocks for step in range(size)]
    chosen = unique or {key for key in shared if old_counts[key] == new_counts[key]} or shared
    places: dict[Hashable, list[int]] = {key: [] for key in chosen}
    for index in reversed(range(len(new))):
        if new[index] in places:
            places[new[index]].append(index)
    return _ascending([(a, places[key].pop()) for a, key in enumerate(old) if places.get(key)])


def _ascending(pairs: list[Pair]) -> list[Pair]:
    """The longest subsequence in which the second indices ascend too."""
    tops: list[int] = []
    last_of_length: list[int] = []
    previous = []
    for index, (_, b) in enumerate(pairs):
        length = bisect_left(tops, b)
        previous.append(last_of_length[length - 1] if length else -1)
        tops[length : length + 1] = [b]
        last_of_length[length : length + 1] = [index]
    chain, index = [], last_of_length[-1]
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]
