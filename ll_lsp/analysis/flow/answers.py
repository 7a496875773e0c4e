"""What a trace finds."""

from enum import StrEnum
from typing import NamedTuple

from ll_lsp.syntax import Span, Statement, ast


class Move(StrEnum):
    START = "start"
    DERIVED = "derived"
    STORE = "store"
    LOAD = "load"
    COPY = "copy"
    ARGUMENT = "argument"
    PARAMETER = "parameter"
    RETURN = "return"
    RESULT = "result"
    END = "end"


class Outcome(StrEnum):
    DECLARATION = "declaration"
    """It is handed to a function without a body; backward, it comes from one."""
    DECLARATION_MEMORY = "declaration-memory"
    """The same, by way of memory that the function is given a pointer to."""
    ORIGIN = "origin"
    """Backward only: a constant, an address or something computed."""
    UNKNOWN_CALLEE = "unknown-callee"
    UNKNOWN_CALLER = "unknown-caller"
    UNKNOWN_MEMORY = "unknown-memory"
    BROKEN = "broken"
    EXCERPT = "excerpt"
    BUDGET = "budget"

    @property
    def is_lost(self) -> bool:
        return self not in (Outcome.DECLARATION, Outcome.DECLARATION_MEMORY, Outcome.ORIGIN)


class Step(NamedTuple):
    move: Move
    statement: Statement
    node: ast.Node | None = None

    @property
    def span(self) -> Span:
        return self.statement.span(self.node)


class Route(NamedTuple):
    outcome: Outcome
    name: str | None
    """The function, global or constant that the outcome is about."""
    steps: list[Step]
    """From the start to where it ends."""
    possible: tuple[str, ...] = ()
    """For a callee that is not known: the functions of its type whose address is taken."""


class Trace(NamedTuple):
    routes: list[Route]
    """A shortest one to each place where the trace ends."""

    @property
    def declarations(self) -> list[str]:
        kinds = (Outcome.DECLARATION, Outcome.DECLARATION_MEMORY)
        return sorted({route.name or "" for route in self.routes if route.outcome in kinds})

    @property
    def complete(self) -> bool:
        return not any(route.outcome.is_lost for route in self.routes)
