"""Which value or block of the new function each one of the old has become.

Any one-to-one mapping is safe, since a line counts as unchanged only if it is the same under it.
A better mapping only shows fewer lines.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import NamedTuple

from ll_lsp.diff import code
from ll_lsp.diff.allocas import pair_allocas
from ll_lsp.diff.bodies import Body
from ll_lsp.diff.sequences import Pair, line_up
from ll_lsp.syntax import names

Colours = Mapping[str, Hashable]
"""For a reference to the module, something that its counterpart on the other side shares."""

_USE, _DEFINITION, _SURE_DEFINITION = 2, 3, 100
"""How much a pair of lines says for a pair of names."""


class Match(NamedTuple):
    locals: dict[str, str]
    others: list[tuple[str, str]]
    """The references to the module that stand in like places."""


def renumbering(old: Body, new: Body) -> Match | None:
    """The match of two bodies in which only references differ, and the locals only in number."""
    if old.shape != new.shape or len(old.parameters) != len(new.parameters):
        return None
    pairs = dict.fromkeys(zip(old.references, new.references, strict=True))
    pairs |= dict.fromkeys(zip(old.parameters, new.parameters, strict=True))
    own = [pair for pair in pairs if pair[0][0] == "%" or pair[1][0] == "%"]
    mapping = dict(own)
    if any(a != b for a, b in own):
        is_one_to_one = len(own) == len(mapping) == len(set(mapping.values()))
        if not is_one_to_one or any(a[0] != b[0] for a, b in own):
            return None
        if old.undefined_as_written or new.undefined_as_written:
            return None
    return Match(mapping, [pair for pair in pairs if pair[0][0] != "%"])


def match(old: Body, new: Body, old_colours: Colours, new_colours: Colours) -> Match:
    """Lines up the bodies by what each line computes, and again by the mapping that gave."""
    fixed = {}
    if len(old.parameters) == len(new.parameters):
        fixed = dict(zip(old.parameters, new.parameters, strict=True))
        if len(set(fixed.values())) < len(fixed):  # Two parameters have one name.
            fixed = {}

    def attempt(known: dict[str, str]) -> tuple[list[Pair], dict[str, str]]:
        keys = (
            _keys(old, old_colours, known),
            _keys(new, new_colours, {b: b for b in known.values()}),
        )
        pairs = line_up(keys, (old.shapes, new.shapes), (old.opcodes, new.opcodes))
        return pairs, _mapping(old, new, pairs, keys, fixed)

    pairs, mapping = attempt(fixed)
    # Only their uses tell equal `alloca`s apart. Once they are known, so are the loads of them.
    roots = {a: mapping[a] for a in _look_alike_roots(old) if a in mapping}
    if allocas := pair_allocas(old, new):
        taken = set(allocas.values())
        roots = {a: b for a, b in roots.items() if b not in taken} | allocas
    if roots:
        pairs, mapping = attempt(fixed | roots)
    pairs, mapping = attempt(mapping)
    others = [pair for a, b in pairs for pair in _in_like_places(old, new, a, b)]
    return Match(mapping | _undefined(old, new, mapping), others)


def _look_alike_roots(body: Body) -> list[str]:
    """The values that are computed from no local, where another is defined in the same way."""
    roots = [
        (body.shapes[index], name)
        for index, name in body.definitions.items()
        if not body.is_label(index) and all(r[0] != "%" for r in body.references_by_line[index][1:])
    ]
    counts = Counter(shape for shape, _ in roots)
    return [name for shape, name in roots if counts[shape] > 1]


def _keys(body: Body, colours: Colours, known: Mapping[str, str]) -> list[int]:
    """A hash of each line, and of all that its operands are computed from, down to `known`."""
    values: dict[str, Hashable] = {**known}
    definitions, shapes, keys = body.definitions, body.shapes, []
    for index, references in enumerate(body.references_by_line):
        operands = [values.get(r) if r[0] == "%" else colours.get(r) for r in references]
        defined = definitions.get(index)
        if defined and not references[1:] and defined not in known and body.is_label(index):
            operands += shapes[index + 1 : index + 2]
        keys.append(hash((shapes[index], *operands)))
        if defined:
            values.setdefault(defined, keys[-1])
    return keys


def _mapping(
    old: Body,
    new: Body,
    pairs: list[Pair],
    keys: tuple[list[int], list[int]],
    fixed: dict[str, str],
) -> dict[str, str]:
    votes = _votes(old, new, pairs, keys)
    old_kinds, new_kinds = _kinds(old), _kinds(new)
    mapping, taken = dict(fixed), set(fixed.values())

    def take(a: str, b: str) -> None:
        if a not in mapping and b not in taken:
            mapping[a] = b
            taken.add(b)

    candidates = [(a, b) for (a, b), _ in votes.most_common() if a in old_kinds and b in new_kinds]
    for a, b in candidates:
        if old_kinds[a] == new_kinds[b]:
            take(a, b)
    # A definition that has moved keeps its uses.
    free = defaultdict(list)
    for index, b in reversed(new.definitions.items()):
        if b not in taken and index not in new.unwritten:
            free[keys[1][index]].append(b)
    for index, a in old.definitions.items():
        if a not in mapping and index not in old.unwritten and free.get(keys[0][index]):
            take(a, free[keys[0][index]].pop())
    # So does one that has changed, unless a value became a block or a parameter.
    for a, b in candidates:
        if old_kinds[a][:3] == new_kinds[b][:3]:
            take(a, b)
    return mapping


def _votes(
    old: Body, new: Body, pairs: list[Pair], keys: tuple[list[int], list[int]]
) -> Counter[tuple[str, str]]:
    old_counts, new_counts = Counter(keys[0]), Counter(keys[1])
    old_references, new_references = old.references_by_line, new.references_by_line
    uses: list[tuple[str, str]] = []
    for a, b in pairs:
        if len(old_references[a]) == len(new_references[b]):
            uses += zip(old_references[a], new_references[b], strict=True)
    # Only its place tells which value has a number that is not written.
    unwritten = {*old.unwritten.values()}, {*new.unwritten.values()}
    votes = Counter(
        {
            (a, b): _USE * count
            for (a, b), count in Counter(uses).items()
            if a[0] == "%" and a not in unwritten[0] and b not in unwritten[1]
        }
    )
    for a, b in pairs:
        if a in old.definitions and b in new.definitions:
            key = keys[0][a]
            is_sure = key == keys[1][b] and old_counts[key] == 1 == new_counts[key]
            # The name before the `=` has been counted as a use.
            weight = _SURE_DEFINITION if is_sure else _DEFINITION - _USE
            votes[old.definitions[a], new.definitions[b]] += weight
    return votes


def _kinds(body: Body) -> dict[str, str]:
    """For each local, the shape of its definition."""
    kinds = dict.fromkeys(body.parameters, "parameter")
    return kinds | {name: body.shapes[index] for index, name in body.definitions.items()}


def _undefined(old: Body, new: Body, mapping: dict[str, str]) -> dict[str, str]:
    """Pairs the locals that a fragment uses and does not define.

    Nothing shows what they are, so a number must have shifted just as the one before it has.
    """
    before, after = (body.undefined_as_written.difference(_kinds(body)) for body in (old, new))
    if not before or not after:
        return {}
    shifts = sorted(
        (int(a[1:]), int(b[1:]) - int(a[1:]))
        for a, b in mapping.items()
        if _is_number(a) and _is_number(b)
    )
    found = {}
    for name in sorted(before):
        expected = name
        if _is_number(name) and (below := bisect_left(shifts, (int(name[1:]),))):
            expected = f"%{int(name[1:]) + shifts[below - 1][1]}"
        if expected in after:
            after.remove(expected)
            found[name] = expected
    return found


def _is_number(name: str) -> bool:
    return names.is_numbered(name) and len(name) <= 20


def _in_like_places(old: Body, new: Body, a: int, b: int) -> Iterator[tuple[str, str]]:
    before, after = old.references_by_line[a], new.references_by_line[b]
    if old.shapes[a] == new.shapes[b]:
        yield from (pair for pair in zip(before, after, strict=True) if pair[0][0] != "%")
    else:
        yield from by_preceding_word(old.shapes[a], before, new.shapes[b], after)


def by_preceding_word(
    old_shape: str, before: list[str], new_shape: str, after: list[str]
) -> list[tuple[str, str]]:
    """Pairs the references to the module that follow the same word, such as `!dbg` or `type:`."""

    def by_word(shape: str, references: list[str]) -> dict[tuple[str, str], str]:
        words = (part.rstrip(" :").rpartition(" ")[2] for part in shape.split(code.HOLE))
        return {(w, r[0]): r for w, r in zip(words, references, strict=False) if r[0] != "%"}

    partners = by_word(new_shape, after)
    return [(r, partners[key]) for key, r in by_word(old_shape, before).items() if key in partners]
