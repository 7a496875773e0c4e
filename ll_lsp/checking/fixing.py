"""Applies fixes to a text until none is left."""

from collections.abc import Callable
from typing import NamedTuple

from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Severity
from ll_lsp.edit.batches import Batch
from ll_lsp.edit.printing import applied
from ll_lsp.model import Document
from ll_lsp.pausing import checkpoint

_PATIENCE = 50
"""How many rounds in a row may fail to bring the number of faults to a new low."""


class Fixed(NamedTuple):
    text: str
    applied: int
    remaining: list[Diagnostic]
    document: Document
    """The fixed text, which `remaining` refers to."""
    settled: bool
    """False if fixes are left, which undo each other or keep making new faults."""


def fix_all(
    text: str, pinned: int | None, unsafe: bool, check: Callable[[Document], list[Diagnostic]]
) -> Fixed:
    """Applies the preferred fix of each error and warning, if that is safe or `unsafe` is set."""
    document = Document(text, pinned)
    diagnostics = check(document)
    checkpoint()  # Hashing a large text is a long step by itself.
    count, seen, fewest, idle = 0, {hash(text)}, len(_faults(diagnostics)), 0
    while (batch := _batch(document, diagnostics, unsafe)).count and idle < _PATIENCE:
        changed = applied(document, batch.changes, text)
        checkpoint()
        if hash(changed) in seen:
            break
        seen.add(hash(changed))
        text, count = changed, count + batch.count
        document.edit(None, text)
        diagnostics = check(document)
        left = len(_faults(diagnostics))
        fewest, idle = (left, 0) if left < fewest else (fewest, idle + 1)
    return Fixed(text, count, diagnostics, document, settled=not batch.count)


def _faults(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    return [found for found in diagnostics if found.severity in (Severity.ERROR, Severity.WARNING)]


def _batch(document: Document, diagnostics: list[Diagnostic], unsafe: bool) -> Batch:
    batch, tried = Batch(document), set()
    for fault in _faults(diagnostics):
        for fix in [] if batch.is_closed(fault.span.chunk) else fault.fixes(limit=1):
            if (fix.safe or unsafe) and (fix.key is None or fix.key not in tried):
                tried.add(fix.key)
                batch.add(fix.edits)
    return batch
