"""Pairs what a module numbers: metadata nodes, attribute groups, and unnamed globals and types.

An attribute group is its content. The others form a graph with cycles, and are paired first by a
content that no other has, and then by where they are used.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable

from ll_lsp import lazy
from ll_lsp.analysis.reachability import flood
from ll_lsp.diff import code
from ll_lsp.diff.bodies import Body
from ll_lsp.diff.locals_ import by_preceding_word
from ll_lsp.diff.source import Source
from ll_lsp.pausing import checkpoint, one_by_one

_MAX_ROUNDS = 8
_NUMBERED = lazy.regex(rf"[!#@^{code.TYPE}][0-9]+")
_GROUP = lazy.regex(r"attributes \S+ = \{(.*)\}")
_ATTRIBUTE = lazy.regex(r'("[^"]*"|\S+)( = (?:"[^"]*"|\S+)| \([^)]*\))?')
_KIND = lazy.regex(r"[\s=]*(?:distinct)?\s*(!\w*)")
_PARTS_OF_THEIR_USERS = ("!", "!DILocation")
"""A change in such a node is a change to each line and each such node that refers to it."""


class Side:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.groups: dict[str, frozenset[str]] = {}
        self.shapes: dict[str, str] = {}
        self.links: dict[str, list[str]] = {}
        self.colours: dict[str, Hashable] = {}
        """Equal for two that are paired, or that nothing in their content tells apart."""
        for name, entity in one_by_one(source.entities.items()):
            if not _NUMBERED.fullmatch(name) or name in source.repeated:
                continue
            if name[0] == "#":
                self.colours[name] = self.groups[name] = _attributes(entity.code)
            elif name[0] in "!^" and not source.types:
                parts = code.MODULE_REFERENCE.split(entity.code)
                self.shapes[name], self.links[name] = code.HOLE.join(parts[2::2]), parts[3::2]
            else:
                body = Body(source, entity)
                self.shapes[name] = body.shape.partition(code.HOLE)[2]
                self.links[name] = body.references[1:]

    def kind(self, name: str) -> str:
        found = _KIND.match(self.shapes[name]) if name[0] == "!" else None
        return found[1] if found else name[0]

    def lacks(self, name: str) -> bool:
        return name not in self.source.entities


def _attributes(group: str) -> frozenset[str]:
    """A group that is broken, or names an attribute twice, counts as one attribute."""
    tokens = code.spaced_evenly(group)
    whole = _GROUP.fullmatch(tokens)
    found = _ATTRIBUTE.findall(whole[1]) if whole else []
    if whole is None or len(dict(found)) < len(found):
        return frozenset(tokens.split(" ", 2)[2:])
    return frozenset(name + value for name, value in found)


class Numbered:
    def __init__(self, old: Source, new: Source) -> None:
        self.old, self.new = Side(old), Side(new)
        self.partners: dict[str, str] = {}
        """For a name of the old module, the one of the new that is a version of it."""
        self._taken: set[str] = set()
        self._unvisited: list[tuple[str, str]] = []
        self._pair_by_content()
        self._pair_in_order(lambda side, name: side.colours[name] if _is_body(side, name) else None)
        self._pair_in_order(lambda side, name: _is_body(side, name) or None)

    def _pair_by_content(self) -> None:
        """Each round tells apart more of the nodes, by what the ones that they refer to are."""
        sides = self.old, self.new
        keys: list[dict[str, Hashable]] = [{**side.shapes} for side in sides]
        for _ in range(_MAX_ROUNDS):
            for side, own in one_by_one(zip(sides, keys, strict=True)):
                side.colours.update(own)
            counts = Counter(keys[0].values()), Counter(keys[1].values())
            unique = {
                k: b
                for b, k in one_by_one(keys[1].items())
                if counts[0].get(k) == 1 == counts[1][k]
            }
            found = [(a, unique[key]) for a, key in one_by_one(keys[0].items()) if key in unique]
            for a, b in one_by_one(found):
                self._pair(a, b)
                del keys[0][a], keys[1][b]
            refined: list[dict[str, Hashable]] = [
                {
                    n: hash((key, *map(side.colours.get, side.links[n])))
                    for n, key in one_by_one(own.items())
                }
                for side, own in zip(sides, keys, strict=True)
            ]
            if not found and len(set(refined[0].values())) == len(counts[0]):
                break
            keys = refined

    def _pair(self, a: str, b: str) -> None:
        self.partners[a] = b
        self._taken.add(b)
        self._unvisited.append((a, b))

    def _offer(self, a: str, b: str, must_be_alike: bool) -> None:
        if a in self.partners or b in self._taken or a[0] != b[0]:
            return
        old, new = self.old, self.new
        if a in old.shapes and b in new.shapes:
            is_alike = old.colours[a] == new.colours[b]
            if is_alike or (not must_be_alike and old.kind(a) == new.kind(b)):
                self._pair(a, b)
        elif a[0] in "!#" and old.lacks(a) and new.lacks(b):
            self._pair(a, b)

    def _pair_in_order(self, key_of: Callable[[Side, str], Hashable]) -> None:
        """Pairs those that are left and have the same key, if that is not None."""
        free = defaultdict(list)
        for b in one_by_one(reversed(self.new.shapes)):
            if b not in self._taken and (key := key_of(self.new, b)) is not None:
                free[key].append(b)
        for a in one_by_one(self.old.shapes):
            if a not in self.partners and (left := free.get(key_of(self.old, a))):
                self._pair(a, left.pop())

    def pair_by_use(self, uses: Iterable[tuple[str, str]]) -> None:
        """Takes the references that stand in like places of the named entities."""
        counts = Counter(pair for pair in uses if pair[0] not in self.partners)
        offers = [pair for pair, _ in counts.most_common()]
        self._spread(self._spread(offers, must_be_alike=True), must_be_alike=False)
        self._pair_in_order(lambda side, name: side.colours[name])
        self._pair_in_order(lambda side, name: (name[0], side.shapes[name]))
        self._spread([], must_be_alike=False)

    def _spread(self, offers: list[tuple[str, str]], must_be_alike: bool) -> list[tuple[str, str]]:
        """Tries the offers, and then what each new pair refers to. Returns all that it tried."""
        for a, b in one_by_one(offers):
            self._offer(a, b, must_be_alike)
        while self._unvisited:
            checkpoint()
            for a, b in self._linked(*self._unvisited.pop()):
                if a not in self.partners:
                    self._offer(a, b, must_be_alike)
                    offers.append((a, b))
        return offers

    def _linked(self, a: str, b: str) -> Iterable[tuple[str, str]]:
        old, new = self.old, self.new
        if a not in old.links:
            return ()
        before, after = old.links[a], new.links[b]
        if len(before) == len(after):
            return zip(before, after, strict=True)
        by_colour = {new.colours.get(link): link for link in after}
        alike = [(x, by_colour[c]) for x in before if (c := old.colours.get(x)) in by_colour]
        return alike + by_preceding_word(old.shapes[a], before, new.shapes[b], after)

    def meanings(self) -> tuple[dict[str, str], dict[str, str], set[str]]:
        """The old references and the new ones as names of the new module, and the changed nodes.

        An old reference is left out if a line that has it cannot be unchanged.
        """
        old, new = self.old, self.new
        first_with = {content: name for name, content in reversed(new.groups.items())}
        after = {name: first_with[content] for name, content in new.groups.items()}
        before = {name: first_with[c] for name, c in old.groups.items() if c in first_with}
        before |= self.partners
        changed = {
            a
            for a, b in one_by_one(self.partners.items())
            if a[0] in "!^" and self._differs(a, b, before)
        }
        users = defaultdict(list)
        for name, links in one_by_one(old.links.items()) if changed else ():
            if old.kind(name) in _PARTS_OF_THEIR_USERS:
                for link in links:
                    users[link].append(name)
        parts = [name for name in changed if old.kind(name) in _PARTS_OF_THEIR_USERS]
        for name in changed | flood(parts, lambda name: users.get(name, ())):
            before.pop(name, None)
        return before, after, changed

    def _differs(self, a: str, b: str, meanings: dict[str, str]) -> bool:
        old, new = self.old, self.new
        if a not in old.shapes:
            return False
        before, after = old.links[a], new.links[b]
        if [*map(meanings.get, before)] != after and [
            meanings.get(link) or self.as_itself(link) for link in before
        ] != after:
            return True
        shape, other = old.shapes[a], new.shapes[b]
        return shape != other and code.spaced_evenly(shape) != code.spaced_evenly(other)

    def as_itself(self, name: str) -> str | None:
        """The name, if only its spelling can tell what it is, on both sides."""
        old, new = self.old, self.new
        if name[0] in "!#" and name not in old.source.repeated:
            return None
        is_defined = name in old.colours or name in new.colours
        return None if is_defined or name[0] == "%" else name


def _is_body(side: Side, name: str) -> bool:
    return side.source.entities[name].is_function
