"""What a search keeps: where it is, how it got there, and its ways into and out of functions."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ll_lsp.analysis.flow.answers import Step
from ll_lsp.analysis.flow.order import Order, When
from ll_lsp.analysis.flow.positions import Position
from ll_lsp.analysis.flow.sites import Site
from ll_lsp.model import Argument, Function, Instruction, Module
from ll_lsp.syntax import Statement, ast


class Symbol(NamedTuple):
    """A global. `Reader.symbol` gives the same one for all the modules that share it."""

    module: Module
    name: str


class Context:
    """The innermost calls that are under way. They decide what a function pointer can be."""

    def __init__(self, site: Site, outer: Context | None) -> None:
        self.site = site
        self.outers = [outer]
        """The contexts that the call is made in. Recursion adds to the first."""
        self._listeners: list[Callable[[Context | None], None]] = []

    def add_outer(self, outer: Context | None) -> None:
        self.outers.append(outer)
        for listener in list(self._listeners):
            listener(outer)

    def for_each_outer(self, listener: Callable[[Context | None], None]) -> None:
        self._listeners.append(listener)
        for outer in list(self.outers):
            listener(outer)


class Entry(NamedTuple):
    """One way into a function. Its exits are its summary, which all such calls share."""

    function: Function
    parameter: int | None
    """None for its result."""
    position: Position
    when: When | None
    is_shared: bool = True
    """Whether it serves all contexts. It then leaves indirect calls to `crossing.split`."""
    context: Context | None = None


Scope = Entry | Context | None
"""Where a search returns to: the calls that it came in by, one call, or else any caller."""


class State(NamedTuple):
    scope: Scope
    holder: Argument | Instruction | Symbol
    position: Position
    up: bool
    order: Order | None = None

    @property
    def place(self) -> tuple[Statement, ast.Node | None]:
        return place_of(self.holder)


def place_of(holder: Argument | Instruction | Symbol) -> tuple[Statement, ast.Node | None]:
    if isinstance(holder, Argument):
        return holder.header, holder.name_node or holder.node
    if isinstance(holder, Instruction):
        return holder, holder.name_node
    entity = holder.module.lookup(holder.name)
    assert entity is not None
    return entity, getattr(entity.node, "name", None)


class Exit(NamedTuple):
    state: State
    parameter: int | None
    """None for the result; the first variadic position stands for all of them."""
    position: Position
    step: Step


class Caller(NamedTuple):
    site: Site
    state: State
    step: Step


class Link(NamedTuple):
    """How a state was first reached."""

    previous: State | None
    step: Step | None
    entered_by: Caller | None = None
    returns_to: Caller | None = None
    earlier_step: Step | None = None
