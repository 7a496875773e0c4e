"""No fix is safe in a lit test.

A test's fault is often its point, and its check lines describe what some tool makes of the text
as it stands. Only running the test can show that they still hold after a fix.
"""

import re
from collections.abc import Iterator
from functools import partial

from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Fix, Fixes
from ll_lsp.model import Document
from ll_lsp.syntax import Chunk

_RUN_LINE = re.compile(r'^(?:[^"\n;]|"[^"\n]*+")*?(?:;.*)?RUN:[ \t]*+[^\s;]', re.MULTILINE)
"""lit finds a command anywhere in a line. This passes over strings, and labels such as `RUN:`."""
_CHECK_LINE = re.compile(r"^[ \t]*+;[ \t;]*+CHECK(?:-[-\w]++)?:", re.MULTILINE)
"""A file that has only these is run by another file's commands."""


def unsafe_in_lit_test(document: Document, diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """The same findings, with every fix marked unsafe if any part of the document is a test."""
    if not diagnostics or not document.buffer.having(_has_test_lines):
        return diagnostics
    return [
        found._replace(find_fixes=partial(_unsafe, found.find_fixes)) if found.find_fixes else found
        for found in diagnostics
    ]


def _has_test_lines(chunk: Chunk) -> bool:
    text = chunk.text
    return bool(
        ("RUN:" in text and _RUN_LINE.search(text))
        or ("CHECK" in text and _CHECK_LINE.search(text))
    )


def _unsafe(fixes: Fixes) -> Iterator[Fix]:
    return (fix._replace(safe=False) for fix in fixes())
