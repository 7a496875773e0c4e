"""Checks a document as what it is: modules of IR, a pass log, or something unreadable."""

from collections.abc import Callable, Iterator

from ll_lsp.checking import Diagnostic, engine, listing
from ll_lsp.checking.lit_checks import check_test
from ll_lsp.checking.ordering import Step, in_order
from ll_lsp.checking.registry import Checks, checks_for
from ll_lsp.checking.selection import Selection
from ll_lsp.checking.templates import FilledTemplate
from ll_lsp.lit import lit_test
from ll_lsp.lit.templates import template_of
from ll_lsp.model import Document
from ll_lsp.rules.lint.declaration_mismatch import DECLARATION_MISMATCH
from ll_lsp.rules.lint.machine_ir import not_checked
from ll_lsp.rules.verify.unreadable_file import why_unreadable


def reported(
    document: Document,
    selection: Selection,
    linked: Callable[[Document], list[Diagnostic]] | None = None,
    lists: listing.Lists | None = None,
) -> list[Diagnostic]:
    """What a user with these settings sees. `linked` compares it with its link group.

    `lists` is for a document that will not be edited. It makes listing those findings' fixes quick.
    """
    steps = list(check_in_steps(document, selection.checks, lists))
    if linked and selection.wants(DECLARATION_MISMATCH.code):
        steps.append(linked(document))
    return selection.apply(document, in_order(document, steps))


def check(document: Document, checks: Checks | None = None) -> list[Diagnostic]:
    """Everything that is wrong with a document, in the order of its text."""
    return in_order(document, check_in_steps(document, checks or checks_for(None)))


def check_in_steps(
    document: Document, checks: Checks, lists: listing.Lists | None = None
) -> Iterator[Step]:
    """The same, one short step at a time. An edit to the document ends the iterator's use."""
    if log := document.log:
        from ll_lsp.passlog.investigation import introduced_faults  # Only a log pays for it.

        yield from introduced_faults(log)
    elif mir := document.mir:
        for step in _check_modules(document, checks):
            yield [found._replace(find_fixes=None) for found in step]
        if mir.machine:
            yield [not_checked(document.buffer, document.buffer.first_line(mir.machine))]
    elif unreadable := why_unreadable(document.buffer):
        yield [unreadable]
    elif template := template_of(lit_test(document.buffer)):
        filled = FilledTemplate(document, template)
        for step in _check_modules(filled.document, checks):
            yield list(map(filled.in_test, step))
        yield from check_test(document, checks)
    else:
        yield from _check_modules(document, checks, lists)
        yield from check_test(document, checks)


def _check_modules(
    document: Document, checks: Checks, lists: listing.Lists | None = None
) -> Iterator[Step]:
    for module in document.modules:
        if lists and module.is_large:
            yield from listing.check_chunks(module, checks, lists)
        else:
            yield from engine.check_chunks(module, checks)
        yield from engine.check_whole(module, checks)
