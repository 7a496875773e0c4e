"""Which findings the user wants to see, how severe each is to them, and which fixes are safe."""

from collections.abc import Mapping
from typing import NamedTuple

from ll_lsp.checking import engine
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Severity
from ll_lsp.checking.ignore_comments import without_ignored
from ll_lsp.checking.lit_safety import unsafe_in_lit_test
from ll_lsp.model.document import Document
from ll_lsp.rules.unreadable_file import UNREADABLE_FILE

_ALWAYS_SELECTED = frozenset({engine.INTERNAL_ERROR.code, UNREADABLE_FILE.code})
"""These say that the selected rules could not run, so silence would mislead."""


class Selection(NamedTuple):
    select: frozenset[str] | None
    """None selects every rule."""
    ignore: frozenset[str]
    severity: Mapping[str, Severity]

    def check(self, document: Document) -> list[Diagnostic]:
        return self.apply(document, engine.check(document))

    def apply(self, document: Document, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
        """Drops what the settings or the document's comments ignore, and sets severities.

        Every finding that a user sees passes through here, so this has the last word on `safe`.
        """
        if self.select is not None or self.ignore:
            diagnostics = [found for found in diagnostics if self.wants(found.code)]
        if severity := self.severity:
            diagnostics = [
                found._replace(severity=severity[found.code]) if found.code in severity else found
                for found in diagnostics
            ]
        return unsafe_in_lit_test(document, without_ignored(document, diagnostics))

    def wants(self, code: str) -> bool:
        selected = self.select is None or code in self.select or code in _ALWAYS_SELECTED
        return selected and code not in self.ignore
