"""Turns changes into edits of the text, and applies those."""

from collections.abc import Iterable

from ll_lsp.edit.changes import Change, Edit
from ll_lsp.ir.document import Document
from ll_lsp.syntax.buffer import LINE_END
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Span


def printed(document: Document, changes: Iterable[Change]) -> list[Edit]:
    """Edits that do not overlap, in the order of the text."""
    first_line = document.buffer.first_line
    return sorted(disjoint(changes), key=lambda edit: first_line(edit.span.chunk))


def applied(document: Document, changes: Iterable[Change], text: str | None = None) -> str:
    """The document's text after the changes.

    `text` is the document as it was saved. Its line ends are kept, and new lines end as its first.
    """
    buffer = document.buffer
    text = buffer.text if text is None else text
    ends = list(LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends)]
    line_end = ends[0][0] if ends else "\n"
    pieces, done = [], 0
    for edit in printed(document, changes):
        start, end = buffer.range(edit.span)
        kept = text[done : starts[start.line] + start.column]
        pieces += [kept, edit.text.replace("\n", line_end)]
        done = starts[end.line] + end.column
    return "".join(pieces) + text[done:]


def edited(span: Span, edits: Iterable[Edit]) -> str:
    """The text of a span after edits, all of which lie within it."""
    pieces, done = [], span.start
    for edit in disjoint(edits):
        pieces += [span.chunk.text[done : edit.span.start], edit.text]
        done = edit.span.end
    return "".join(pieces) + span.chunk.text[done : span.end]


def disjoint(edits: Iterable[Edit]) -> list[Edit]:
    """In order within each chunk, and without those that lie in text that another replaces."""
    by_chunk: dict[Chunk, list[Edit]] = {}
    for edit in edits:
        by_chunk.setdefault(edit.span.chunk, []).append(edit)
    kept = []
    for chunk, own in by_chunk.items():
        done = 0
        for edit in sorted(own, key=_order):
            span = edit.span
            if span.start >= done:
                kept.append(edit)
            elif span.end > done:  # Two removals that both take the space between them.
                kept.append(Edit(Span(chunk, done, span.end), edit.text))
            done = max(done, span.end)
    return kept


def _order(edit: Edit) -> tuple[int, bool, int]:
    _, start, end = edit.span.locate()
    return start, end > start, -end
