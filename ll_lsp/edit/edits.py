"""Small edits that keep comments and layout, for fixes to be made of."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from ll_lsp.edit.changes import Change, Edit, removal
from ll_lsp.llvm import features, types
from ll_lsp.model import Block, Instruction, Module
from ll_lsp.syntax import Span, Statement, ast, comments


def later(compute: Callable[[], Iterable[Change]]) -> Iterator[Change]:
    """Changes that take long to work out, put off until their fix is applied."""
    yield from compute()


def indentation(statement: Statement) -> str | None:
    """The white space before a statement; None if something else is there too."""
    return _indentation(statement.span())


def _indentation(span: Span) -> str | None:
    before = span.chunk.text[span.chunk.line_start(span.start) : span.start]
    return None if before.strip() else before


def above(statement: Statement) -> Span:
    """Where a line without indentation, such as a label, goes in before a statement."""
    start = statement.span().start - len(indentation(statement) or "")
    return Span(statement, start, start)


def insert_before(statement: Statement, *lines: str) -> Edit:
    indent = indentation(statement)
    separator = " " if indent is None else "\n" + indent
    return Edit(statement.span().before, "".join(line + separator for line in lines))


def insert_after(statement: Statement, *lines: str) -> Edit:
    """Below the statement and its comment."""
    span, indent = statement.span(), indentation(statement)
    end = span.chunk.line_end(span.end)
    rest = span.chunk.text[span.end : end].lstrip()
    if rest and not rest.startswith(";"):
        return Edit(span.after, "".join(" " + line for line in lines))
    indent = "  " if indent is None else indent
    return Edit(Span(statement, end, end), "".join(f"\n{indent}{line}" for line in lines))


def insert_at_start(block: Block, *lines: str) -> Edit:
    """Before all of a block's instructions and debug records. It must have an instruction."""
    return insert_before(block.first_statement, *lines)


def append_entity(module: Module, text: str) -> Edit:
    """A new top-level entity, after the module's last line that is not blank."""
    chunk = module.chunks[-1]
    end = len(chunk.text.rstrip())
    return Edit(Span(chunk, end, end), f"\n\n{text}")


def remove_statement(statement: Statement) -> Edit:
    """For one that defines no value or block. Those need a `Removal`."""
    return remove_text(statement.span())


def removal_of(statement: Statement) -> Change:
    """For a statement of any kind but a label."""
    return removal(statement) if isinstance(statement, Instruction) else remove_statement(statement)


def remove_text(span: Span) -> Edit:
    """Takes its line too, unless a comment or other code is on it."""
    chunk = span.chunk
    end = chunk.line_end(span.end)
    rest = chunk.text[span.end : end]
    if _indentation(span) is None or rest.strip():
        return Edit(Span(span.anchor, span.start, end - len(rest.lstrip())), "")
    return Edit(Span(span.anchor, chunk.line_start(span.start), min(end + 1, len(chunk.text))), "")


def remove_label(label: Statement[ast.Label]) -> Edit:
    """Takes LLVM's comment on the block too, and the blank line above."""
    span = label.span()
    cut = remove_text(span.to(comments.about_predecessors(span) or span)).span
    is_spaced = cut.text.endswith("\n") and cut.chunk.text.endswith("\n\n", 0, cut.start)
    return Edit(Span(label, cut.start - is_spaced, cut.end), "")


def remove_word(span: Span) -> Edit:
    """Takes the space before it too, or else the space after it."""
    text, start, end = span.chunk.text, span.start, span.end
    if text[start - 1 : start] == " " and text[span.chunk.line_start(start) : start].strip():
        start -= 1
    elif text[end : end + 1] == " " and text[start] != ",":
        end += 1
    return Edit(Span(span.anchor, start, end), "")


def remove_items(
    statement: Statement, items: Sequence[ast.Node], doomed: Iterable[ast.Node]
) -> list[Edit]:
    """Removes some of a list's items, each with one of the commas between them."""
    places = {item: bisect_left(items, item.start, key=attrgetter("start")) for item in doomed}
    going = sorted(index for item, index in places.items() if item in items[index : index + 1])
    leading = next((rank for rank, index in enumerate(going) if rank != index), len(going))
    gaps = [ast.between(items[index - 1].end, items[index].end) for index in going[leading:]]
    if leading:
        end = items[leading].start if leading < len(items) else items[-1].end
        gaps.insert(0, ast.between(items[0].start, end))
    return [Edit(span, _comments_in(span, statement)) for span in map(statement.span, gaps)]


def _comments_in(span: Span, statement: Statement) -> str:
    kept = comments.comments_in(span)
    return "".join(f" {each.text}\n{indentation(statement) or ''}    " for each in kept)


def filler(module: Module, type_: types.Type) -> str | None:
    """A constant that stands in for a value that is not there: `poison`, where LLVM has it."""
    if type_ is types.TOKEN:
        return "none"
    if type_ in (types.VOID, types.LABEL, types.METADATA, types.X86_AMX):
        return None
    if isinstance(type_, types.FunctionType):
        return None
    return "poison" if module.release in features.POISON else "undef"
