"""FileCheck's variables: which definitions a use goes with, and renaming them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ll_lsp.edit import Edit, Refusal
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.filecheck.lines import Check, Runs, checks_in, runs_of, whole
from ll_lsp.model import Document
from ll_lsp.syntax import Span

_VARIABLE = re.compile(r"\[\[(?:(\$?[A-Za-z_]\w*)(?:(:)|\]\])|#(?:%[^,\]]*,)?([^\]\n]*)\]\])")
_VARIABLE_NAME = re.compile(r"\$?[A-Za-z_]\w*", re.ASCII)
_IN_EXPRESSION = re.compile(r"(?<![\w@])(\$?[A-Za-z_]\w*+)(?!\()[ \t]*(:)?")


class Variable(NamedTuple):
    name: str
    prefix: str
    span: Span
    defines: bool


def variable_at(cursor: Cursor) -> list[Variable]:
    """The definitions and uses that must have the same name as the one at the cursor, in order."""
    document, chunk, offset = cursor.document, cursor.chunk, cursor.offset
    line = Span(chunk, chunk.line_start(offset), chunk.line_end(offset))
    if "[[" not in line.text:
        return []
    runs = runs_of(document)
    here = _variables(checks_in(runs, [line]))
    target = next((v for v in here if v.span.start <= offset <= v.span.end), None)
    if target is None:
        return []
    chunks = (c for c in document.buffer.chunks if "[[" in c.text and target.name in c.text)
    alike = [v for v in _variables(checks_in(runs, whole(chunks))) if v.name == target.name]
    groups = _groups(runs, alike)
    places = [(each.span.chunk, each.span.start) for each in alike]
    return [alike[index] for index in sorted(groups[places.index((chunk, target.span.start))])]


def _groups(runs: Runs, alike: list[Variable]) -> list[set[int]]:
    """In each run that reads it, a use goes with the last definition; or else with any last one."""
    groups = [{index} for index in range(len(alike))]
    by_run: dict[int, int] = {}
    last = 0
    for index, variable in enumerate(alike):
        reading = [number for number, run in enumerate(runs) if variable.prefix in run.prefixes]
        if variable.defines:
            by_run |= dict.fromkeys(reading, index)
            last = index
            continue
        for source in [by_run[number] for number in reading if number in by_run] or [last]:
            joining = groups[index]
            if joining is not groups[source]:
                groups[source] |= joining
                for member in joining:
                    groups[member] = groups[source]
    return groups


def variable_renamed(document: Document, group: list[Variable], wanted: str) -> list[Edit]:
    """`group` is from `variable_at`. A new name must not hide another from any of them."""
    old, wanted = group[0].name, wanted.strip()
    if not _VARIABLE_NAME.fullmatch(wanted):
        raise Refusal("a FileCheck variable's name has only letters, digits and `_`")
    if not group[0].defines:
        raise Refusal(f"`{old}` is not defined in a check line")
    if wanted == old:
        return []
    everything = list(_variables(checks_in(runs_of(document), whole(document.buffer.chunks))))
    own = {(each.span.chunk, each.span.start) for each in group}
    places = [i for i, each in enumerate(everything) if (each.span.chunk, each.span.start) in own]
    namesakes = [(i, each) for i, each in enumerate(everything) if each.name == wanted]
    later = next((each for i, each in namesakes if i > places[-1]), None)
    if any(places[0] < i < places[-1] for i, _ in namesakes) or (later and not later.defines):
        raise Refusal(f"`{wanted}` is in use here already")
    return [Edit(each.span, wanted) for each in group]


def _variables(checks: Iterable[Check]) -> Iterator[Variable]:
    for prefix, _, pattern, _ in checks:
        chunk = pattern.chunk
        for found in _VARIABLE.finditer(chunk.text, pattern.start, pattern.end):
            numeric = _IN_EXPRESSION.finditer(chunk.text, *found.span(3))
            for one in [found] if found[1] else numeric:
                yield Variable(one[1], prefix, Span(chunk, *one.span(1)), bool(one[2]))
