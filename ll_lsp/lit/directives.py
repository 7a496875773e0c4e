"""Finds the directives that a run of FileCheck reads.

Mirrors `FindFirstMatchingPrefix` and `FindCheckType` in `FileCheck.cpp`.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property

from ll_lsp.lit.patterns import Block, blocks_in
from ll_lsp.syntax import Chunk, Span, per_chunk


class Suffix(StrEnum):
    NONE = ""
    NEXT = "-NEXT"
    SAME = "-SAME"
    NOT = "-NOT"
    DAG = "-DAG"
    LABEL = "-LABEL"
    EMPTY = "-EMPTY"
    COUNT = "-COUNT"


SUFFIX = r"-(?:NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT-0*[1-9][0-9]*)"
MODIFIERS = r"\{[ \t]*LITERAL[ \t]*(?:,[ \t]*LITERAL[ \t]*)*\}"

_AFTER_PREFIX = re.compile(
    rf"(?P<suffix>{SUFFIX}|)(?P<modifiers>{MODIFIERS})?:[ \t]*+(?P<pattern>.*)"
)
_SUFFIXES = {suffix.value: suffix for suffix in Suffix}
_IN_WORD = frozenset("-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


class Directive:
    """One object stands for a check line in all the runs that read it, while its chunk lives."""

    def __init__(self, chunk: Chunk, start: int, prefix: str, rest: re.Match[str]) -> None:
        self.chunk = chunk
        self.start = start
        self.end = rest.end()
        """The end of its line."""
        self.prefix = prefix
        self.suffix = _SUFFIXES.get(rest["suffix"], Suffix.COUNT)
        self._rest = rest

    @property
    def prefix_span(self) -> Span:
        return Span(self.chunk, self.start, self._rest.start())

    @property
    def suffix_span(self) -> Span:
        return Span(self.chunk, *self._rest.span("suffix"))

    @property
    def head(self) -> Span:
        """From the prefix to the colon, inclusive."""
        return Span(self.chunk, self.start, self.chunk.text.index(":", self.start) + 1)

    @property
    def pattern(self) -> Span:
        start = self._rest.start("pattern")
        return Span(self.chunk, start, start + len(self.text))

    @property
    def text(self) -> str:
        """The pattern."""
        return self._rest["pattern"].rstrip(" \t")

    @property
    def is_literal(self) -> bool:
        return bool(self._rest["modifiers"])

    @cached_property
    def blocks(self) -> list[tuple[int, Block]]:
        """Each `{{…}}` and `[[…]]`, with its offset in the chunk."""
        return (
            []
            if self.is_literal
            else blocks_in(self.chunk.text, self._rest.end("suffix"), self.end)
        )


def directives_in(
    chunk: Chunk, prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]
) -> list[Directive]:
    """A line has at most one: whatever follows a directive or a comment prefix belongs to that."""
    known, key = _known(chunk), (prefixes, comment_prefixes)
    if key not in known:
        found = [each for prefix in prefixes for each in _with_prefix(chunk, prefix)]
        if found:
            comments = (each for prefix in comment_prefixes for each in _with_prefix(chunk, prefix))
            found += (each for each in comments if not each.suffix and not each.is_literal)
            found.sort(key=lambda each: (each.start, -len(each.prefix)))
        first = {each.end: each for each in reversed(found)}
        known[key] = [each for each in found if first[each.end] is each and each.prefix in prefixes]
    return known[key]


@per_chunk
def _known(chunk: Chunk) -> dict[object, list[Directive]]:
    return {}


def _with_prefix(chunk: Chunk, prefix: str) -> list[Directive]:
    if prefix not in chunk.text:
        return []
    known = _known(chunk)
    if prefix not in known:
        known[prefix] = list(_scan(chunk, prefix))
    return known[prefix]


def _scan(chunk: Chunk, prefix: str) -> Iterator[Directive]:
    text = chunk.text
    start = text.find(prefix)
    while start >= 0:
        end = start + len(prefix)
        if text[start - 1 : start] not in _IN_WORD and (rest := _AFTER_PREFIX.match(text, end)):
            yield Directive(chunk, start, prefix, rest)
            end = rest.end()
        start = text.find(prefix, end)
