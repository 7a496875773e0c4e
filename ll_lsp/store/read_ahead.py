"""Does most of the work of making a module beforehand, in steps that a server can pause between."""

from collections.abc import Iterator

from ll_lsp.store import skimming
from ll_lsp.store.outline import Section
from ll_lsp.syntax import Chunk
from ll_lsp.syntax.dialect import Dialect

MAX_HELD_TEXT = 2_000_000
"""How much text is held as statements. A module with more than this is skimmed at first."""


def is_large(chunks: list[Chunk]) -> bool:
    return sum([len(chunk.text) for chunk in chunks]) > MAX_HELD_TEXT


def text_to_hold(is_skimmed: bool) -> int:
    """A large module cannot be held whole, and is quicker to go through if little of it is."""
    return MAX_HELD_TEXT // 4 if is_skimmed else MAX_HELD_TEXT


def is_cheaper_to_reload(new: list[Chunk]) -> bool:
    """Whether an edit brought so much text, one huge function aside, that it is best skimmed."""
    return is_large(sorted(new, key=lambda chunk: len(chunk.text))[:-1])


def read_ahead(chunks: list[Chunk]) -> Iterator[None]:
    """Reads one chunk a step. Run again after an edit, it passes over what it has read."""
    skims = is_large(chunks)
    for chunk in chunks:
        chunk.read_ahead = section_of(chunk, Dialect(), skims)
        yield


def section_of(chunk: Chunk, dialect: Dialect, skims: bool) -> Section:
    """A chunk's section: the one that was read ahead, if there is one."""
    ready, chunk.read_ahead = chunk.read_ahead, None
    if isinstance(ready, Section) and dialect == Dialect() and (skims or ready.is_read):
        return ready
    return skimming.skim(chunk, dialect) if skims else Section(chunk, dialect)
