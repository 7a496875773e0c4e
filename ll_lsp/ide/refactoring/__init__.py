"""Changes that reach across a function or a module. `ide.actions.refactorings` offers them."""

from collections.abc import Iterable
from typing import cast

from ll_lsp.rules.diagnostic import Replacement
from ll_lsp.rules.finding import Edit
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.statement import Span


def disjoint(edits: Iterable[Edit | Replacement]) -> list[Replacement]:
    """Without those that lie in text that another replaces."""
    by_chunk: dict[Chunk, list[Replacement]] = {}
    for place, text in edits:
        span = cast(Span, place)
        by_chunk.setdefault(span.chunk, []).append(Replacement(span, text))
    kept = []
    for chunk, own in by_chunk.items():
        done = 0
        for span, text in sorted(own, key=_order):
            if span.start >= done:
                kept.append(Replacement(span, text))
            elif span.end > done:  # Two removals that both take the space between them.
                kept.append(Replacement(Span(chunk, done, span.end), text))
            done = max(done, span.end)
    return kept


def _order(edit: Replacement) -> tuple[int, bool, int]:
    start, end = edit.span.start, edit.span.end
    return start, end > start, -end


def edited(span: Span, edits: Iterable[Edit | Replacement]) -> str:
    """The text of a span after edits, all of which lie within it."""
    pieces, done = [], span.start
    for place, text in disjoint(edits):
        pieces += [span.chunk.text[done : place.start], text]
        done = place.end
    return "".join(pieces) + span.chunk.text[done : span.end]
