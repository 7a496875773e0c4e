"""Attributes that LLVM relies on, and that a function had in one dump but lacks in the next."""

from collections.abc import Iterator, Mapping

from ll_lsp.checking import Severity
from ll_lsp.model.logs.dumps import Piece, Version
from ll_lsp.model.logs.steps import Change
from ll_lsp.passlog.examiner import Found

_HARMS = {
    "convergent": "LLVM may copy a call of it into both arms of a branch",
    "returns_twice": "LLVM may reuse stack slots that its second return needs",
}


def dropped_attributes(change: Change, latest: Mapping[str, Piece]) -> Iterator[Found]:
    if change.before is None or change.after is None:
        return
    before, after = change.before.version, change.after.version
    for word, harm in _HARMS.items():
        if not _has(before, word) or _has(after, word):
            continue
        if word == "convergent" and not _stays_convergent(before, after, latest):
            continue
        message = f"`{change.name}` is no longer `{word}`, so {harm}"
        yield Found("missing-attribute", Severity.WARNING, message, 0, (0, 0), frozenset())


def _has(version: Version, word: str) -> bool:
    return word in version.head.split()


def _stays_convergent(before: Version, after: Version, latest: Mapping[str, Piece]) -> bool:
    """A sound pass may infer that a body is not convergent, and only then add a barrier to it."""
    kept = _convergent_callees(before, latest) & _convergent_callees(after, latest)
    return bool(kept) or not after.is_definition


def _convergent_callees(function: Version, latest: Mapping[str, Piece]) -> set[str]:
    """Only declarations count, since the latest dump of a definition may be stale."""
    callees = (latest[name].version for name in function.globals if name in latest)
    return {
        callee.name
        for callee in callees
        if not callee.is_definition
        and _has(callee, "convergent")
        and f" {callee.name}(" in function.text
    }
