"""Words that no release we know has, in a module that may come from a later one."""

from collections.abc import Iterable

from ll_lsp.llvm import NEWEST
from ll_lsp.model import Module
from ll_lsp.syntax.lookalikes import is_near_miss


def may_be_newer(module: Module, word: str, known: Iterable[str]) -> bool:
    """People on LLVM's main branch are always ahead of us, but they misspell words too."""
    return module.may_be_ahead and not is_near_miss(word, known)


def newer_message(word: str, kind: str) -> str:
    return f"LLVM {NEWEST} has no {kind} `{word}`; a later release may"
