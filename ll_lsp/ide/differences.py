"""Turns a rewritten text into edits, so that an editor keeps its cursor, marks and folds."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ll_lsp.edit import Edit
from ll_lsp.syntax import Buffer, Position, Range

_MAX_COMPARED = 5_000
"""Matching lines takes quadratic time, so a longer stretch is replaced as one."""


def edits_between(buffer: Buffer, new: str) -> Iterator[Edit]:
    """Replacements of whole lines. The new text ends its lines with `\\n`."""
    after = _lines(new)
    for start, end, new_start, new_end in _changes(_lines(buffer.text), after):
        first, *others = buffer.spans(Range(Position(start, 0), Position(end, 0)))
        yield Edit(first, "".join(after[new_start:new_end]))
        yield from (Edit(span, "") for span in others)


def _lines(text: str) -> list[str]:
    *ended, last = text.split("\n")
    return [*(line + "\n" for line in ended), last]


def _changes(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int, int]]:
    head, tail = same_at_both_ends(before, after)
    old, new = before[head : len(before) - tail], after[head : len(after) - tail]
    if max(len(old), len(new)) <= _MAX_COMPARED:
        for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield head + start, head + end, head + new_start, head + new_end
    else:
        yield head, head + len(old), head, head + len(new)


def same_at_both_ends(first: Sequence[object], second: Sequence[object]) -> tuple[int, int]:
    """How many items are equal at the start, and how many of the others at the end."""
    head = _same_at_start(first, second)
    return head, _same_at_start(first[head:][::-1], second[head:][::-1])


def _same_at_start(first: Sequence[object], second: Sequence[object]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(first), len(second)))
