"""No fix is safe in a lit test.

A test's fault is often its point, and its check lines describe what some tool makes of the text
as it stands. Only running the test can show that they still hold after a fix.
"""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking.diagnostic import Diagnostic, Found
from ll_lsp.checking.finding import Fix, Fixes
from ll_lsp.lit import is_lit_test
from ll_lsp.model import Document


def unsafe_in_lit_test(document: Document, diagnostics: Found) -> Found | list[Diagnostic]:
    """The same findings, with every fix marked unsafe if any part of the document is a test."""
    if not diagnostics or not is_lit_test(document.buffer):
        return diagnostics
    return [
        found._replace(find_fixes=partial(_unsafe, found.find_fixes)) if found.find_fixes else found
        for found in diagnostics
    ]


def _unsafe(fixes: Fixes) -> Iterator[Fix]:
    return (fix._replace(safe=False) for fix in fixes())
