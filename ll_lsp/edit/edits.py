"""Small edits that keep comments and layout, for fixes to be made of."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ll_lsp.edit.changes import Edit
from ll_lsp.ir.function import Block
from ll_lsp.ir.module import Module
from ll_lsp.llvm import types
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span, Statement

_FIRST_WITH_POISON = 12


def later(compute: Callable[[], Iterable[Edit]]) -> Iterator[Edit]:
    """Edits that take long to work out, put off until their fix is applied."""
    yield from compute()


def indentation(statement: Statement[ast.Node]) -> str | None:
    """The white space before a statement; None if something else is there too."""
    span = statement.span()
    before = span.chunk.text[span.chunk.line_start(span.start) : span.start]
    return None if before.strip() else before


def insert_before(statement: Statement[ast.Node], *lines: str) -> Edit:
    indent = indentation(statement)
    separator = " " if indent is None else "\n" + indent
    return Edit(statement.span().before, "".join(line + separator for line in lines))


def insert_after(statement: Statement[ast.Node], *lines: str) -> Edit:
    """Below the statement and its comment."""
    span, indent = statement.span(), indentation(statement)
    if not _ends_line(span):
        return Edit(span.after, "".join(" " + line for line in lines))
    end = span.chunk.line_end(span.end)
    indent = "  " if indent is None else indent
    return Edit(Span(statement, end, end), "".join(f"\n{indent}{line}" for line in lines))


def insert_at_start(block: Block, *lines: str) -> Edit:
    """Before all of a block's instructions and debug records. It must have an instruction."""
    statements = block.function.statements
    index = block.instructions[0].index
    while index and statements[index - 1].block is block:
        index -= 1
    return insert_before(statements[index], *lines)


def append_entity(module: Module, text: str) -> Edit:
    """A new top-level entity, after the module's last line that is not blank."""
    chunk = module.chunks[-1]
    end = len(chunk.text.rstrip())
    return Edit(Span(chunk, end, end), f"\n\n{text}")


def remove_statement(statement: Statement[ast.Node]) -> Edit:
    """Takes its line too, unless a comment or another statement is on it."""
    span = statement.span()
    chunk = span.chunk
    end = chunk.line_end(span.end)
    rest = chunk.text[span.end : end]
    if indentation(statement) is None or rest.strip():
        return Edit(Span(statement, span.start, end - len(rest.lstrip())), "")
    return Edit(Span(statement, chunk.line_start(span.start), min(end + 1, len(chunk.text))), "")


def remove_word(span: Span) -> Edit:
    """Takes the space before it too, or else the space after it."""
    text, start, end = span.chunk.text, span.start, span.end
    if text[start - 1 : start] == " " and text[span.chunk.line_start(start) : start].strip():
        start -= 1
    elif text[end : end + 1] == " " and text[start] != ",":
        end += 1
    return Edit(Span(span.anchor, start, end), "")


def remove_items(
    statement: Statement[ast.Node], items: Sequence[ast.Node], doomed: Iterable[ast.Node]
) -> list[Edit]:
    """Removes some of a list's items, each with one of the commas between them."""
    going = set(doomed)
    spans = [statement.span(item) for item in items]
    leading = next((index for index, item in enumerate(items) if item not in going), len(items))
    gaps = [
        spans[i - 1].after.to(spans[i]) for i in range(leading, len(items)) if items[i] in going
    ]
    if leading:
        gaps.insert(0, spans[0].to(spans[leading].before if spans[leading:] else spans[-1]))
    return [Edit(gap, _comments_in(gap, statement)) for gap in gaps]


def _comments_in(span: Span, statement: Statement[ast.Node]) -> str:
    lines = [line for line in span.text.split("\n")[:-1] if ";" in line and '"' not in line]
    indent = (indentation(statement) or "") + "    "
    return "".join(f" {line[line.index(';') :]}\n{indent}" for line in lines)


def _ends_line(span: Span) -> bool:
    rest = span.chunk.text[span.end : span.chunk.line_end(span.end)].lstrip()
    return not rest or rest.startswith(";")


def filler(module: Module, type_: types.Type) -> str | None:
    """A constant that stands in for a value that is not there: `poison`, where LLVM has it."""
    if type_ is types.TOKEN:
        return "none"
    if type_ in (types.VOID, types.LABEL, types.METADATA, types.X86_AMX):
        return None
    if isinstance(type_, types.FunctionType):
        return None
    return "poison" if module.release >= _FIRST_WITH_POISON else "undef"
