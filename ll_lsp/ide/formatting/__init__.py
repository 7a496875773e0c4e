"""LLVM's layout. Only white space changes, and never in a comment or a broken statement."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.edit import Edit
from ll_lsp.ide.formatting.spacing import Gap, gaps
from ll_lsp.model import Document
from ll_lsp.syntax import Chunk, Form, Range, Span, Statement, ast
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import read

_Change = tuple[int, int, str]

_BLANK = " \t\n"
_ENDS_LINE = lazy.regex(r"[ \t]+(?=\n|\Z)")
_MORE_ON_LINE = lazy.regex(r"[ \t]*[^;\s]")
_ONLY_SPACES = lazy.regex(r"^[ \t]+(?=\n)", re.MULTILINE)
_BEFORE_PREDECESSORS = lazy.regex(r"[ \t]*(?=; (?:preds = |No predecessors!))")
_PREDECESSORS_COLUMN = 50


def formatted(document: Document, where: Range | None = None) -> Iterator[Edit]:
    """The edits for everything, or for the lines that a range touches."""
    if document.is_read_only:
        return
    buffer = document.buffer
    lines = range(buffer.line_count)
    if where:
        start, end = sorted(where)
        lines = range(start.line, end.line + (end.column > 0 or end.line == start.line))
    wrong: dict[Form, list[Gap]] = {}
    for chunk in (chunk for module in document.modules for chunk in module.chunks):
        first = buffer.first_line(chunk)
        if first >= lines.stop or first + chunk.newlines < lines.start:
            continue
        for begin, stop, text in _changes(chunk, wrong, chunk is buffer.chunks[-1]):
            if chunk.text[begin:stop] != text and buffer.position(chunk, begin).line in lines:
                yield Edit(Span(chunk, begin, stop), text)


def _changes(chunk: Chunk, wrong: dict[Form, list[Gap]], is_last: bool) -> Iterator[_Change]:
    """`wrong` remembers each form's faults: its statements all have the same white space."""
    previous: Statement | None = None
    in_body = False
    for statement in read(chunk, Dialect()):
        node, form = statement.node, statement.form
        if isinstance(node, ast.Entity | ast.EndOfFunction):
            in_body = isinstance(node, ast.FunctionHeader) and not node.is_declaration
        if not in_body and _is_message_prefix(statement):
            continue
        yield from _between(chunk, previous, statement, _indentation(node, in_body))
        if form not in wrong:
            wrong[form] = [found for gap in gaps(form) if (found := _wrong_part(statement, gap))]
        for gap in wrong[form]:
            yield statement.offset(gap.start), statement.offset(gap.end), gap.wanted
        previous = statement
    if previous and not isinstance(previous.node, ast.Broken):
        end, text = previous.span().end, chunk.text
        if not text[end:].strip(" \t"):
            yield end, len(text), "\n"
            return
        yield from _tidied(chunk, previous, end, len(text))
        lacks_blank_line = not is_last and chunk.line_end(end) + 2 > len(text)
        if lacks_blank_line and _wants_blank_line(previous, None):
            yield len(text) - 1, len(text), "\n\n"


def _is_message_prefix(statement: Statement) -> bool:
    """A pasted message such as `opt: t.ll: error: …` starts with what reads as labels."""
    if not isinstance(statement.node, ast.Label):
        return False
    return _MORE_ON_LINE.match(statement.chunk.text, statement.span().end) is not None


def _wrong_part(statement: Statement, gap: Gap) -> Gap | None:
    """After a comment, that is only the indentation of a line that LLVM would start too."""
    written = statement.text(ast.between(gap.start, gap.end))
    if written.strip(_BLANK) and "\n" in written and gap.wanted.startswith("\n"):
        written = written.rpartition("\n")[2]
        gap = Gap(gap.end - len(written), gap.end, gap.wanted[1:])
    return gap if written != gap.wanted and not written.strip(_BLANK) else None


def _indentation(node: ast.Node, in_body: bool) -> str:
    if isinstance(node, ast.DebugRecord):
        return "    "
    is_inner = isinstance(node, ast.Instruction) or (in_body and isinstance(node, ast.UseListOrder))
    return "  " if is_inner else ""


def _between(
    chunk: Chunk, previous: Statement | None, statement: Statement, indent: str
) -> Iterator[_Change]:
    start = previous.offset(previous.node.end) if previous else 0
    end = statement.offset(statement.node.start)
    text = chunk.text[start:end]
    if "/*" in text or isinstance(statement.node, ast.Broken):
        return
    is_sound = previous is not None and not isinstance(previous.node, ast.Broken)
    blank = "\n" if previous and is_sound and _wants_blank_line(previous, statement) else ""
    if previous and "\n" not in text:
        if is_sound and not text.strip(_BLANK):
            yield start, end, f"\n{blank}{indent}"
        return
    line = chunk.line_start(end)
    if previous and is_sound and text != f"\n{indent}":
        yield from _tidied(chunk, previous, start, line)
    if not chunk.text[line:end].strip(_BLANK):
        yield line, end, (blank if text.count("\n") == 1 else "") + indent


def _wants_blank_line(previous: Statement, following: Statement | None) -> bool:
    if isinstance(previous.node, ast.EndOfFunction):
        return True
    is_label = following is not None and isinstance(following.node, ast.Label)
    return is_label and isinstance(previous.node, ast.Instruction)


def _tidied(chunk: Chunk, previous: Statement, start: int, end: int) -> Iterator[_Change]:
    """The rest of a statement's line, and the empty lines below it."""
    text = chunk.text
    if "/*" in text[start:end]:
        return
    if isinstance(previous.node, ast.Label) and (found := _BEFORE_PREDECESSORS.match(text, start)):
        yield *found.span(), " " * max(_PREDECESSORS_COLUMN - len(previous.text()), 1)
    elif found := _ENDS_LINE.match(text, start):
        yield *found.span(), ""
    for found in _ONLY_SPACES.finditer(text, start, end):
        yield *found.span(), ""
