"""Directives that continue a match, with no match before them."""

from ll_lsp.checking import Findings, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.lit import Directive, LitTest, Suffix
from ll_lsp.model import Document

MISPLACED_DIRECTIVE = Rule(
    "filecheck-misplaced-directive",
    Severity.WARNING,
    "Reports a `-NEXT`, `-SAME` or `-EMPTY` with no directive before it in its run.",
    why="Each goes on from the previous match, so FileCheck fails. `-DAG` and `-NOT` lines, and "
    "those with another run's prefix, do not count.",
    bad=example_test("CHECK-NEXT: shl", "CHECK-NEXT: ret"),
    good=example_test("CHECK: shl", "CHECK-NEXT: ret"),
    fix="Removes the suffix. Unsafe: the line before it may be what is missing.",
)


@lit_check(MISPLACED_DIRECTIVE)
def check(document: Document, test: LitTest) -> Findings:
    for run in test.judged_runs:
        directives = test.read_by(run)
        first = next((d for d in directives if d.suffix not in (Suffix.DAG, Suffix.NOT)), None)
        if first and first.suffix in (Suffix.NEXT, Suffix.SAME, Suffix.EMPTY):
            if _follows_misspelt_line(document, test, first, run.prefixes):
                continue
            message = f"`{first.prefix}{first.suffix}` has no match before it to go on from"
            plain = changes_to(first.head, first.bare_head)
            fixes = None if first.suffix is Suffix.EMPTY else plain
            yield MISPLACED_DIRECTIVE.at(first.head, message, fixes=fixes)


def _follows_misspelt_line(
    document: Document, test: LitTest, directive: Directive, prefixes: tuple[str, ...]
) -> bool:
    place = document.buffer.range
    misspelt = (miss.head for miss in test.near_misses if miss.meant and miss.prefix in prefixes)
    return any(place(head) < place(directive.head) for head in misspelt)
