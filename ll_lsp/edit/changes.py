"""What a fix, a rename or a refactoring asks for. `printing.printed` turns it into text.

A change speaks of the function as it reads now: the text of an `Edit` has today's numbers. Whatever
takes away, moves or renames a definition says so with a change of its own. Numbers are printed
last, so that every other use still refers to the same definition, or still to none.
"""

from typing import NamedTuple

from ll_lsp.model import Function, Instruction, Local
from ll_lsp.syntax import Span, ast

Place = Span | ast.Node
"""A node stands for its place in the statement that a shape or statement check was given."""


class Edit(NamedTuple):
    """Replaces a stretch of text. Insertions at one place go in in the order given.

    A value or block that it adds must have a name, not a number: see `naming.fresh_name`.
    """

    place: Place
    text: str
    """Its line ends are `\\n`, whatever the file's are."""

    @property
    def span(self) -> Span:
        assert isinstance(self.place, Span), "only a finding's fix may give a node as its place"
        return self.place


class Removal(NamedTuple):
    """Removes an instruction or a block's label. A parameter's text needs an `Edit` as well."""

    function: Function
    local: Local
    stand_in: str | None = None
    """The constant or named value that its uses become. Without one, they refer to nothing."""


class Move(NamedTuple):
    """Moves an instruction above a statement. `naming.moved` gives it a name if it needs one."""

    function: Function
    instruction: Instruction
    before: Instruction


class Renaming(NamedTuple):
    """Renames a definition and its uses."""

    function: Function
    local: Local
    new: str | None
    """Any number means the one that is due. None leaves an instruction without a result."""


class Rebinding(NamedTuple):
    """Renames the uses of a name that nothing defines."""

    function: Function
    old: str
    new: str


class Renumbering(NamedTuple):
    """Numbers a function from `%0` without gaps or repeats, as LLVM prints it."""

    function: Function


FunctionChange = Removal | Move | Renaming | Rebinding | Renumbering
Change = Edit | FunctionChange


def removal(instruction: Instruction, stand_in: str | None = None) -> Removal:
    return Removal(instruction.function, instruction, stand_in)
