"""What a reader can do without: debug records, attachments, attribute groups and metadata.

Only what parses can be noise, and nothing on a line that has a broken statement is.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.analysis.debug_info.records import readings
from ll_lsp.model import Document, Module, functions_in
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import Form, Range, Span, Statement, ast, per_form
from ll_lsp.syntax.chunks import line_of

_WHOLE = ast.MetadataDefinition | ast.NamedMetadata | ast.AttributeGroup
_GROUP_IN_WORDS = lazy.regex(r"^; Function Attrs: .*", re.MULTILINE)


class Part(NamedTuple):
    """A stretch of a chunk."""

    start: int
    end: int
    name: str = ""
    """The global or comdat that it names. Empty for noise."""


def noise_in(document: Document, where: Range) -> Iterator[Span]:
    """That of the statements which touch a range."""
    for span in document.buffer.spans(where):
        if module := document.module_of(span.chunk):
            found = parts_of(module, span)
            yield from (Span(span.chunk, start, end) for start, end, name in found if not name)


def parts_of(module: Module, span: Span, spared: Container[int] = ()) -> list[Part]:
    """In order: the noise, and the names outside it. `spared` are lines of the chunk."""
    chunk, low, high = span.locate()
    statements = list(statements_touching(module, span))
    broken = {
        line
        for statement in (*statements, *module.section(chunk).strays)
        if type(statement.node) is ast.Broken  # A `MissingHeader` has no text.
        for line in lines_of(statement)
    }
    parts = [
        Part(*found.span())
        for found in _GROUP_IN_WORDS.finditer(chunk.text, low, chunk.line_end(high))
        if line_of(chunk, found.start()) not in spared and _is_comment(statements, found.start())
    ]
    is_sound = not broken and not spared
    for statement in statements:
        checkpoint()
        if is_sound or not any(line in broken or line in spared for line in lines_of(statement)):
            parts += _in_statement(statement)
    return sorted(parts)


def _start(statement: Statement) -> int:
    return statement.offset(statement.node.start)


def _end(statement: Statement) -> int:
    return statement.offset(statement.node.end)


def lines_of(statement: Statement) -> range:
    """Counted from its chunk's first."""
    chunk = statement.chunk
    return range(line_of(chunk, _start(statement)), line_of(chunk, _end(statement)) + 1)


def statements_touching(module: Module, span: Span) -> Iterator[Statement]:
    """Those on a span's lines, but for labels and closing braces."""
    chunk, low, high = span.locate()
    low, high = chunk.line_start(low), chunk.line_end(high)
    runs: list[Sequence[Statement]] = [module.section(chunk).entities]
    runs += (function.statements for function in functions_in(module, chunk))
    for run in runs:
        yield from run[bisect_left(run, low, key=_end) : bisect_right(run, high, key=_start)]


def _is_comment(statements: list[Statement], offset: int) -> bool:
    """A string may span lines, and a broken statement may take in a comment."""
    return not any(_start(each) < offset < _end(each) for each in statements)


def _in_statement(statement: Statement) -> Iterator[Part]:
    if isinstance(statement.node, _WHOLE) or is_debug_record(statement):
        yield Part(_start(statement), _end(statement))
        return
    for node in _nodes(statement.form):
        name = statement[node] if isinstance(node, ast.GlobalRef | ast.ComdatRef | ast.Name) else ""
        yield Part(statement.offset(node.start), statement.offset(node.end), name)


def is_debug_record(statement: Statement) -> bool:
    """Before LLVM 19, a debug record was written as a call."""
    node = statement.node
    if not isinstance(node, ast.Call) or node.result or node.is_terminator:
        return isinstance(node, ast.DebugRecord)
    slot, records = readings(statement.form) or (None, {})
    return slot is not None and statement.slots[slot] in records


@per_form
def _nodes(form: Form) -> list[ast.Node]:
    if isinstance(form.node, ast.Broken):
        return []
    attachments = form.all(ast.Attachment)
    defined = [form.node.name] if isinstance(form.node, ast.Global | ast.Comdat) else []
    names = [
        node
        for node in (*defined, *form.all(ast.GlobalRef), *form.all(ast.ComdatRef))
        if not any(each.start <= node.start < each.end for each in attachments)
    ]
    return [*attachments, *form.all(ast.GroupRef), *names]
