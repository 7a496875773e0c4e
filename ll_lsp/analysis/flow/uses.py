"""One use that a trace has come down to, and the ways on from it."""

from ll_lsp.analysis.flow import order, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.operands import go_up
from ll_lsp.analysis.flow.order import Order
from ll_lsp.analysis.flow.positions import Position
from ll_lsp.analysis.flow.search import Search
from ll_lsp.analysis.flow.states import Link, State
from ll_lsp.model import Operand
from ll_lsp.syntax import ast


class Use:
    """One operand of one instruction, which holds the traced value or leads to it."""

    def __init__(self, search: Search, state: State, use: Operand, position: Position) -> None:
        self.search, self.state = search, state
        self.user, self.operand, self.position = use.user, use.value, position
        self.depth = len(position) - 1
        """How many loads away the traced value is."""

    @property
    def is_in_time(self) -> bool:
        return order.matters(self.state.order, self.user)

    @property
    def wants_loads(self) -> bool:
        return positions.wants_loads(self.position) and self.is_in_time

    @property
    def wants_stores(self) -> bool:
        return positions.wants_stores(self.position) and self.is_in_time

    def derive(self, position: Position | None) -> None:
        """Goes on at the instruction's result, which is computed from the operand."""
        self._result(position, None if self.depth else Move.DERIVED, self.state.order)

    def load(self, position: Position | None) -> None:
        self._result(position, Move.LOAD, None)

    def _result(self, position: Position | None, move: Move | None, kept: Order | None) -> None:
        # Backward, a value that is loaded is no source: only pointers are worth following down.
        if position is None or not self.user.name or (self.search.backward and not position[1:]):
            return
        link = Link(self.state, Step(move, self.user, self.user.name_node) if move else None)
        self.search.add(State(self.state.scope, self.user, position, False, kept), link)

    def go_up(
        self,
        operand: ast.Value,
        position: Position | None,
        move: Move | None,
        when: Order | None = None,
    ) -> None:
        if position is not None:
            link = Link(self.state, Step(move, self.user) if move else None)
            go_up(self.search, self.state.scope, self.user.operand(operand), position, link, when)

    def end(self, outcome: Outcome, name: str | None = None) -> None:
        self.search.end(self.state, outcome, name, self.user, self.operand)
