"""Words that no release we know has, in a module that may come from a later one."""

from collections.abc import Iterable

from ll_lsp.llvm import NEWEST, intrinsics
from ll_lsp.llvm.mangling import demangle
from ll_lsp.model import Module
from ll_lsp.syntax.lookalikes import is_near_miss


def may_be_newer(module: Module, word: str, known: Iterable[str]) -> bool:
    """People on LLVM's main branch are always ahead of us, but they misspell words too."""
    return module.may_be_ahead and not is_near_miss(word, known)


def is_misspelt_intrinsic(module: Module, name: str) -> bool:
    """Whether a name without its sigil is no intrinsic's, but is a near miss of one."""
    if not name.startswith(intrinsics.PREFIX) or intrinsics.lookup(name, module.release):
        return False
    # The name may end in types, which the known ones are listed without.
    words = name.removeprefix(intrinsics.PREFIX).split(".")
    stems = [".".join(words[:count]) for count in range(len(words), 0, -1)]
    stems = [stem for stem in stems if stem == stems[0] or demangle(stems[0][len(stem) + 1 :])]
    known = [each.removeprefix(intrinsics.PREFIX) for each in intrinsics.names(module.release)]
    return any(is_near_miss(stem, known) for stem in stems)


def newer_message(word: str, kind: str) -> str:
    return f"LLVM {NEWEST} has no {kind} `{word}`; a later release may"
