"""Checks a test that `sed` fills in as the text that LLVM gets, and reports on the test's own."""

from collections.abc import Iterator
from functools import partial
from weakref import WeakKeyDictionary

from ll_lsp.checking.diagnostic import Diagnostic, Note
from ll_lsp.checking.finding import Fix
from ll_lsp.edit import Edit
from ll_lsp.lit.templates import Template
from ll_lsp.model import Document
from ll_lsp.pausing import unbroken
from ll_lsp.syntax import Position, Range, Span

_FILLED: WeakKeyDictionary[Document, Document] = WeakKeyDictionary()
"""Each is kept, so that an edit rechecks only what it changed."""


class FilledTemplate:
    """It is good until the test's next edit."""

    def __init__(self, test: Document, template: Template) -> None:
        self._buffer, self._template = test.buffer, template
        text = template.applied(test.buffer.text)
        with unbroken():  # Other work shares the document.
            if test in _FILLED:
                _FILLED[test].edit(None, text)
            else:
                _FILLED[test] = Document(text, test.pinned)
        self.document = _FILLED[test]

    def in_test(self, found: Diagnostic) -> Diagnostic:
        """A finding in `document`, moved to the test."""
        return found._replace(
            span=self._span(found.span),
            related=tuple(Note(self._span(note.span), note.message) for note in found.related),
            statement=None,
            find_fixes=found.find_fixes and partial(self._fixes, found),
        )

    def _fixes(self, found: Diagnostic) -> Iterator[Fix]:
        """Only those that change no number, and write over no placeholder."""
        for fix in found.fixes():
            edits = [each for each in fix.edits if isinstance(each, Edit)]
            moved = [Edit(self._span(each.span), each.text) for each in edits]
            if len(edits) == len(fix.edits) and all(
                old.span.text == new.span.text for old, new in zip(edits, moved, strict=True)
            ):
                yield Fix(fix.title, moved)

    def _span(self, span: Span) -> Span:
        start, end = self.document.buffer.range(span)
        where = Range(self._position(start, False), self._position(end, start != end))
        return self._buffer.spans(where)[0]

    def _position(self, position: Position, is_end: bool) -> Position:
        line = self._buffer.line(position.line)
        return Position(position.line, self._template.column_before(line, position.column, is_end))
