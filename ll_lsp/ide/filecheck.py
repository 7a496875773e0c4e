"""The FileCheck lines of a lit test: the names that they spell out, and their variables."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.refusal import Refusal
from ll_lsp.ir.document import Document
from ll_lsp.rules.diagnostic import Replacement
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.statement import Span, Statement

_DIRECTIVE = re.compile(
    r";[ \t;]*+([A-Za-z][-\w]*?)(-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-[0-9]+))?"
    r"(?:\{LITERAL\})?:(.*)"
)
_PREFIX_OPTION = re.compile(r"""-check-prefix(?:es)?[= ]+["']?([-\w,]+)""")
_NAME = r'(?:[-\w$.]+|"[^"\n]*")'
_PATTERN_OR_NAME = re.compile(rf"\{{\{{.*?\}}\}}|\[\[[#$@]?[%A-Za-z_].*?\]\]|([%@$]{_NAME})")
_LABEL = re.compile(rf"[ \t]*({_NAME}):(?=\s|\{{\{{|$)")
_VARIABLE = re.compile(r"\[\[(?:(\$?[A-Za-z_]\w*)(?:(:)|\]\])|#(?:%[^,\]]*,)?([^\]\n]*)\]\])")
_VARIABLE_NAME = re.compile(r"\$?[A-Za-z_]\w*", re.ASCII)
_IN_EXPRESSION = re.compile(r"(?<![\w@])(\$?[A-Za-z_]\w*+)(?!\()[ \t]*(:)?")
_COMMENTS_BELOW = re.compile(r"[^\n]*\n(?:[ \t]*;[^\n]*\n)*+(?=[ \t]*\n|\Z)")


class Check(NamedTuple):
    prefix: str
    is_label: bool
    pattern: Span


class Variable(NamedTuple):
    name: str
    prefix: str
    span: Span
    defines: bool


def checks_in(document: Document, stretches: Iterable[Span]) -> Iterator[Check]:
    prefixes = _prefixes(document)
    for stretch in stretches:
        chunk = stretch.chunk
        for found in _DIRECTIVE.finditer(chunk.text, stretch.start, stretch.end):
            if found[1] in prefixes:
                yield Check(found[1], found[2] == "-LABEL", Span(chunk, *found.span(3)))


def whole(chunks: Iterable[Chunk]) -> list[Span]:
    return [Span(chunk, 0, len(chunk.text)) for chunk in chunks]


def _prefixes(document: Document) -> set[str]:
    return {"CHECK"}.union(*map(_named_prefixes, document.buffer.chunks))


@per_chunk
def _named_prefixes(chunk: Chunk) -> frozenset[str]:
    return frozenset(",".join(_PREFIX_OPTION.findall(chunk.text)).split(","))


# Names that are spelled out


def checks_of(document: Document, header: Statement[ast.Node], extent: Span) -> list[Check]:
    """Those in a function, above it from the first that names it, and attached below it."""
    chunk, chunks = extent.chunk, document.buffer.chunks
    name = next((slot for slot in header.slots if slot[0] == "@"), "@")
    # Comments just above a definition end the chunk before.
    top = chunk.line_start(extent.start)
    home = chunk if top or chunk is chunks[0] else chunks[chunks.index(chunk) - 1]
    start = stop = top if home is chunk else len(home.text)
    attached = None
    while start and (line := home.text[home.line_start(start - 1) : start]).strip()[:1] in ";":
        attached = start if attached is None and not line.strip() else attached
        start -= len(line)
    above = list(checks_in(document, [Span(home, start, stop)]))
    naming = re.compile(rf"(?<![-\w$.]){re.escape(name[1:])}(?![-\w$.])")
    heads = (c for c in above if c.is_label or "define" in c.pattern.text)
    first = next((c.pattern.start for c in heads if naming.search(c.pattern.text)), attached or 0)
    found = _COMMENTS_BELOW.match(chunk.text, extent.end)
    is_ours = found and (found.end() < len(chunk.text) or chunk is chunks[-1])
    own = Span(chunk, extent.start, found.end() if found and is_ours else extent.end)
    return [*(c for c in above if c.pattern.start >= first), *checks_in(document, [own])]


def respelled(
    checks: Iterable[Check], new_name: Callable[[str], str], labels: bool = False
) -> Iterator[Replacement]:
    """Outside `{{…}}` and `[[…]]`. With `labels`, a line's opening `name:` counts as `%name`."""
    for check in checks:
        chunk, start, end = check.pattern.chunk, check.pattern.start, check.pattern.end
        if labels and (found := _LABEL.match(chunk.text, start, end)):
            old, start = names.label_name(found[1]), found.end()
            if (new := new_name(old)) != old:
                yield Replacement(Span(chunk, *found.span(1)), new[1:])
        for found in _PATTERN_OR_NAME.finditer(chunk.text, start, end):
            if found[1] and (new := new_name(old := names.canonical(found[1]))) != old:
                yield Replacement(Span(chunk, *found.span(1)), new)


# Variables


def variable_at(cursor: Cursor) -> list[Variable]:
    """The definition that the variable at the cursor goes with, if any, and then its uses."""
    document, chunk, offset = cursor.document, cursor.chunk, cursor.offset
    line = Span(chunk, chunk.line_start(offset), chunk.line_end(offset))
    here = _variables(checks_in(document, [line])) if "[[" in line.text else ()
    target = next((v for v in here if v.span.start <= offset <= v.span.end), None)
    if target is None:
        return []
    chunks = (c for c in document.buffer.chunks if "[[" in c.text and target.name in c.text)
    by_prefix: dict[str, list[Variable]] = {}
    latest: list[Variable] = []
    wanted: list[Variable] = []
    for variable in _variables(checks_in(document, whole(chunks))):
        if variable.name != target.name:
            continue
        if variable.defines:
            latest = by_prefix[variable.prefix] = []
        group = by_prefix.get(variable.prefix, latest)
        group.append(variable)
        if variable.span.chunk is chunk and variable.span.start == target.span.start:
            wanted = group
    return wanted


def variable_renamed(document: Document, group: list[Variable], wanted: str) -> list[Replacement]:
    """`group` is a definition and its uses. A new name must not hide another from any of them."""
    old, wanted = group[0].name, wanted.strip()
    if not _VARIABLE_NAME.fullmatch(wanted):
        raise Refusal("a FileCheck variable's name has only letters, digits and `_`")
    if not group[0].defines:
        raise Refusal(f"`{old}` is not defined in a check line")
    if wanted == old:
        return []
    everything = list(_variables(checks_in(document, whole(document.buffer.chunks))))
    own = {(each.span.chunk, each.span.start) for each in group}
    places = [i for i, each in enumerate(everything) if (each.span.chunk, each.span.start) in own]
    namesakes = [(i, each) for i, each in enumerate(everything) if each.name == wanted]
    later = next((each for i, each in namesakes if i > places[-1]), None)
    if any(places[0] < i < places[-1] for i, _ in namesakes) or (later and not later.defines):
        raise Refusal(f"`{wanted}` is in use here already")
    return [Replacement(each.span, wanted) for each in group]


def _variables(checks: Iterable[Check]) -> Iterator[Variable]:
    for prefix, _, pattern in checks:
        chunk = pattern.chunk
        for found in _VARIABLE.finditer(chunk.text, pattern.start, pattern.end):
            numeric = _IN_EXPRESSION.finditer(chunk.text, *found.span(3))
            for one in [found] if found[1] else numeric:
                yield Variable(one[1], prefix, Span(chunk, *one.span(1)), bool(one[2]))
