"""The fixes that a user is offered, and what they make of a text."""

from ll_lsp.checking.fixing import fix_all
from ll_lsp.checking.selection import Selection
from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker

EVERY_RULE = Selection(None, frozenset(), {})


def _check(document):
    return EVERY_RULE.apply(document, checker.check(document))


def _fixes(document):
    return [fix for found in _check(document) for fix in found.fixes()]


def offered(text, pinned=None):
    """Whether each is safe, by title and best first."""
    return {fix.title: fix.safe for fix in _fixes(Document(text, pinned))}


def chosen(text, title, pinned=None):
    """The first fix whose title starts so, and the text after it."""
    document = Document(text, pinned)
    fixes = _fixes(document)
    fix = next((fix for fix in fixes if fix.title.startswith(title)), None)
    assert fix, [fix.title for fix in fixes]
    return fix, applied(document, fix.edits, text)


def safely_fixed(text, pinned=None):
    """What `--fix` makes of it."""
    return fix_all(text, pinned, False, _check).text
