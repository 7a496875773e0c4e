"""What later passes did with a fault."""

from ll_lsp import lazy
from ll_lsp.model.logs.dumps import Piece
from ll_lsp.model.logs.steps import Change
from ll_lsp.passlog.certainty import MISMATCHES
from ll_lsp.passlog.faults import LogRange, Remark
from ll_lsp.passlog.suspicion import row_of

_MARKER = lazy.regex(r"\n  store i1 true, (?:ptr|i1\*) (?:poison|undef)")
"""How InstCombine, which may not change a branch, says that a point cannot be reached."""
_UNREACHABLE = "\n  unreachable"
_ONLY_UNREACHABLE = lazy.regex(r"[^\n]*\n(?:[^ \n][^\n]*\n)?(?:    #dbg_.*\n)*  unreachable.*\n\}")


def punishment(change: Change, code: str) -> Remark | None:
    """The sign that a pass took a fault for code that never runs."""
    before, after = change.before, change.after
    if before is None or after is None:
        return None
    if emptied := emptying(change):
        return emptied
    marks = list(_MARKER.finditer(after.text))
    if len(marks) <= len(_MARKER.findall(before.text)):
        return None
    what = "the call" if code in MISMATCHES else "it"
    message = f"{who(change)} replaced {what} with a mark for unreachable code"
    return Remark(_row_at(after, marks[0].end()), message)


def is_marked(piece: Piece) -> bool:
    """Whether a pass has given up on some of it, and may have left anything after that point."""
    return _MARKER.search(piece.text) is not None


def emptying(change: Change) -> Remark | None:
    before, after = change.before, change.after
    if before and after and _is_empty(after) and not _is_empty(before):
        message = f"{who(change)} reduced `{change.name}` to `unreachable`"
        return Remark(_row_at(after, len(after.text) - 2), message)
    return None


def disappearance(change: Change, code: str) -> Remark | None:
    before, after = change.before, change.after
    if before is None or after is None:
        return None
    if remark := punishment(change, code):
        return remark
    if after.text.count(_UNREACHABLE) > before.text.count(_UNREACHABLE):
        place = _row_at(after, after.text.index(_UNREACHABLE) + 1)
        return Remark(place, f"{who(change)} replaced it with `unreachable`")
    return Remark(row_of(after, 0), f"it no longer shows after {who(change)}")


def who(change: Change) -> str:
    passes = [name for name in change.passes if not change.loops or name not in change.loops.passes]
    return passes[0] if len(passes) == 1 else "a later pass"


def _is_empty(piece: Piece) -> bool:
    return _ONLY_UNREACHABLE.fullmatch(piece.text) is not None


def _row_at(piece: Piece, offset: int) -> LogRange:
    return row_of(piece, piece.text.count("\n", 0, offset))
