"""A `.mir` file: YAML documents, of which the first may be a module of IR."""

from itertools import takewhile
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.syntax import Chunk
from ll_lsp.syntax.chunks import EMBEDDED_IR, YAML_EDGE

_COMMENTS = lazy.regex(r"(?>(?:[ \t]*+(?:#.*+)?\n)*)")
_EDGE = lazy.regex(YAML_EDGE)
_FUNCTION = lazy.regex(rf"---.*+\n{_COMMENTS.pattern}\w+:")


class Mir(NamedTuple):
    embedded: list[Chunk]
    """Its IR, if it has any."""
    machine: Chunk | None
    """Where its first machine function starts."""


def as_mir(chunks: list[Chunk]) -> Mir | None:
    """None unless the first line, comments aside, opens such a document."""
    start = int(_COMMENTS.fullmatch(chunks[0].text) is not None)
    opening = chunks[start].text if start < len(chunks) else ""
    has_ir = EMBEDDED_IR.match(opening) is not None
    if not has_ir and not _FUNCTION.match(opening):
        return None
    embedded = takewhile(lambda chunk: not _EDGE.match(chunk.text), chunks[start + 1 :])
    machine = next((chunk for chunk in chunks if _FUNCTION.match(chunk.text)), None)
    return Mir(list(embedded) if has_ir else [], machine)
