"""The globals and types that a file names, found without parsing it, and searches among them."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple, TypeVar

from ll_lsp import lazy
from ll_lsp.ide.demangling import MAX_SPELLING, demangled, in_full
from ll_lsp.ide.markup import clipped
from ll_lsp.ide.short_names import distinct_names, short_name
from ll_lsp.ide.symbols import Kind
from ll_lsp.model.name_index import ENTITY, Role, role_in
from ll_lsp.syntax import Chunk, names, per_chunk

K = TypeVar("K")

_ARGUMENTS = lazy.regex(r"!?[<(]…[>)]")
_SEPARATOR = lazy.regex(r"::|[.#]")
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


class Label(NamedTuple):
    text: str
    detail: str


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
    name, readable = entry.name, demangled(entry.name) or ""
    written = f"{readable} {name}".lower()
    if not all(word in written for word in _words_in(query)):
        return None
    wanted = query.lower().strip().lstrip("@%")
    path = _ARGUMENTS.sub("", short_name(name))
    if not any(_has(spelling, query) for spelling in (path, readable, name)):
        return None
    path = path.lower().lstrip("@%")
    own = _SEPARATOR.split(path)[-1] if short_name(name) != name else path.rpartition("::")[2]
    if wanted in (own, path, name[1:].lower(), readable.lower().partition("(")[0]):
        return 0
    return 1 if own.startswith(wanted) else 2 if _has(path, query) else 3


def labels(found: list[str], query: str) -> dict[str, Label]:
    """How to list the names that a search found.

    Editors drop a result whose label does not match, so where only the mangled or the full name
    does, that is the label.
    """
    shorts = distinct_names(name for name in found if name[0] == "@")
    return {name: _label(name, shorts.get(name, name), query) for name in found}


def _label(name: str, short: str, query: str) -> Label:
    if _has(short, query) or _has(_ARGUMENTS.sub("", short_name(name)), query):
        return Label(short, "" if short == name else in_full(name))
    readable = demangled(name) or ""
    if _has(readable, query):
        return Label(clipped(readable, MAX_SPELLING), f"{short} · {name}")
    return Label(name, "" if short == name else short)


def _has(spelling: str, query: str) -> bool:
    spelling = spelling.lower()
    return all(word in spelling for word in query.lower().split())


@lru_cache(maxsize=1)
def _words_in(query: str) -> list[str]:
    return re.findall(r"\w+", query.lower())
