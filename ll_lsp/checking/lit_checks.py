"""Runs the checks of a lit test's RUN and check lines, which belong to no one module."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Scope
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.engine import run_check
from ll_lsp.checking.registry import Checks
from ll_lsp.lit import lit_test
from ll_lsp.model import Document
from ll_lsp.syntax import Span


def check_test(document: Document, checks: Checks) -> Iterator[list[Diagnostic]]:
    """Says nothing unless all of the test's prefixes are known."""
    test = lit_test(document.buffer)
    for check in checks.of[Scope.LIT]:
        if not test.is_understood:
            return
        findings = run_check(check, Span(test.chunks[0], 0, 0), document, test)
        yield [
            Diagnostic(
                each.rule.code, each.severity, each.place, each.message, (), None, each.fixes
            )
            for each in findings
            if isinstance(each.place, Span)
        ]
