"""Applies fixes to a text until none is left."""

from collections.abc import Callable
from typing import NamedTuple

from ll_lsp.edit.printing import applied
from ll_lsp.ir.document import Document
from ll_lsp.rules.diagnostic import Diagnostic, QuickFix
from ll_lsp.rules.finding import Severity
from ll_lsp.syntax.chunks import Chunk

_MAX_ROUNDS = 50


class Fixed(NamedTuple):
    text: str
    applied: int
    remaining: list[Diagnostic]
    document: Document
    """The fixed text, which `remaining` refers to."""


def fix_all(
    text: str, pinned: int | None, unsafe: bool, check: Callable[[Document], list[Diagnostic]]
) -> Fixed:
    """Applies the preferred fix of each error and warning, if that is safe or `unsafe` is set."""
    document = Document(text, pinned)
    count, seen = 0, {hash(text)}
    diagnostics = check(document)
    for _ in range(_MAX_ROUNDS):
        fixes = _independent_fixes(diagnostics, unsafe)
        changed = (
            applied(document, (e for fix in fixes for e in fix.edits), text) if fixes else text
        )
        if hash(changed) in seen:
            break
        seen.add(hash(changed))
        text, count = changed, count + len(fixes)
        document.edit(None, text)
        diagnostics = check(document)
    return Fixed(text, count, diagnostics, document)


def _independent_fixes(diagnostics: list[Diagnostic], unsafe: bool) -> list[QuickFix]:
    """Fixes that can go in together.

    One that adds or removes a line may change what others in its function should be, such as
    names and numbers, so it goes in alone there.
    """
    chosen: list[QuickFix] = []
    lines: dict[Chunk, set[int]] = {}
    closed: set[Chunk] = set()
    for diagnostic in diagnostics:
        if diagnostic.severity not in (Severity.ERROR, Severity.WARNING):
            continue
        fix = None if diagnostic.span.chunk in closed else next(iter(diagnostic.fixes()), None)
        if fix is None or not (fix.safe or unsafe):
            continue
        spans = [edit.span for edit in fix.edits]
        touched = {(span.chunk, span.chunk.line_start(span.start)) for span in spans}
        wide = len(touched) > 1 or any("\n" in edit.text + edit.span.text for edit in fix.edits)
        if any(
            chunk in closed or (chunk in lines and (wide or line in lines[chunk]))
            for chunk, line in touched
        ):
            continue
        chosen.append(fix)
        for chunk, line in touched:
            lines.setdefault(chunk, set()).add(line)
            if wide:
                closed.add(chunk)
    return chosen
