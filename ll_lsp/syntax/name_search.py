"""Tells from a chunk's text, unread, whether it may mention a name in any spelling."""

import re
from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import names
from ll_lsp.syntax.chunks import Chunk, per_chunk
from ll_lsp.syntax.patterns import COMMENT, NAME, NAME_CHARACTER, STRING_LITERAL

_DIGEST_BITS = 1024
_GLOBAL = lazy.regex(f"@(?=({NAME}))", re.ASCII)
"""It consumes only the sigil, as one that ends a string would seem to open a quoted name."""
_ESCAPED_NAME = lazy.regex(r'"(?<=[@%$]")[^"\n\\]*+\\')
_GLOBAL_OR_TEXT = lazy.regex(f"@{NAME}|{STRING_LITERAL}|{COMMENT}", re.ASCII)


def may_mention(chunk: Chunk, name: str) -> bool:
    if name[0] == "@" and not globals_digest(chunk) >> digest_bit(name) & 1:
        return False
    checkpoint()
    text = chunk.text
    if name[0] not in _sigils(chunk):
        return False
    if name[1:] not in text and "\\" not in name and not _has_escaped_name(chunk):
        return False
    return any(pattern.search(text) for pattern in spellings(name))


def places_of_global(chunk: Chunk, name: str) -> list[tuple[int, int]]:
    """Where a global's name is written outside strings and comments, in any spelling."""
    return [
        found.span()
        for found in _GLOBAL_OR_TEXT.finditer(chunk.text)
        if (written := found[0]) == name
        or (written.startswith(('@"', "@0")) and names.canonical(written) == name)
    ]


def digest_bit(name: str) -> int:
    return hash(name) % _DIGEST_BITS


@per_chunk
def globals_digest(chunk: Chunk) -> int:
    """A bit for each global that it names, so that a search need not touch most chunks' text."""
    written = set(_GLOBAL.findall(chunk.text))
    return sum({1 << digest_bit(names.canonical("@" + name)) for name in written})


@per_chunk
def _sigils(chunk: Chunk) -> str:
    return "".join([sigil for sigil in "@%!#$^" if sigil in chunk.text])


@per_chunk
def _has_escaped_name(chunk: Chunk) -> bool:
    return "\\" in chunk.text and bool(_ESCAPED_NAME.search(chunk.text))


@lru_cache(maxsize=256)
def spellings(name: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for a name as LLVM prints it, and for whatever may be another spelling of it."""
    sigil, body = re.escape(name[0]), re.escape(name[1:])
    if name[1:].isdigit():
        return re.compile(f"{sigil}{body}(?![0-9])"), re.compile(f"{sigil}00*{body}(?![0-9])")
    escaped = rf'{sigil}"[^"\n\\]*+\\'
    if name[1:2] == '"':
        any_quoted = f'{sigil}"'  # What LLVM prints as an escape may be written as it is.
        return re.compile(sigil + body), re.compile(any_quoted if "\\" in name else escaped)
    quoted = rf'{sigil}"(?:{body}"|[^"\n\\]*+\\)'
    return re.compile(rf"{sigil}{body}(?!{NAME_CHARACTER})", re.ASCII), re.compile(quoted)
