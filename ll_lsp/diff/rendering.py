"""A comparison as a unified diff, with the tokens that changed in each line."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from ll_lsp.diff import code
from ll_lsp.diff.bodies import LABEL, Body
from ll_lsp.diff.comparison import Change, Diff
from ll_lsp.diff.locals_ import opcodes
from ll_lsp.diff.sequences import gaps, line_up

_CONTEXT = 3

_Gap = tuple[range, range]


class DiffLine(NamedTuple):
    sign: str
    """`@` starts a hunk, `\\` explains the line above, and the others are `-`, `+` and a space."""
    text: str
    """What follows the sign."""
    marks: tuple[tuple[int, int], ...] = ()
    """The start and end in `text` of each run of tokens that the line's other version lacks."""


class _Token(NamedTuple):
    text: str
    meaning: Hashable
    start: int
    end: int


def unified_text(diff: Diff, old_label: str, new_label: str) -> str:
    """The whole diff without colours. It is empty if nothing changed."""
    lines = "".join(f"{line.sign}{line.text}\n" for line in unified(diff.changes))
    return lines and f"--- {old_label}\n+++ {new_label}\n{lines}"


def unified(changes: Iterable[Change]) -> Iterator[DiffLine]:
    """Each line is as its own text has it, and the unchanged ones are the new text's."""
    for change in changes:
        yield from _Hunks(change).lines()


class _Hunks:
    def __init__(self, change: Change) -> None:
        self._change = change
        bodies = [body for body in (change.old, change.new) if body]
        self._code = {body: body.code.split("\n") for body in bodies}
        self._opcodes = {body: opcodes(body) for body in bodies}

    def lines(self) -> Iterator[DiffLine]:
        hunk: list[_Gap] = []
        for gap in self._change.gaps:
            if hunk and gap[1].start - hunk[-1][1].stop > 2 * _CONTEXT:
                yield from self._hunk(hunk)
                hunk = []
            hunk.append(gap)
        yield from self._hunk(hunk)

    def _hunk(self, hunk: list[_Gap]) -> Iterator[DiffLine]:
        change = self._change
        old, new = change.old, change.new
        (first, new_first), (last, new_last) = hunk[0], hunk[-1]
        lead = min(_CONTEXT, new_first.start)
        trail = min(_CONTEXT, len(new.shapes) - new_last.stop) if new else 0
        before = _extent(old, first.start - lead, last.stop + trail)
        after = _extent(new, new_first.start - lead, new_last.stop + trail)
        yield DiffLine("@", f"@ -{before} +{after} @@ {change.entity}")
        at = new_first.start - lead
        for removed, added in hunk:
            yield from _context(new, range(at, added.start), at > new_first.start - lead)
            yield from self._gap(removed, added)
            at = added.stop
        yield from _context(new, range(at, at + trail), True)

    def _gap(self, removed: range, added: range) -> list[DiffLine]:
        change = self._change
        old, new = change.old, change.new
        minus, plus = _plain("-", old, removed), _plain("+", new, added)
        if old is None or new is None:
            return minus + plus
        notes = []
        for a, b in self._versions(old, new, removed, added):
            before = self._tokens(old, removed[a], change.old_meaning)
            after = self._tokens(new, added[b], change.diff.new_meaning)
            pairs = line_up(([t.meaning for t in before], [t.meaning for t in after]))
            runs = [
                (before[x.start : x.stop], after[y.start : y.stop])
                for x, y in gaps(pairs, len(before), len(after))
            ]
            minus[a] = minus[a]._replace(marks=tuple((x[0].start, x[-1].end) for x, _ in runs if x))
            plus[b] = plus[b]._replace(marks=tuple((y[0].start, y[-1].end) for _, y in runs if y))
            notes += [note for run in runs for note in self._notes(*run)]
        return minus + plus + [DiffLine("\\", f" {note}") for note in dict.fromkeys(notes)]

    def _versions(
        self, old: Body, new: Body, removed: range, added: range
    ) -> list[tuple[int, int]]:
        """Which lines of a gap are versions of each other, by their places in it."""
        if len(removed) == 1 == len(added):
            return [(0, 0)]
        mapping = self._change.match.locals
        before, after = slice(removed.start, removed.stop), slice(added.start, added.stop)
        return line_up(
            (
                [mapping.get(old.definitions.get(index, ""), -1) for index in removed],
                [new.definitions.get(index) for index in added],
            ),
            (old.shapes[before], new.shapes[after]),
            (self._opcodes[old][before], self._opcodes[new][after]),
        )

    def _tokens(self, body: Body, index: int, meaning: Callable[[str], str | None]) -> list[_Token]:
        line = self._code[body][body.line_numbers[index] - body.entity.line]
        tokens: list[_Token] = []
        for found in code.TOKEN.finditer(line):
            is_label = not tokens and LABEL.match(f"\n{line}")
            text = f"%{found[0]}" if is_label else found[0]
            own = meaning(text) if body.source.reference.fullmatch(text) else text
            tokens.append(_Token(text, own, *found.span()))
        return tokens

    def _notes(self, before: list[_Token], after: list[_Token]) -> Iterator[str]:
        """Says what changed where the two lines do not show it."""
        change = self._change
        old, new = change.diff.numbered.old.groups, change.diff.numbered.new.groups
        if change.entity[0] == "#" or len(before) != len(after):
            return
        for a, b in zip(before, after, strict=True):
            name = code.as_written(a.text)
            if a.text in old and b.text in new:
                lost, gained = old[a.text] - new[b.text], new[b.text] - old[a.text]
                parts = [("lost", lost), ("gained", gained)]
                said = [f"{verb} {_listed(own)}" for verb, own in parts if own]
                yield f"the attributes {' and '.join(said)}"
            elif a.text == b.text and a.meaning:
                yield f"the old {name} is now {code.as_written(str(a.meaning))}"
            elif a.text == b.text:
                has_changed = a.text in change.diff.partners
                yield f"{name} has changed" if has_changed else f"the old {name} is gone"


def _listed(attributes: frozenset[str]) -> str:
    tight = (
        each.replace(" ( ", "(").replace(" )", ")").replace(" = ", "=").replace(" ,", ",")
        for each in attributes
    )
    return code.as_written(" ".join(sorted(tight)).replace(" :", ":"))


def _plain(sign: str, body: Body | None, indices: range) -> list[DiffLine]:
    if body is None:
        return []
    return [DiffLine(sign, body.source.lines[body.line_numbers[index]]) for index in indices]


def _context(body: Body | None, indices: range, continues: bool) -> Iterator[DiffLine]:
    """With the empty lines between blocks. `continues` says that a line comes before the first."""
    if body is None:
        return
    for index in indices:
        number = body.line_numbers[index]
        if (continues or index > indices.start) and index and not body.source.lines[number - 1]:
            yield DiffLine(" ", "")
        yield DiffLine(" ", body.source.lines[number])


def _extent(body: Body | None, start: int, end: int) -> str:
    if body is None or start >= end:
        return "0,0"
    first, last = body.line_numbers[start], body.line_numbers[end - 1]
    return f"{first + 1},{last - first + 1}"
