"""A function's versions in a log: the next and previous change, and what a change was."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from ll_lsp.diff import aligned, compare, unified_text
from ll_lsp.model.logs.dumps import Piece, loosely
from ll_lsp.model.logs.log import Log
from ll_lsp.model.logs.steps import Change, Step

_MAX_COMPARED = 10_000
"""Matching lines takes quadratic time, so a longer function is shown as replaced."""
_LOOP_COMMENT = re.compile(r"^; (?:Preheader:|Loop:|Exit blocks)$")


def function_at(log: Log, line: int) -> str | None:
    """The function on a line; on a banner, the one function that its dump is about."""
    step = log.steps[log.index_at(line)]
    if step.patches:
        shown = (change for patch, change in step.patches if line <= step.line + patch.last)
        return next(shown, step.patches[-1][1]).name
    defined = [piece for piece in step.dump.pieces.values() if piece.version.is_definition]
    for piece in defined:
        if piece.line - 1 <= line <= piece.line + piece.text.count("\n"):
            return piece.version.name
    return step.function or (defined[0].version.name if len(defined) == 1 else None)


def neighbouring_change(log: Log, line: int, forwards: bool) -> Change | None:
    """The nearest other dump in which the function on a line has changed, or is first shown."""
    index = log.index_at(line)
    start = index + 1 if forwards else index - 1
    return next(_changes(log, line, start, forwards), None)


def change_at(log: Log, line: int) -> Change | None:
    """The change that gave the function on a line the text that it has there."""
    found = next(_changes(log, line, log.index_at(line), forwards=False), None)
    return found if found and found.before else None


def _changes(log: Log, line: int, start: int, forwards: bool) -> Iterator[Change]:
    name, run = function_at(log, line), log.steps[log.index_at(line)].run
    steps: list[Step] = log.steps[start:] if forwards else log.steps[: start + 1][::-1]
    for step in steps if name else ():
        if step.run is not run:
            return
        yield from (change for change in step.changes if change.name == name and change.after)


def first_line(piece: Piece) -> int:
    """A loop's text starts on its banner's line."""
    return piece.line + len(piece.text) - len(piece.text.lstrip("\n"))


def diff_of(change: Change) -> str:
    """A change as a unified diff. A line that was only renumbered counts as the same."""
    diff = compare(*_texts(change))
    return unified_text(diff, _label(change, change.before), _label(change, change.after))


def side_by_side(change: Change) -> tuple[str, str]:
    """The texts before and after a change, both with the numbers of the second."""
    old, new = _texts(change)
    return aligned(compare(old, new)), new


def _texts(change: Change) -> tuple[str, str]:
    old, new = _lines(change.before), _lines(change.after)
    if change.after and change.after.version.is_loop:
        old = _same_blocks(old, new)
    return "\n".join(old), "\n".join(new)


def _label(change: Change, piece: Piece | None) -> str:
    return f"{change.name}, line {first_line(piece) + 1}" if piece else "/dev/null"


def _lines(piece: Piece | None) -> list[str]:
    if piece is None:
        return []
    attributes = piece.version.attributes
    lines = [f"; Function Attrs: {attributes}"] if attributes else []
    own = piece.text.strip("\n").split("\n")
    return lines + [line for line in own if not _LOOP_COMMENT.match(line)]


def _same_blocks(function: list[str], loop: list[str]) -> list[str]:
    """The stretch of a function that a dump of one of its loops corresponds to."""
    if len(function) > _MAX_COMPARED:
        return []
    matcher = SequenceMatcher(None, [*map(loosely, function)], [*map(loosely, loop)])
    blocks = [b for b in matcher.get_matching_blocks() if any(loop[b.b : b.b + b.size])]
    return function[blocks[0].a : blocks[-1].a + blocks[-1].size] if blocks else []
