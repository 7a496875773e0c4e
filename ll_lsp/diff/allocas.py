"""Pairs equal `alloca`s where some were added or removed. The others keep their order."""

from collections import Counter, defaultdict

from ll_lsp.diff.bodies import Body

_MAX_COMPARISONS = 2_500

_Uses = Counter[tuple[str, ...]]
"""The shapes of each line that uses a value, with those of the lines above and below it."""


def pair_allocas(old: Body, new: Body) -> dict[str, str]:
    """For old `alloca`s, the new ones that are used most like them."""
    before, after = _by_shape(old), _by_shape(new)
    found: dict[str, str] = {}
    for shape, own in before.items():
        fewer, more = sorted((own, after[shape]), key=len)
        spare = len(more) - len(fewer)
        if spare and 0 < len(fewer) * (spare + 1) <= _MAX_COMPARISONS:
            if fewer is own:
                places = _best_places(_uses(old, fewer), _uses(new, more))
                found.update((a, more[place]) for a, place in zip(fewer, places, strict=True))
            else:
                places = _best_places(_uses(new, fewer), _uses(old, more))
                found.update((more[place], b) for b, place in zip(fewer, places, strict=True))
    return found


def _by_shape(body: Body) -> defaultdict[str, list[str]]:
    found = defaultdict(list)
    for index, name in body.definitions.items():
        if body.opcodes[index] == "alloca":
            found[body.shapes[index]].append(name)
    return found


def _uses(body: Body, names: list[str]) -> list[_Uses]:
    found: dict[str, _Uses] = {name: Counter() for name in names}
    for index, references in enumerate(body.references_by_line):
        for name in found.keys() & references:
            found[name][tuple(body.shapes[max(index - 1, 0) : index + 2])] += 1
    return [found[name] for name in names]


def _best_places(fewer: list[_Uses], more: list[_Uses]) -> tuple[int, ...]:
    """For each of `fewer`, an index in `more`. They ascend, and leave the fewest uses unmatched."""
    # By how many of `more` may have been skipped: the lowest cost so far, and its places.
    best: list[tuple[int, tuple[int, ...]]] = [(0, ())] * (len(more) - len(fewer) + 1)
    for index, uses in enumerate(fewer):
        for skipped, (cost, places) in enumerate(best):
            unmatched = (uses - more[index + skipped]).total()
            best[skipped] = cost + unmatched, (*places, index + skipped)
            best[skipped] = min(best[max(skipped - 1, 0) : skipped + 1])
    return best[-1][1]
