"""Changes the names in one function, and in the FileCheck lines about it."""

from collections.abc import Sequence
from functools import cache

from ll_lsp.edit import Change, Renaming, fresh_name
from ll_lsp.edit.changes import Rebinding, Renumbering
from ll_lsp.edit.numbering import Numbering
from ll_lsp.edit.printing import printed
from ll_lsp.ide.filecheck import spellings
from ll_lsp.llvm import DEFAULT, intrinsics
from ll_lsp.model import Argument, Block, Document, Function, Instruction, Local
from ll_lsp.model.bindings import locals_in_order
from ll_lsp.syntax import names


def renamed(document: Document, renamings: Sequence[Renaming | Rebinding]) -> list[Change]:
    """Renamings in one function, with the edits to its FileCheck lines."""
    if not renamings:
        return []
    function = renamings[0].function
    numbering = cache(lambda: Numbering(function, renamings))

    def new_name(name: str) -> str:
        # A check line may name what a pass will make, which is no dangling use.
        new = numbering().of_name(name)
        return name if names.is_positional(new) and not names.is_numbered(new) else new

    # These edits have the new numbers already, so the others must be printed without them.
    return [*printed(document, renamings), *spellings.of_locals(document, function, new_name)]


def with_all_named(document: Document, function: Function) -> list[Change]:
    """Each name keeps its number, as in `%arg0`, `%bb4` and `%v5`."""
    taken: set[str] = set()
    renamings = []
    for local in locals_in_order(function) if function.node else ():
        name = local.name or ""
        if names.is_numbered(name) and not _is_upgraded_to_void(local):
            stem = "arg" if isinstance(local, Argument) else "bb" if type(local) is Block else "v"
            renamings.append(Renaming(function, local, fresh_name(function, name, stem, taken)))
    return renamed(document, renamings)


def _is_upgraded_to_void(local: Local) -> bool:
    """A call of an intrinsic that has lost its result. The newest release rejects a name on it."""
    name = local.callee_name if isinstance(local, Instruction) else ""
    intrinsic = intrinsics.lookup(name[1:], DEFAULT) if name else None
    return not intrinsic.results if intrinsic else False


def renumbered(function: Function) -> list[Change]:
    """The changes that renumber a function; none if its parameters cannot be counted."""
    return [Renumbering(function)] if function.node else []


def is_in_sequence(function: Function) -> bool:
    numbers = (n for local in locals_in_order(function) if names.is_numbered(n := local.name or ""))
    return all(name == f"%{index}" for index, name in enumerate(numbers))
