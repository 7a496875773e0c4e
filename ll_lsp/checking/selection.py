"""Which findings the user wants to see, how severe each is to them, and which fixes are safe."""

from collections.abc import Mapping
from typing import NamedTuple

from ll_lsp.checking.combining import COMBINATIONS, in_text_order, may_combine, of_parts
from ll_lsp.checking.diagnostic import Diagnostic, Found
from ll_lsp.checking.finding import RULES, Severity
from ll_lsp.checking.ignore_comments import without_ignored
from ll_lsp.checking.lit_safety import unsafe_in_lit_test
from ll_lsp.checking.registry import Checks, all_rules, checks_for
from ll_lsp.model import Document


class Selection(NamedTuple):
    select: frozenset[str] | None
    """None selects every rule."""
    ignore: frozenset[str]
    severity: Mapping[str, Severity]

    @property
    def codes(self) -> frozenset[str]:
        """The rules that must run: a finding that stands for others needs all of theirs."""
        wanted = frozenset(filter(self.wants, all_rules()))
        return wanted.union(*(c.codes for code, c in COMBINATIONS.items() if self._selects(code)))

    @property
    def checks(self) -> Checks:
        return checks_for(self.codes)

    def apply(self, document: Document, diagnostics: Found) -> Found | list[Diagnostic]:
        """Drops what the settings or the document's comments ignore, and sets severities.

        Every finding that a user sees passes through here, so this has the last word on `safe`.
        """
        kept: Found | list[Diagnostic] = diagnostics
        may_have_parts = diagnostics and any(map(may_combine, document.modules))
        if may_have_parts and any(found.parts for found in diagnostics):
            regrouped = [each for found in diagnostics for each in self._regrouped(document, found)]
            kept = in_text_order(document, regrouped)
        return unsafe_in_lit_test(document, self._kept(document, kept))

    def _regrouped(self, document: Document, whole: Diagnostic) -> list[Diagnostic]:
        """A finding without its ignored parts or, if it is not selected, those parts themselves."""
        module = document.module_of(whole.span.chunk) if whole.parts else None
        if module is None:
            return [whole]
        if not self._selects(whole.code):
            return list(whole.parts)
        kept = self._replace(select=None)._kept(document, list(whole.parts))
        return of_parts(module, whole.code, kept)

    def _kept(self, document: Document, diagnostics: Found) -> Found | list[Diagnostic]:
        kept: Found | list[Diagnostic] = diagnostics
        if self.select is not None or self.ignore:
            kept = [found for found in kept if self.wants(found.code)]
        if severity := self.severity:
            kept = [
                found._replace(severity=severity[found.code]) if found.code in severity else found
                for found in kept
            ]
        return without_ignored(document, kept)

    def _selects(self, code: str) -> bool:
        return self.select is None or code in self.select

    def wants(self, code: str) -> bool:
        """A rule that says that others could not run is always selected: silence would mislead."""
        is_needed = code == "internal-error" or RULES[code].ends_check
        return (self._selects(code) or is_needed) and code not in self.ignore
