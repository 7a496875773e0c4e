"""Findings as plain values, which outlive their document and can pass between processes."""

from typing import NamedTuple

from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.syntax import Buffer, Span
from ll_lsp.syntax.names import as_unicode

_CONTEXT = 100
"""How many characters of a long line are kept on each side of a place's start."""


class Excerpt(NamedTuple):
    """The first line of a place, in three parts."""

    before: str = ""
    marked: str = ""
    after: str = ""


class SourceRange(NamedTuple):
    """Counted from 1, in code points. The end is just past the last character."""

    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    excerpt: Excerpt = Excerpt()


class Note(NamedTuple):
    place: SourceRange
    message: str


class Offer(NamedTuple):
    title: str
    safe: bool


class Patch(NamedTuple):
    """A fix with its edits: each is a place and its new text."""

    offer: Offer
    edits: tuple[tuple[SourceRange, str], ...]


class Entry(NamedTuple):
    path: str
    place: SourceRange
    severity: Severity
    code: str
    message: str
    related: tuple[Note, ...] = ()
    fixes: tuple[Offer, ...] = ()
    patches: tuple[Patch, ...] = ()
    """Only for a format that shows edits, since they take long to work out."""

    @property
    def fails(self) -> bool:
        return self.severity in (Severity.ERROR, Severity.WARNING)


def entry_of(path: str, buffer: Buffer, diagnostic: Diagnostic, with_fixes: bool = True) -> Entry:
    return Entry(
        path,
        place_of(buffer, diagnostic.span),
        diagnostic.severity,
        diagnostic.code,
        as_unicode(diagnostic.message),
        tuple(Note(place_of(buffer, n.span), as_unicode(n.message)) for n in diagnostic.related),
        tuple(
            Offer(as_unicode(f.title), f.safe) for f in (diagnostic.fixes() if with_fixes else ())
        ),
    )


def counted_entry(path: str, buffer: Buffer, diagnostic: Diagnostic) -> Entry:
    """For a finding that is counted and not shown. Its place only tells it from the others."""
    span = diagnostic.span
    rank = span.rank[0] if isinstance(span, LateSpan) else span.start
    place = SourceRange(buffer.first_line(span.chunk), rank)
    return Entry(path, place, diagnostic.severity, diagnostic.code, message="")


def place_of(buffer: Buffer, span: Span) -> SourceRange:
    start, end = buffer.range(span)
    return SourceRange(
        start.line + 1, start.column + 1, end.line + 1, end.column + 1, excerpt(span)
    )


def excerpt(span: Span) -> Excerpt:
    text, start = span.chunk.text, span.start
    before = text[max(start - _CONTEXT - 1, 0) : start].rpartition("\n")[2]
    rest = text[start : start + _CONTEXT + 1].partition("\n")[0]
    before = "..." + before[4:] if len(before) > _CONTEXT else before
    rest = rest[:-4] + "..." if len(rest) > _CONTEXT else rest
    return Excerpt(before, rest[: span.end - start], rest[span.end - start :])
