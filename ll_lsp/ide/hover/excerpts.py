"""Pieces of IR, cut to a size that a hover can show."""

import textwrap
from collections.abc import Iterable, Sequence

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.markup import Code, Line, Link, clipped
from ll_lsp.ide.short_names import ShortNames, short_names_in
from ll_lsp.model import Instruction, Module, attributes
from ll_lsp.model.mentions import is_vast
from ll_lsp.syntax import Statement, ast, slots

WIDTH = 100
MAX_ITEMS = 10
_MAX_TEXT = 1200
_MAX_ATTRIBUTE = 60
_MAX_PARAMETERS = 40


def one_line(statement: Statement, node: ast.Node | None = None) -> str:
    """A statement or a node as written, without comments and line breaks."""
    node = node or statement.node
    start = statement.offset(node.start)
    end = min(statement.offset(node.end), start + 4 * _MAX_TEXT)
    pieces = slots.SLOT.split(statement.chunk.text[start:end])
    pieces[1::2] = [" " if slot[0] in ";/" else slot for slot in pieces[1::2]]
    lines = "".join(pieces).split("\n")
    return clipped(" ".join(filter(None, map(str.strip, lines))), _MAX_TEXT)


def brief(statement: Statement, limit: int = 80) -> str:
    """A statement as one short line, without attachments."""
    node = statement.node
    end = node.end
    if isinstance(node, ast.Instruction) and node.attachments:
        end = node.attachments[0].start
    return clipped(one_line(statement, ast.between(node.start, end)), limit)


def wrapped(text: str) -> str:
    lines = textwrap.wrap(
        text, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    # A string that was broken across lines would read as another string.
    return text if any(line.count('"') % 2 for line in lines) else "\n".join(lines)


def attribute_text(module: Module, owner: Statement, written: ast.Attributes) -> str:
    """Attributes, with the contents of each group in its place. An undefined group stays."""
    words = []
    for attribute in written:
        found = list(attributes.resolved(module, owner, (attribute,)))
        words += [_short(one_line(*located)) for located in found] or [owner.text(attribute)]
    return " ".join(words)


def _short(attribute: str) -> str:
    is_long = len(attribute) > _MAX_ATTRIBUTE and attribute.endswith('"')
    return clipped(attribute, _MAX_ATTRIBUTE) + '"' if is_long else attribute


def signature(module: Module, header: Statement[ast.FunctionHeader]) -> str:
    node = header.node
    listed = node.parameter_list
    parts = (*node.modifiers, node.convention, *node.result_attributes, node.result)
    start = min(part.start for part in parts if part)
    head = f"{node.keyword.text} {one_line(header, ast.between(start, listed.start))}"
    parameters = [one_line(header, item) for item in listed.items[:_MAX_PARAMETERS]]
    parameters += ["…"] * (len(listed.items) > _MAX_PARAMETERS) + ["..."] * bool(listed.ellipsis)
    text = f"{head}({', '.join(parameters)})"
    if len(text) > 2 * WIDTH and parameters[1:]:
        text = f"{head}(\n    " + ",\n    ".join(parameters) + ")"
    late = [word for word in (*node.modifiers, node.space) if word and word.start > listed.start]
    rest = [
        *(one_line(header, word) for word in late),
        attribute_text(module, header, node.attributes),
        *(one_line(header, item) for item in node.properties),
    ]
    tail = " ".join(filter(None, rest))
    if len(text) + len(tail) < WIDTH:
        return f"{text} {tail}".rstrip()
    return f"{text}\n{wrapped('    ' + tail)}".rstrip()


def short_names(cursor: Cursor, others: Iterable[str] = ()) -> ShortNames:
    """In a vast module, they differ only among `others` and the functions at the cursor.

    Else hundreds of instances of one template would have to be demangled.
    """
    if not is_vast(cursor.module):
        return short_names_in(cursor.module)
    callee = cursor.call.callee if cursor.call else None
    return ShortNames([*others, *(each.name for each in (cursor.function, callee) if each)])


def site(statement: Statement, node: ast.Node | None, shorts: ShortNames | None) -> Line:
    """A link to a statement, and what it says; with `shorts`, its function too."""
    where: Line = (Link(statement.span(node)),)
    if shorts and isinstance(statement, Instruction):
        where += (" in ", Code(shorts[statement.function.name]))
    return (*where, ": ", Code(brief(statement)))


def capped(lines: Iterable[Line], total: int, about: str = "") -> Sequence[Line]:
    """The first few of `total` lines, and a count of the rest."""
    shown = [line for _, line in zip(range(MAX_ITEMS), lines, strict=False)]
    rest = total - len(shown)
    return [*shown, (f"and {about}{rest:,} more",)] if rest > 0 else shown
