"""A comparison as a unified diff, with the tokens that changed in each line."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import NamedTuple

from ll_lsp.diff import code
from ll_lsp.diff.bodies import LABEL, Body
from ll_lsp.diff.comparison import Change, Diff
from ll_lsp.diff.sequences import gaps, line_up

_CONTEXT = 3

_Gap = tuple[range, range]
_Marks = tuple[tuple[int, int], ...]


class DiffLine(NamedTuple):
    sign: str
    """`@` starts a hunk, `\\` explains the line above, and the others are `-`, `+` and a space."""
    text: str
    """What follows the sign."""
    marks: _Marks = ()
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
        lines: list[DiffLine] = []
        for removed, added in hunk:
            lines += _lines(" ", new, range(at, added.start), {})
            lines += self._gap(removed, added)
            at = added.stop
        lines += _lines(" ", new, range(at, at + trail), {})
        yield from lines if lines[0].text else lines[1:]

    def _gap(self, removed: range, added: range) -> list[DiffLine]:
        change = self._change
        old, new = change.old, change.new
        minus: dict[int, _Marks] = {}
        plus: dict[int, _Marks] = {}
        notes = []
        if old and new:
            for a, b in self._versions(old, new, removed, added):
                before = self._tokens(old, removed[a], change.old_meaning)
                after = self._tokens(new, added[b], change.diff.new_meaning)
                pairs = line_up(([t.meaning for t in before], [t.meaning for t in after]))
                runs = [
                    (before[x.start : x.stop], after[y.start : y.stop])
                    for x, y in gaps(pairs, len(before), len(after))
                ]
                minus[removed[a]] = tuple((x[0].start, x[-1].end) for x, _ in runs if x)
                plus[added[b]] = tuple((y[0].start, y[-1].end) for _, y in runs if y)
                if old.opcodes[removed[a]] == new.opcodes[added[b]]:
                    defined = old.definitions.get(removed[a])
                    notes += [note for run in runs for note in self._notes(*run, defined)]
        remarks = [DiffLine("\\", f" {note}") for note in dict.fromkeys(notes)]
        return [*_lines("-", old, removed, minus), *_lines("+", new, added, plus), *remarks]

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
            (old.opcodes[before], new.opcodes[after]),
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

    def _notes(
        self, before: list[_Token], after: list[_Token], defined: str | None
    ) -> Iterator[str]:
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
                if said:
                    yield f"the attributes {' and '.join(said)}"
            elif a.text != b.text or a.text == defined:
                continue
            elif a.meaning:
                yield f"the old {name} is now {code.as_written(str(a.meaning))}"
            else:
                has_changed = a.text in change.diff.partners
                yield f"{name} has changed" if has_changed else f"the old {name} is gone"


def _listed(attributes: frozenset[str]) -> str:
    tight = (
        each.replace(" ( ", "(").replace(" )", ")").replace(" = ", "=").replace(" ,", ",")
        for each in attributes
    )
    return code.as_written(" ".join(sorted(tight)).replace(" :", ":"))


def _lines(
    sign: str, body: Body | None, indices: range, marks: dict[int, _Marks]
) -> Iterator[DiffLine]:
    """A block comes with the empty line above it, unless only its label has changed."""
    if body is None:
        return
    for index in indices:
        number = body.line_numbers[index]
        if index and index not in marks and not body.source.lines[number - 1]:
            yield DiffLine(sign, "")
        yield DiffLine(sign, body.source.lines[number], marks.get(index, ()))


def _extent(body: Body | None, start: int, end: int) -> str:
    if body is None or start >= end:
        return "0,0"
    first, last = body.line_numbers[start], body.line_numbers[end - 1]
    return f"{first + 1},{last - first + 1}"
