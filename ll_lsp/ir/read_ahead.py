"""Does most of the work of making a module beforehand, in steps that a server can pause between."""

from collections.abc import Iterator

from ll_lsp.ir.outline import Section
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect

MAX_BODY_TEXT = 8_000_000
"""How much text of function bodies is held as statements."""


def read_ahead(chunks: list[Chunk]) -> Iterator[None]:
    """A step for each chunk. Run again after an edit, it passes over what it has read."""
    body_text = 0
    for chunk in chunks:
        section = chunk.facts[Section] = section_of(chunk, Dialect())
        body_text += len(chunk.text) * section.has_bodies
        if section.has_bodies and body_text > MAX_BODY_TEXT:
            section.bodies = None
        yield


def section_of(chunk: Chunk, dialect: Dialect) -> Section:
    """Takes over the one that was read ahead, if there is one."""
    ready: Section | None = chunk.facts.pop(Section, None)
    return ready if ready and dialect == Dialect() else Section(chunk, dialect)
