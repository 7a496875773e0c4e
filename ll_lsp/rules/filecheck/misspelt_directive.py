"""Lines that were meant as directives."""

from ll_lsp.checking import Findings, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.lit import LitTest
from ll_lsp.model import Document

MISSPELT_DIRECTIVE = Rule(
    "filecheck-misspelt-directive",
    Severity.WARNING,
    "Reports a comment that was meant as a FileCheck directive and is not one.",
    why="FileCheck passes over a line with a misspelt prefix or suffix, with no colon, or with a "
    "space before the colon, so the test passes whatever the line says. It refuses to read `_` "
    "for `-`, two suffixes and a `-COUNT` without a number.",
    bad=example_test("CHECK: shl", "CHECK-NXT: ret"),
    good=example_test("CHECK: shl", "CHECK-NEXT: ret"),
    fix="Writes the nearest directive. Unsafe: the line has never been checked, and may not hold.",
)


@lit_check(MISSPELT_DIRECTIVE)
def check(document: Document, test: LitTest) -> Findings:
    for head, _, meant, *_ in test.near_misses:
        if meant:
            if head.text + ":" == meant:
                message = f"`{head.text}` has no colon, so it checks nothing"
            else:
                message = f"`{head.text}` is not a directive: did you mean `{meant}`?"
            yield MISSPELT_DIRECTIVE.at(head, message, fixes=changes_to(head, meant))
