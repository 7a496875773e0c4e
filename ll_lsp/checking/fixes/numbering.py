"""The fix for numbers that are out of sequence or taken twice."""

from collections.abc import Iterator

from ll_lsp.checking.finding import Fix
from ll_lsp.edit.changes import Renumbering
from ll_lsp.model import Function


def renumbering_fixes(function: Function) -> Iterator[Fix]:
    if not function.damaged:
        # A dangling use may have been meant for a number that something is about to get.
        safe = not function.redefinitions and not function.has_dangling_uses
        yield Fix("Renumber the function", [Renumbering(function)], safe)
