"""Finds comments as the lexer does, so that the text of a string is never taken for one."""

from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.syntax import names, slots
from ll_lsp.syntax.patterns import NAME
from ll_lsp.syntax.statement import Span

NO_PREDECESSORS = "; No predecessors!"
PREDECESSORS = "; preds = "
OLD_LABEL = "; <label>:"
"""Before LLVM 9, this was all that showed where an unnamed block began."""

_NAMES_BLOCKS = (PREDECESSORS, OLD_LABEL)
_BLOCK = lazy.regex(f"(?:%|{OLD_LABEL})({NAME})")


def comments_in(span: Span) -> Iterator[Span]:
    """Those that start with `;`. The span must not start within a string or a comment."""
    chunk, start, end = span.locate()
    if chunk.text.find(";", start, end) >= 0:
        for slot in slots.SLOT.finditer(chunk.text, start, end):
            if slot[0][0] == ";":
                yield Span(span.anchor, *slot.span())


def blocks_named_in(comment: Span) -> Iterator[tuple[str, Span]]:
    """In a comment that LLVM prints about a block: each name, and its place without the `%`."""
    chunk, start, end = comment.locate()
    if chunk.text.startswith(_NAMES_BLOCKS, start):
        for found in _BLOCK.finditer(chunk.text, start, end):
            yield names.canonical("%" + found[1]), Span(comment.anchor, *found.span(1))


def about_predecessors(label: Span) -> Span | None:
    """The `; preds =` or `; No predecessors!` that directly follows a label."""
    chunk, _, start = label.locate()
    rest = chunk.text[start : chunk.line_end(start)]
    comment = rest.lstrip(" \t")
    if not comment.startswith((PREDECESSORS, NO_PREDECESSORS)):
        return None
    return Span(label.anchor, start + len(rest) - len(comment), start + len(rest))
