"""Finds the directives that a run of FileCheck reads.

Mirrors `FindFirstMatchingPrefix` and `FindCheckType` in `FileCheck.cpp`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain
from operator import attrgetter

from ll_lsp import lazy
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

_AFTER_PREFIX = lazy.regex(
    rf"(?P<suffix>{SUFFIX}|)(?P<modifiers>{MODIFIERS})?:[ \t]*+(?P<pattern>.*)"
)
_SUFFIXES = {suffix.value: suffix for suffix in Suffix}
_IN_WORD = frozenset("-_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")


class Directive:
    """One object stands for a check line in all the runs that read it, while its chunk lives."""

    __slots__ = ("_suffix_length", "blocks", "chunk", "end", "prefix", "start", "suffix", "text")

    def __init__(self, chunk: Chunk, start: int, prefix: str, rest: re.Match[str]) -> None:
        suffix, modifiers, text = rest.groups()
        self.chunk, self.start, self.prefix = chunk, start, prefix
        self._suffix_length = len(suffix)
        self.end = end = rest.end()
        """The end of its line."""
        self.suffix = _SUFFIXES.get(suffix, Suffix.COUNT)
        self.text: str = text.rstrip(" \t")
        """The pattern."""
        has_blocks = ("[[" in text or "{{" in text) and not modifiers
        self.blocks: Sequence[tuple[int, Block]] = (
            blocks_in(chunk.text, end - len(text), end) if has_blocks else ()
        )
        """Each `{{…}}` and `[[…]]`, with its offset in the chunk."""

    @property
    def prefix_span(self) -> Span:
        return Span(self.chunk, self.start, self.start + len(self.prefix))

    @property
    def suffix_span(self) -> Span:
        start = self.start + len(self.prefix)
        return Span(self.chunk, start, start + self._suffix_length)

    @property
    def head(self) -> Span:
        """From the prefix to the colon, inclusive."""
        return Span(self.chunk, self.start, self.chunk.text.index(":", self.start) + 1)

    @property
    def bare_head(self) -> str:
        """The head without its suffix."""
        return self.prefix + self.chunk.text[self.suffix_span.end : self.head.end]

    @property
    def pattern(self) -> Span:
        start = self.chunk.text.index(self.text, self.head.end)
        return Span(self.chunk, start, start + len(self.text))


def directives_in(
    chunk: Chunk, prefixes: tuple[str, ...], comment_prefixes: tuple[str, ...]
) -> list[Directive]:
    """A line has at most one: whatever follows a directive or a comment prefix belongs to that."""
    text = chunk.text
    lists = [_with_prefix(chunk, prefix) for prefix in prefixes if prefix in text]
    if not lists:
        return []
    for prefix in comment_prefixes:
        if f"{prefix}:" in text:
            lists.append([each for each in _with_prefix(chunk, prefix) if not each.suffix])
    if len(lists) == 1:
        return lists[0]
    found, end = [], -1
    for each in sorted(chain.from_iterable(lists), key=attrgetter("start")):
        if each.start > end:
            end = each.end
            if each.prefix in prefixes:
                found.append(each)
    return found


def in_matching_order(directives: Iterable[Directive]) -> Iterator[Directive]:
    """FileCheck tries a `-NOT` only when it has matched what follows, up to the next `-LABEL`."""
    waiting: list[Directive] = []
    for directive in directives:
        if directive.suffix is Suffix.NOT:
            waiting.append(directive)
        elif not waiting or directive.suffix is Suffix.DAG:
            yield directive
        else:
            is_label = directive.suffix is Suffix.LABEL
            yield from (*waiting, directive) if is_label else (directive, *waiting)
            waiting = []
    yield from waiting


@per_chunk
def _by_prefix(chunk: Chunk) -> dict[str, list[Directive]]:
    return {}


def _with_prefix(chunk: Chunk, prefix: str) -> list[Directive]:
    known = _by_prefix(chunk)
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
