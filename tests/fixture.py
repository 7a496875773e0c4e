"""Checks on annotated IR. LLVM confirms each verdict, unless a test passes `judge=False`.

A finding is marked by carets in a comment below it, and the cursor is `<|>`:

    @odd = global i32 0, align 12
    ;                          ^^ error[invalid-alignment] (fix)

`;<` marks one from the first column, up to the last caret. Hints count only with `hints=True`.
"""

import re
from collections import Counter
from textwrap import dedent

from ll_lsp.checking.finding import Severity
from ll_lsp.edit.printing import applied
from ll_lsp.llvm.releases import DEFAULT
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position
from ll_lsp.workspace import checker
from tests.llvm_tools import find_tool, llvm_as

CURSOR = "<|>"
_MARK = re.compile(r"\s*;(<?)\s*(\^*) (\w+)\[([\w-]+)\]( \(fix\))?")
_INSTALLED = (14, DEFAULT)
"""The releases that must be there to judge. Others judge where they are installed."""


def source(text):
    return dedent(text).lstrip("\n")


def with_cursor(text):
    """The text without its cursor, and where that was."""
    text = source(text)
    before = text[: text.index(CURSOR)]
    cursor = Position(before.count("\n"), len(before.rpartition("\n")[2]))
    return text.replace(CURSOR, "", 1), cursor


def findings_of(document, hints=False):
    return [d for d in checker.check(document) if hints or d.severity is not Severity.HINT]


def findings(text, release=None, hints=False):
    return findings_of(Document(source(text), release), hints)


def codes(text, release=None, hints=False):
    return [diagnostic.code for diagnostic in findings(text, release, hints)]


def check_diagnostics(text, release=None, hints=False, judge=True):
    """Demands exactly the marked findings. Of one that spans lines, only the first is marked."""
    text = source(text)
    document = Document(text, release)
    diagnostics = findings_of(document, hints)
    found = []
    for diagnostic in diagnostics:
        start, end = document.buffer.range(diagnostic.span)
        stop = end.column if end.line == start.line else len(document.buffer.line(start.line))
        has_fix = bool(diagnostic.fixes())
        found.append((*start, stop, str(diagnostic.severity), diagnostic.code, has_fix))
    assert sorted(found) == sorted(_marks(text)), [d.message for d in diagnostics]
    if judge:
        assert_llvm_agrees(document, diagnostics)


def check_code(text, code, release=None, judge=True):
    """Demands one error or warning, with this code, wherever it is."""
    document = Document(source(text), release)
    diagnostics = findings_of(document)
    assert [d.code for d in diagnostics] == [code], [d.message for d in diagnostics]
    if judge:
        assert_llvm_agrees(document, diagnostics)


def check_fix(before, after, title=None, release=None, judge=True):
    """Applies the preferred fix at the cursor, or the one whose title starts with `title`."""
    text, cursor = with_cursor(before)
    document = Document(text, release)
    diagnostics = checker.check(document)
    offered = fixes_at(document, diagnostics, cursor)
    chosen = [fix for fix in offered if fix.title.startswith(title or "")]
    assert chosen, [fix.title for fix in offered] or [d.message for d in diagnostics]
    fixed = applied(document, chosen[0].edits, text)
    assert fixed == source(after)
    result = Document(fixed, release)
    remaining = checker.check(result)
    gone = Counter(d.code for d in diagnostics) - Counter(d.code for d in remaining)
    assert gone.keys() & {d.code for d in _at(document, diagnostics, cursor)}, [
        d.message for d in remaining
    ]
    assert {d.code for d in remaining if d.severity is not Severity.HINT} <= {
        d.code for d in diagnostics
    }
    if judge:
        assert_llvm_agrees(result, remaining)


def fix_titles(text, release=None):
    text, cursor = with_cursor(text)
    document = Document(text, release)
    return [fix.title for fix in fixes_at(document, checker.check(document), cursor)]


def fixes_at(document, diagnostics, cursor):
    return [fix for diagnostic in _at(document, diagnostics, cursor) for fix in diagnostic.fixes()]


def _at(document, diagnostics, cursor):
    """The findings at the cursor; hints only if there is nothing graver."""
    here = [d for d in diagnostics if (r := document.buffer.range(d.span)).start <= cursor <= r.end]
    return [d for d in here if d.severity is not Severity.HINT] or here


def assert_llvm_agrees(document, diagnostics):
    """There is an error exactly if `llvm-as` rejects the text."""
    release = document.pinned or DEFAULT
    if release not in _INSTALLED and not find_tool("llvm-as", release):
        return
    verdict = llvm_as(document.buffer.text, release)
    has_error = any(d.severity is Severity.ERROR for d in diagnostics)
    assert verdict.accepted != has_error, verdict.message or "LLVM accepts this"


def _marks(text):
    target = 0
    for number, line in enumerate(text.split("\n")):
        mark = _MARK.fullmatch(line)
        if not mark:
            target = number
            continue
        start = line.index(";") if mark[1] else mark.start(2)
        yield target, start, mark.end(2), mark[3], mark[4], bool(mark[5])
