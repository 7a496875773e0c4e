"""One action that rewrites all outdated syntax as the newest release would print it."""

from collections.abc import Iterator

from ll_lsp.checking import Diagnostic, engine
from ll_lsp.checking.registry import Checks, checks_for
from ll_lsp.edit import Change
from ll_lsp.edit.printing import applied
from ll_lsp.ide.actions import Action
from ll_lsp.llvm import features
from ll_lsp.model import Document, Module
from ll_lsp.syntax import Range
from ll_lsp.workspace import checker

KIND = "source.upgrade"

_INTRINSIC = "outdated-intrinsic"
OUTDATED = ("typed-pointers", "outdated-attribute", _INTRINSIC)
_MAX_ROUNDS = 20


def actions(document: Document, where: Range, checks: Checks | None = None) -> Iterator[Action]:
    """`checks` are those whose findings are cached already. They must cover `OUTDATED`."""
    modules = [] if document.is_read_only else document.modules
    if any(_is_outdated(module, checks or checks_for(None)) for module in modules):
        yield Action(
            "Upgrade outdated syntax", KIND, lambda: upgraded(document.buffer.text, document.pinned)
        )


def _is_outdated(module: Module, checks: Checks) -> bool:
    if module.pinned and module.pinned not in features.OPAQUE_POINTERS:
        return False
    if module.chunks_showing(lambda evidence: evidence.typed_pointers):
        return True
    steps = engine.check_chunks(module, checks)
    return any(found.code in OUTDATED for step in steps for found in step)


def upgraded(text: str, pinned: int | None = None) -> str:
    """Works in rounds: with `ptr`, a module is judged by a newer release, which outdates more."""
    document = Document(text, pinned)
    for _ in range(_MAX_ROUNDS):
        diagnostics = checker.check(document, checks_for(frozenset(OUTDATED)))
        by_code = (_edits(diagnostics, code) for code in OUTDATED)
        edits = next(filter(None, by_code), None)
        if edits is None:
            break
        text = applied(document, edits, text)
        document.edit(None, text)
    return text


def _edits(diagnostics: list[Diagnostic], code: str) -> list[Change]:
    """One rule's edits, which never overlap. They need not be safe: the user asked for them."""
    edits: list[Change] = []
    taken = set()
    for found in diagnostics:
        for fix in found.fixes()[:1] if found.code == code else ():
            # If two intrinsics come to one name, the second waits, and then is a removal.
            if code != _INTRINSIC or fix.title not in taken:
                taken.add(fix.title)
                edits += fix.edits
    return edits
