"""Names for what an edit adds or moves. A name, unlike a number, may stand anywhere."""

from collections.abc import Iterator
from itertools import count

from ll_lsp.edit.changes import Change, Move, Renaming
from ll_lsp.model import Function, Instruction
from ll_lsp.syntax import names


def fresh_name(function: Function, base: str, suffix: str, taken: set[str] | None = None) -> str:
    """An unused name such as `%n.ext`, which is added to `taken`. It shifts no number."""
    taken = set() if taken is None else taken
    name = next(name for name in fresh_names(function, base, suffix) if name not in taken)
    taken.add(name)
    return name


def fresh_names(function: Function, base: str, suffix: str) -> Iterator[str]:
    """Unused names without end: `%n.ext`, `%n.ext.1` and so on."""
    stem = names.bare(base).removeprefix(names.DELETED)
    stem = f"{suffix}{stem}" if stem.isdigit() else f"{stem}.{suffix}".strip(".")
    for number in count():
        name = names.spell("%", f"{stem}.{number}" if number else stem)
        if not is_in_use(function, name):
            yield name


def is_in_use(function: Function, name: str) -> bool:
    """Whether anything in the function defines or uses it, broken statements included."""
    return name in function.locals or name in function.uses or name in function.names_in_broken


def moved(instruction: Instruction, before: Instruction, prefix: str) -> list[Change]:
    """A numbered value gets a name that starts with `prefix` if it might be out of sequence."""
    function, name = instruction.function, instruction.name or ""
    changes: list[Change] = [Move(function, instruction, before)]
    passed = map(function.statements.__getitem__, range(before.index, instruction.index))
    if names.is_numbered(name) and (
        before.block is not instruction.block
        or before.index > instruction.index
        or any(names.is_numbered(other.name or "") for other in passed)
    ):
        changes.append(Renaming(function, instruction, fresh_name(function, name, prefix)))
    return changes
