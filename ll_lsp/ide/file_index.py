"""The globals and types that a file names, found without parsing it, and searches among them."""

import sys
from collections.abc import Iterator, Mapping
from typing import NamedTuple, TypeVar

from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.symbols import Kind
from ll_lsp.model.name_index import ENTITY, Role, role_in
from ll_lsp.syntax import Chunk, names, per_chunk

K = TypeVar("K")

_MAX_RIVALS = 8
"""A name that more files than this define outright is just a common one, like a test's `@f`."""


class Entry(NamedTuple):
    name: str
    kind: Kind
    role: Role
    line: int
    lead: str
    """The line's text before the name."""
    written: str


def entries_in(chunk: Chunk, first_line: int) -> Iterator[Entry]:
    return (entry._replace(line=first_line + entry.line) for entry in _entries(chunk))


@per_chunk
def _entries(chunk: Chunk) -> list[Entry]:
    text = "\n" + chunk.text
    entries = []
    line = counted = 0
    for match in ENTITY.finditer(text):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        group = next(group for group in ("function", "variable", "type") if match[group])
        lead, written = text[counted + 1 : match.start(group)], sys.intern(match[group])
        kind = Kind.CONSTANT if match["keyword"] == "constant" else Kind[group.upper()]
        name = names.canonical(written)
        role = role_in(match, name)
        entries.append(Entry(name, kind, role, line, sys.intern(lead), written))
    return entries


def same_symbol(own: Entry, others: Mapping[K, Entry], are_linked: bool) -> dict[K, Entry]:
    """Which of other files' entries with this name mean the same thing."""
    if own.role is Role.LOCAL or own.name.startswith("@llvm."):
        return {}
    shared = {file: entry for file, entry in others.items() if entry.role is not Role.LOCAL}
    rivals = {file for file, entry in shared.items() if entry.role is Role.DEFINED}
    if len(rivals) > _MAX_RIVALS and not are_linked:
        return {}
    if own.role is Role.DEFINED:
        return {file: entry for file, entry in shared.items() if file not in rivals}
    return shared


def rank(entry: Entry, query: str) -> int | None:
    """Lower for a better match. Each word of the query must be in one spelling of the name."""
    if entry.role is Role.DECLARED:
        return None
    query = query.lower()
    for spelling in _spellings(entry.name):
        if all(word in spelling for word in query.split()):
            stem, wanted = spelling.partition("(")[0].lstrip("@%"), query.strip().lstrip("@%")
            last = stem.rpartition("::")[2]
            return 0 if wanted in (stem, last) else 1 if last.startswith(wanted) else 2
    return None


def _spellings(name: str) -> Iterator[str]:
    if readable := demangled(name):
        yield readable.lower()
    yield name.lower()
