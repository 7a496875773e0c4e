"""Turns a rewritten text into edits, so that an editor keeps its cursor, marks and folds."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ll_lsp.edit import Edit
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import Buffer, Chunk, Position, Range

_MAX_COMPARED = 5_000
"""Matching lines takes quadratic time, so a longer stretch is replaced as one."""
_MAX_DRIFT = 100_000
"""How far from its expected place a chunk is looked for in the new text."""


def edits_between(buffer: Buffer, new: str) -> Iterator[Edit]:
    """Replacements of whole lines. The new text ends its lines with `\\n`."""
    for chunks, text in _changed_stretches(buffer.chunks, new):
        origin, after = buffer.first_line(chunks[0]), _lines(text)
        before = _lines("".join([chunk.text for chunk in chunks]))
        for start, end, new_start, new_end in _changes(before, after):
            where = Range(Position(origin + start, 0), Position(origin + end, 0))
            first, *others = buffer.spans(where)
            yield Edit(first, "".join(after[new_start:new_end]))
            yield from (Edit(span, "") for span in others)


def _changed_stretches(chunks: list[Chunk], new: str) -> Iterator[tuple[list[Chunk], str]]:
    """Runs of chunks, each with its new text. A new run starts at each chunk that has stayed."""
    run: list[Chunk] = []
    start = expected = 0
    for chunk in chunks:
        checkpoint()
        at = _line_with(chunk.text, new, start, expected) if run else 0
        if at > start:
            if len(run) > 1 or run[0].text != new[start:at]:
                yield run, new[start:at]
            run, start, expected = [], at, at
        run.append(chunk)
        expected += len(chunk.text)
    yield run, new[start:]


def _line_with(wanted: str, text: str, start: int, expected: int) -> int:
    """Where a line near `expected` and after `start` begins with some text; 0 if none does."""
    if text.startswith(f"\n{wanted}", expected - 1):
        return expected
    window = max(start, expected - _MAX_DRIFT), expected + _MAX_DRIFT + len(wanted)
    return text.find(f"\n{wanted}", *window) + 1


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
