"""Pairs the entities of two texts, and finds the lines in which they differ."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from enum import StrEnum, auto

from ll_lsp import lazy
from ll_lsp.analysis.reachability import flood
from ll_lsp.diff import code, locals_
from ll_lsp.diff.bodies import Body
from ll_lsp.diff.numbered import Numbered, Side
from ll_lsp.diff.sequences import Pair, gaps, line_up
from ll_lsp.diff.source import Source
from ll_lsp.lazy import cached_property
from ll_lsp.pausing import one_by_one
from ll_lsp.syntax import names as spelling
from ll_lsp.syntax.patterns import BARE, QUOTED

_GROUP_DEFINITION = lazy.regex(r"attributes[ \t]+#")
_NAMED = lazy.regex(f"%(?:{BARE}|{QUOTED})")


class Status(StrEnum):
    CHANGED = auto()
    ADDED = auto()
    REMOVED = auto()


class Change:
    """One entity in the two texts. One of its bodies is None if it was added or removed."""

    def __init__(self, diff: Diff, old: Body | None, new: Body | None) -> None:
        self.diff, self.old, self.new = diff, old, new
        self.match = locals_.Match({}, [])
        self.is_renumbering = False
        if old and new:
            sides = diff.numbered.old, diff.numbered.new
            found = locals_.renumbering(old, new)
            self.is_renumbering = found is not None
            self.match = found or locals_.match(old, new, sides[0].colours, sides[1].colours)

    @property
    def entity(self) -> str:
        """Its name: the new one, if it has one."""
        body = self.new or self.old
        return code.as_written(body.entity.name) if body else ""

    @property
    def status(self) -> Status:
        return Status.ADDED if not self.old else Status.CHANGED if self.new else Status.REMOVED

    @cached_property
    def removed(self) -> list[int]:
        """Lines of the old text, counted from 1."""
        numbers = self.old.line_numbers if self.old else []
        return [numbers[index] + 1 for before, _ in self.gaps for index in before]

    @cached_property
    def added(self) -> list[int]:
        """Lines of the new text, counted from 1."""
        numbers = self.new.line_numbers if self.new else []
        return [numbers[index] + 1 for _, after in self.gaps for index in after]

    @cached_property
    def gaps(self) -> list[tuple[range, range]]:
        """The stretches that differ, as indices of the bodies' lines."""
        old, new = self.old, self.new
        if self.is_renumbering and all(
            self.old_meaning(a) == self.diff.new_meaning(b) for a, b in self.match.others
        ):
            return []
        pairs: list[Pair] = []
        if old and new:
            before: list[Hashable] = [
                (shape, *map(self.old_meaning, references))
                for shape, references in zip(old.shapes, old.references_by_line, strict=True)
            ]
            after: list[Hashable] = [
                (shape, *map(self.diff.new_meaning, references))
                for shape, references in zip(new.shapes, new.references_by_line, strict=True)
            ]
            pairs = line_up((before, after))
        return list(gaps(pairs, len(old.shapes) if old else 0, len(new.shapes) if new else 0))

    def old_meaning(self, reference: str) -> str | None:
        """How the new text refers to the same thing. None if that is gone, or is not the same."""
        if reference[0] == "%":
            return self.match.locals.get(reference)
        if self.old and self.new and reference == self.old.entity.name:
            return self.new.entity.name
        return self.diff.old_meaning(reference)


class Diff:
    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = old, new
        self.numbered = numbered = Numbered(old, new)
        self.pairs: dict[str, Change] = {}
        """By old name, the entities that both have, but for unchanged nodes and groups."""
        for name in one_by_one(old.entities):
            if name in numbered.old.colours:
                if old.entities[name].is_function and name in numbered.partners:
                    self._pair(name, numbered.partners[name])
            elif name in new.entities and name not in numbered.new.colours:
                self._pair(name, name)
        uses = [pair for change in self.pairs.values() for pair in change.match.others]
        numbered.pair_by_use(uses)
        self._old_meanings, self._new_meanings, changed = numbered.meanings()
        for a, b in one_by_one(numbered.partners.items()):
            if a in old.entities and a not in self.pairs and (a in changed or a[0] not in "!^"):
                self._pair(a, b)
        self.partners = {a: a for a in self.pairs} | numbered.partners | self._group_partners(uses)
        """For each old entity that the new text has a version of, the name of that."""

    def _pair(self, a: str, b: str) -> None:
        bodies = Body(self.old, self.old.entities[a]), Body(self.new, self.new.entities[b])
        self.pairs[a] = Change(self, *bodies)

    def _group_partners(self, uses: list[tuple[str, str]]) -> dict[str, str]:
        """A group's partner has its content, or else is used where it was and is new."""
        old, new = self.numbered.old.groups, self.numbered.new.groups
        found = {name: self._old_meanings[name] for name in old if name in self._old_meanings}
        found |= {name: name for name in found if old[name] == new.get(name)}
        taken = set(found.values())
        for a, b in uses:
            if a in old and b in new and a not in found and self.new_meaning(b) not in taken:
                found[a] = b
                taken.add(b)
                self._pair(a, b)
        return found

    def old_meaning(self, reference: str) -> str | None:
        """Like `Change.old_meaning`, for a reference to the module."""
        if found := self._old_meanings.get(reference):
            return found
        if reference[0] != code.ADDRESS:
            return self.numbered.as_itself(reference)
        function, block = code.addressed(reference)
        change = self.pairs.get(spelling.canonical(code.as_written(function)))
        if change is None or change.new is None:
            return code.address(function, block)
        now = change.match.locals.get(block) if self.old.reference.fullmatch(block) else block
        return now and code.address(self.numbered.partners.get(function, function), now)

    def new_meaning(self, reference: str) -> str:
        """Of several groups with the same content, the first stands for all."""
        if reference[0] == code.ADDRESS:
            return code.address(*code.addressed(reference))
        return self._new_meanings.get(reference, reference)

    @cached_property
    def changes(self) -> list[Change]:
        """In the order of the new text, with what was removed after its old neighbour."""
        found = []
        for a, b in self.in_new_order():
            if a and b:
                found += [self.pairs[a]] if a in self.pairs and self.pairs[a].gaps else []
            elif a:
                found.append(Change(self, Body(self.old, self.old.entities[a]), None))
            elif b and self.new_meaning(b) == b:
                found.append(Change(self, None, Body(self.new, self.new.entities[b])))
        return found

    def in_new_order(self) -> Iterator[tuple[str | None, str | None]]:
        """The old and the new name of each entity."""
        following: dict[str | None, list[tuple[str, str | None]]] = {}
        partner = None
        for name in one_by_one(self.old.entities):
            partner = self.partners.get(name, partner)
            following.setdefault(partner, []).append((name, self.partners.get(name)))
        yield from following.get(None, ())
        for name in one_by_one(self.new.entities):
            yield from following.get(name, [(None, name)])

    def changes_of(self, function: str) -> list[Change] | None:
        """Those to a function, its types and what it refers to by number; None if there is none."""
        if function not in self.old.entities and function not in self.new.entities:
            return None
        before, after = _needed(self.numbered.old, function), _needed(self.numbered.new, function)
        return [
            change
            for change in self.changes
            if (change.old and change.old.entity.name in before)
            or (change.new and change.new.entity.name in after)
        ]

    @property
    def unseen(self) -> int:
        """How many groups and nodes neither text defines, so that their content is unknown."""
        return sum(name not in self.old.entities for name in self.numbered.partners)


def compare(old: str, new: str, *, debug_info: bool = True, names: bool = True) -> Diff:
    """Without `debug_info` or `names`, a change only to those, of locals, is none."""
    # Without the groups, as in the dump of one function, a comment is all that shows attributes.
    keeps_attributes = not (_GROUP_DEFINITION.search(old) and _GROUP_DEFINITION.search(new))
    before, after = (
        Source(text, keeps_attributes=keeps_attributes, debug_info=debug_info, names=names)
        for text in (old, new)
    )
    return Diff(before, after)


def _needed(side: Side, function: str) -> set[str]:
    def links(name: str) -> list[str]:
        entity = side.source.entities.get(name)
        # A compile unit leads to the debug info of everything.
        if entity is None or (name in side.shapes and side.kind(name) == "!DICompileUnit"):
            return []
        named = [spelling.canonical(code.as_written(n)) for n in _NAMED.findall(entity.code)]
        return named + Body(side.source, entity).references

    return flood([function], links)
