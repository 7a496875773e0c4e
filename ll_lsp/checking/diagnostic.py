"""A finding as it is reported: judged by its module's release, with every place a span."""

import logging
from collections.abc import Collection, Hashable, Iterable
from itertools import islice
from typing import NamedTuple, TypeVar

from ll_lsp.checking.finding import Finding, Fixes, Severity
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.edit import Change, Edit
from ll_lsp.edit.changes import Place
from ll_lsp.edit.numbering import titled
from ll_lsp.lazy import cached_property
from ll_lsp.llvm import DEFAULT
from ll_lsp.model import Instruction, Module
from ll_lsp.syntax import Span, Statement, ast

_log = logging.getLogger(__name__)


class Note(NamedTuple):
    span: Span
    message: str


class QuickFix:
    def __init__(
        self, title: str, edits: Iterable[Change], safe: bool, key: Hashable = None
    ) -> None:
        self.title = title
        self.safe = safe
        self.key = key
        self._edits = edits

    @cached_property
    def edits(self) -> tuple[Change, ...]:
        """Worked out on first use: a listing needs only the title."""
        return tuple(self._edits)


class Diagnostic(NamedTuple):
    code: str
    severity: Severity
    span: Span
    message: str
    related: tuple[Note, ...]
    statement: Statement | None
    find_fixes: Fixes | None
    parts: tuple["Diagnostic", ...] = ()
    """The findings of other rules that it stands for."""

    def detached(self) -> "Diagnostic":
        """The same, without its fixes or any reference to an instruction."""
        related = tuple(Note(_detached(note.span), note.message) for note in self.related)
        return self._replace(
            span=_detached(self.span), related=related, statement=None, find_fixes=None
        )

    def fixes(self, limit: int | None = None) -> list[QuickFix]:
        """Best first. They are for the present text, so ask before the next edit."""
        found = []
        try:
            for fix in islice(self.find_fixes(), limit) if self.find_fixes else ():
                title = titled(fix.title, fix.edits) if isinstance(fix.edits, list) else fix.title
                found.append(QuickFix(title, map(self._placed, fix.edits), fix.safe, fix.key))
        except Exception:
            _log.exception("could not work out a fix for %s", self.code)
        return found

    def _placed(self, change: Change) -> Change:
        if isinstance(change, Edit):
            return Edit(_span(self.statement, change.place), change.text)
        return change


Found = TypeVar("Found", bound=Collection[Diagnostic])
"""Findings that are handed back as they came, unless some have to change."""


def judged(module: Module, finding: Finding, statement: Statement | None) -> Diagnostic | None:
    if module.release not in finding.releases:
        return None
    if finding.unless and statement and finding.unless(statement):
        return None
    severity, message = finding.severity, finding.message
    seems_older = not module.pinned and module.release < DEFAULT
    if severity is Severity.ERROR and seems_older and DEFAULT not in finding.releases:
        severity = Severity.WARNING
        message += f" (LLVM {module.release}, which this file seems to be for, rejects it)"
    related = tuple(Note(_span(statement, note.place), note.message) for note in finding.related)
    span = _span(statement, finding.place)
    for anchor in (span.anchor, *(note.span.anchor for note in related)):
        # Only top-level entities follow their text into a new chunk.
        if not isinstance(anchor, Statement) or not isinstance(anchor.node, ast.Entity):
            module.store.cache.places.add(anchor.chunk if isinstance(anchor, Statement) else anchor)
    return Diagnostic(finding.rule.code, severity, span, message, related, statement, finding.fixes)


def _detached(span: Span) -> Span:
    if isinstance(span, LateSpan):
        return span.detached()
    return Span(*span.locate()) if isinstance(span.anchor, Instruction) else span


def _span(statement: Statement | None, place: Place) -> Span:
    if isinstance(place, Span):
        return place
    assert statement is not None, "a function or module check must give spans"
    return statement.span(place)
