"""The ever larger pieces of IR around a position."""

from collections.abc import Iterator

from ll_lsp.ide.cursor import Cursor
from ll_lsp.syntax import Span, ast


def selections(cursor: Cursor) -> list[Span]:
    """Ever wider ranges around the cursor, each of which holds the one before it."""
    spans: list[Span] = []
    start = end = cursor.offset
    for span in sorted(_candidates(cursor), key=lambda span: span.end - span.start):
        if span.start <= start and end <= span.end and span.end - span.start > end - start:
            spans.append(span)
            start, end = span.start, span.end
    return spans


def _candidates(cursor: Cursor) -> Iterator[Span]:
    statement, function = cursor.statement, cursor.function
    if statement:
        yield statement.span(cursor.token)
        yield from map(statement.span, cursor.nodes)
        for value in statement.form.all(ast.Value):
            if value.type_ref and cursor.is_on(value.type_ref, value):
                yield statement.span(ast.between(value.type_ref.start, value.end))
    if function:
        yield function.span
        for block in function.blocks:
            if own := block.instructions:
                yield (block.label or own[0]).span().to(own[-1].span())
