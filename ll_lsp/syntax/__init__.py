"""From text to statements. These are the names that most of the package needs."""

from ll_lsp.syntax.buffer import Buffer, Position, Range
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.statement import Form, Span, Statement, per_form, per_pattern

__all__ = [
    "Buffer",
    "Chunk",
    "Form",
    "Position",
    "Range",
    "Span",
    "Statement",
    "per_chunk",
    "per_form",
    "per_pattern",
]
