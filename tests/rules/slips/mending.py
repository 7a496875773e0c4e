"""Applies first fixes, and has LLVM judge the result."""

from ll_lsp.checking.finding import Severity
from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.llvm_tools import llvm_as


def first_fix(text):
    """The first fault, and the text after its first fix."""
    document = Document(text)
    fault = next(d for d in checker.check(document) if d.severity is not Severity.HINT)
    return fault, applied(document, fault.fixes()[0].edits)


def mended(text, release=22):
    """The text once first fixes have left no error or warning."""
    for _ in range(10):
        if all(d.severity is Severity.HINT for d in checker.check(Document(text))):
            break
        _, text = first_fix(text)
    verdict = llvm_as(text, release)
    assert verdict.accepted, verdict.message
    return text
