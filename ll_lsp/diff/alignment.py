"""The old text with the new one's numbers and order, for an editor's side-by-side view."""

import re
from collections.abc import Callable

from ll_lsp import lazy
from ll_lsp.diff import code
from ll_lsp.diff.bodies import LABEL, Body
from ll_lsp.diff.comparison import Diff
from ll_lsp.diff.source import Entity, Source
from ll_lsp.syntax.comments import PREDECESSORS
from ll_lsp.syntax.patterns import LOOSE_NAME

GONE = "old."
"""`%old.5` was `%5`, and the new text has nothing that is the same."""

_COMMENT_COLUMN = 50
_LABEL_NAME = lazy.regex(rf"([ \t]*)({LOOSE_NAME}):", re.ASCII)
_LABEL_LINE = lazy.regex(rf"({LOOSE_NAME}:) +{PREDECESSORS}(.*)", re.ASCII)

_Meaning = Callable[[str], str | None]


def aligned(diff: Diff) -> str:
    """A plain comparison of this with the new text finds the changes, and those to comments."""
    old = diff.old
    entities = list(old.entities.values())
    if not entities:
        return "\n".join(old.lines)
    # An entity takes along the comments above it, but the text's opening stays where it is.
    starts = [_opening(old, entities[0]), *(entity.end_line for entity in entities)]
    start_of = dict(zip(old.entities, starts, strict=False))
    lines = old.lines[: starts[0]]
    for a, b in diff.in_new_order():
        if a:
            entity = old.entities[a]
            above = old.lines[start_of[a] : entity.line]
            if b and not any(above) and not any(now := _above(diff.new, diff.new.entities[b])):
                above = now if lines and lines[-1] else []
            lines += above + _renumbered(diff, a, b)
    return "\n".join(lines + old.lines[starts[-1] :])


def _opening(source: Source, first: Entity) -> int:
    is_described = first.line and source.lines[first.line - 1].startswith(code.ATTRIBUTES_COMMENT)
    return first.line - bool(is_described)


def _above(source: Source, entity: Entity) -> list[str]:
    """The empty lines directly above an entity."""
    start = entity.line
    while start and not source.lines[start - 1]:
        start -= 1
    return source.lines[start : entity.line]


def _renumbered(diff: Diff, a: str, b: str | None) -> list[str]:
    entity = diff.old.entities[a]
    written = diff.old.lines[entity.line : entity.end_line]
    change, groups = diff.pairs.get(a), diff.numbered.old.groups

    def meaning(reference: str) -> str | None:
        if reference in groups and groups[reference] == diff.numbered.new.groups.get(reference):
            return reference  # Several groups may have this content.
        if reference == a:
            return b
        if change:
            return change.old_meaning(reference)
        if reference[0] == "%":
            return reference
        # An unchanged node may refer to one that has changed.
        return diff.partners.get(reference) or diff.old_meaning(reference)

    is_node = a[0] in "!^" and not diff.old.types
    text = entity.code if is_node else ((change and change.old) or Body(diff.old, entity)).code
    lines = [
        _line(line, own, diff.old.reference, meaning)
        for line, own in zip(written, text.split("\n"), strict=True)
    ]
    if b and change and entity.is_function:
        now = diff.new.entities[b]
        return _with_predecessors(lines, diff.new.lines[now.line : now.end_line], meaning)
    return lines


def _line(line: str, own: str, reference: re.Pattern[str], meaning: _Meaning) -> str:
    """`own` is the line's code, which shows where its references are."""
    parts, at = [], 0
    label = _LABEL_NAME.match(own) if LABEL.match(f"\n{own}") else None
    if label and reference.fullmatch(name := f"%{label[2]}"):
        parts, at = [label[1], _spelled(name, meaning)[1:]], label.end(2)
    for found in reference.finditer(own):
        parts += line[at : found.start()], _spelled(found[0], meaning)
        at = found.end()
    return "".join(parts) + line[at:]


def _spelled(reference: str, meaning: _Meaning) -> str:
    return code.as_written(meaning(reference) or f"{reference[0]}{GONE}{reference[1:]}")


def _with_predecessors(lines: list[str], new: list[str], meaning: _Meaning) -> list[str]:
    """Renumbers the comments that list predecessors, whose order says nothing."""
    found = filter(None, map(_LABEL_LINE.fullmatch, new))
    known = {(each[1], *sorted(each[2].split(", "))): each[0] for each in found}

    def renumbered(line: str) -> str:
        label = _LABEL_LINE.fullmatch(line)
        if label is None:
            return line
        blocks = [
            _spelled(name, meaning) if code.REFERENCE.fullmatch(name) else name
            for name in label[2].split(", ")
        ]
        own = f"{label[1]:{_COMMENT_COLUMN - 1}} {PREDECESSORS}{', '.join(blocks)}"
        return known.get((label[1], *sorted(blocks)), own)

    return [renumbered(line) if PREDECESSORS in line else line for line in lines]
