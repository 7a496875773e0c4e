"""What each value, block and dangling use of a function is called after some changes.

Only the gaps that the changes make are closed, unless one of them asks for a renumbering.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence

from ll_lsp.edit.changes import Change, FunctionChange, Rebinding, Removal, Renaming, Renumbering
from ll_lsp.edit.naming import fresh_name
from ll_lsp.model import Argument, Function, Local, bindings
from ll_lsp.syntax import names

_Key = tuple[type, int]


def _key(local: Local) -> _Key:
    """The same for each object that a large module builds for one definition."""
    return type(local), local.index


class Numbering:
    def __init__(self, function: Function, changes: Iterable[FunctionChange]) -> None:
        self.function = function
        self._names: dict[_Key, str | None] = {}
        """None for what no use can refer to any more."""
        self._dangling: dict[str, str] = {}
        self._compacts = False
        self._freed: list[int] = []
        self._taken: set[str] = set()
        self._written_out: set[_Key] = set()
        self._removed: set[_Key] = set()
        leaving = set()
        for change in changes:
            if isinstance(change, Removal):
                self._names[_key(change.local)] = change.stand_in
                self._removed.add(_key(change.local))
            elif isinstance(change, Renaming):
                self._names[_key(change.local)] = change.new
            elif isinstance(change, Rebinding):
                self._dangling[change.old] = change.new
            leaving.add(_number_given_up(change))
            self._compacts |= compacts(change)
        self._count(leaving)

    def _count(self, leaving: set[int | None]) -> None:
        function = self.function
        numbered = [
            (local, name)
            for local in bindings.locals_in_order(function)
            if names.is_numbered(name := self.name(local) or "")
            if local.name_node or function.node
        ]
        staying = {int(name[1:]) for _, name in numbered}
        self._freed = sorted(number for number in leaving - staying if number is not None)
        due = 0
        for local, name in numbered:
            number = due if self._compacts else int(lowered(name, self._freed)[1:])
            if number != due and not local.name_node:
                # It would take another number by itself, which a use may then run into.
                if function.locals[name] is local:
                    self._written_out.add(_key(local))
                else:
                    number = due
            self._names[_key(local)] = f"%{number}"
            self._taken.add(f"%{number}")
            due = number + 1

    def name(self, local: Local) -> str | None:
        """A constant for one that has a stand-in."""
        return self._names.get(_key(local), local.name)

    def must_be_written(self, local: Local) -> bool:
        """Whether a definition that is implicit now needs its name in the text."""
        name = "" if _key(local) in self._removed else self.name(local) or ""
        return _key(local) in self._written_out or (name[:1] == "%" and not names.is_numbered(name))

    def of_use(self, written: str, meanings: Sequence[Local]) -> str:
        """What a use must say. `meanings` is from `model.bindings`."""
        for local in reversed(meanings):
            if name := self.name(local):
                return name if self._compacts or name != local.name else written
        if written not in self._dangling:
            self._dangling[written] = self._still_dangling(written, was_defined=bool(meanings))
        return self._dangling[written]

    def of_label(self, written: str, meanings: Sequence[Local]) -> str:
        """`of_use` where a block is due, which no constant can stand in for."""
        return self.of_use(written, [m for m in meanings if (self.name(m) or "%")[0] == "%"])

    def of_name(self, written: str) -> str:
        """`of_use` for a name in text that has not been parsed."""
        return self.of_use(written, bindings.definitions_of(self.function, written)[::-1])

    def _still_dangling(self, written: str, was_defined: bool) -> str:
        if not names.is_numbered(written):
            return written
        # A broken line may hold its definition, whose number then moves with the others.
        follows = self.function.damaged and not self._compacts and not was_defined
        name = lowered(written, self._freed) if follows else written
        return fresh_name(self.function, written, names.DELETED) if name in self._taken else name


def lowered(name: str, freed: Sequence[int]) -> str:
    """A numbered name once the gaps at some numbers, which are in order, have closed."""
    number = int(name[1:])
    return f"{name[0]}{number - bisect_left(freed, number)}"


def replacing(old: str, new: str) -> Callable[[str], str]:
    """For names that no function defines. If `old` is a number, those above it close the gap."""

    def new_name(name: str) -> str:
        if name == old:
            return new
        follows = name[0] == old[0] and names.is_numbered(name) and names.is_numbered(old)
        return lowered(name, [int(old[1:])]) if follows else name

    return new_name


def titled(title: str, changes: Iterable[Change]) -> str:
    """The title of some changes, with a notice if they give anything else another number."""
    if not any(map(shifts_numbers, changes)):
        return title
    return f"{title}{',' * (',' in title or ' and ' in title)} and renumber"


def shifts_numbers(change: Change) -> bool:
    """Whether it gives other definitions new numbers as a side effect."""
    if not isinstance(change, Removal | Renaming):
        return False
    number, function = _number_given_up(change), change.function
    is_freed = number is not None and len(bindings.definitions_of(function, f"%{number}")) < 2
    moves_entry = number is not None and isinstance(change.local, Argument)
    return compacts(change) or moves_entry or (is_freed and number != function.highest_number)


def _number_given_up(change: FunctionChange) -> int | None:
    name = change.local.name if isinstance(change, Removal | Renaming) else None
    return int(name[1:]) if name and names.is_numbered(name) else None


def compacts(change: FunctionChange) -> bool:
    """Whether closing gaps is not enough, so that all numbers are dealt out afresh."""
    if isinstance(change, Renumbering):
        return True
    if isinstance(change, Renaming) and names.is_numbered(change.new or ""):
        return True
    return _number_given_up(change) is not None and bindings.has_displaced_entry(change.function)
