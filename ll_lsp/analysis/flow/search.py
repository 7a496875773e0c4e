"""The worklist of a trace. It enters each function once per way in, so it ends on recursion."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable
from heapq import heappop, heappush
from itertools import groupby

from ll_lsp.analysis.flow import positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Route, Step
from ll_lsp.analysis.flow.order import Order
from ll_lsp.analysis.flow.positions import DEEPER, Position, Role
from ll_lsp.analysis.flow.reader import Reader
from ll_lsp.analysis.flow.sites import Site
from ll_lsp.analysis.flow.states import Caller, Context, Entry, Exit, Link, Scope, State, Symbol
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Callee, Instruction, Module
from ll_lsp.model.constants import unsigned_value
from ll_lsp.syntax import Statement, ast

Holder = Argument | Instruction | str
"""A value of a function, or the name of a global."""

_MAX_RANGES = 6
_MIN_RANGES = 4
"""A step takes at most two ranges off a position, and looks at the first two of the rest."""
_MAX_VARIANTS = 8
"""After this many positions for one holder, they are joined: a loop could add for ever."""
_MAX_STEPS = 10_000
_QUERY_STATES = 20_000
_STATES_ONCE_LOST = 300


class Search:
    def __init__(self, reader: Reader, backward: bool, parent: Search | None = None) -> None:
        self.reader = reader
        self.backward = backward
        self.queries: dict[Hashable, Query] = parent.queries if parent else {}
        """All searches of a trace share these."""
        self.waiting: deque[Search] = parent.waiting if parent else deque()
        """The queries that have states pending."""
        self.to_split: list[tuple[Search, Entry]] = parent.to_split if parent else []
        self.split: set[Entry] = set()
        self.pending: list[tuple[int, int, State]] = []
        """A heap. What is fewest loads away comes first, as the budget may not last."""
        self.callers: dict[Entry, list[Caller]] = {}
        self.exits: dict[Entry, list[Exit]] = {}
        self._links: dict[State, Link] = {}
        self._variants: dict[Hashable, list[Position]] = {}
        self._orders: dict[Hashable, set[Order]] = {}
        self._tails: dict[Position, None] = {}
        self._folded: dict[State, Link] = {}
        self._ends: dict[tuple[Outcome, str | None, Step], Link] = {}

    def add(self, state: State, link: Link) -> None:
        """A walk along a list makes positions of any length. All ends that are cut off them go
        into one set, and `DEEPER` stands for any of those."""
        scope, holder, position, up, order = state
        if state in self._links:
            return
        if position[1:] and not isinstance(holder, Symbol) and not can_lead_on(holder):
            return
        if len(position) > _MAX_RANGES + (position[-1] is DEEPER):
            self._add_tail(position[_MAX_RANGES - 1 :])
            position = (*position[: _MAX_RANGES - 1], DEEPER)
        elif position[-1] is DEEPER and len(position) <= _MIN_RANGES:
            if self._folded.setdefault(state, link) is link:
                for tail in list(self._tails):
                    self._unfold(state, link, tail)
            return
        if position[1:] and state._replace(position=positions.moved(position, None)) in self._links:
            return
        if order:
            orders = self._orders.setdefault((scope, holder, up), set())
            if len(orders) < _MAX_VARIANTS:
                orders.add(order)
            if order not in orders or State(scope, holder, position, up) in self._links:
                order = None
        state = State(scope, holder, self.widened((scope, holder, up), position), up, order)
        if state not in self._links:
            self._links[state] = link
            self._schedule(state)

    def in_context(self, scope: Scope, then: Callable[[Context | None], None]) -> None:
        """A shared entry has no context. It is split instead, and its copies come here again."""
        if not isinstance(scope, Entry):
            then(scope)
        elif scope.is_shared:
            self.to_split.append((self, scope))
        else:
            then(scope.context)

    def _schedule(self, state: State) -> None:
        heappush(self.pending, (max(len(state.position), 2), len(self._links), state))

    def take(self) -> State:
        return heappop(self.pending)[-1]

    def _add_tail(self, tail: Position) -> None:
        tail = self.widened(None, tail)
        if tail not in self._tails:
            self._tails[tail] = None
            for state, link in list(self._folded.items()):
                self._unfold(state, link, tail)

    def _unfold(self, state: State, link: Link, tail: Position) -> None:
        self.reader.spend(1)
        head = state.position[:-1]
        if any(part.role is Role.UNSEEN for part in head):
            tail = positions.unseen(tail)
        self.add(state._replace(position=head + tail), link)

    def widened(self, key: Hashable, position: Position) -> Position:
        shape = key, position[-1] is DEEPER, *[part.role for part in position]
        known = self._variants.setdefault(shape, [])
        if position in known:
            return position
        if len(known) < _MAX_VARIANTS:
            known.append(position)
            return position
        pairs = zip(known[-1], position, strict=True)
        known[-1] = tuple([old if old == new else old.joined(new) for old, new in pairs])
        return known[-1]

    def end(
        self,
        after: State | Link,
        outcome: Outcome,
        name: str | None,
        statement: Statement,
        node: ast.Node | None = None,
    ) -> None:
        """Ends a route: at a state, or by a link that would have led to one."""
        link = after if isinstance(after, Link) else Link(after, None)
        self._ends.setdefault((outcome, name, Step(Move.END, statement, node)), link)

    def passes(
        self, state: State, outcome: Outcome, name: str, call: Statement, at: ast.Node
    ) -> None:
        """Lists a function of the library, through which the search goes on."""
        self.end(state, outcome, name, call, at)

    def routes(self) -> list[Route]:
        ends = self._ends.items()
        return [Route(how, name, self._steps_to(link, at)) for (how, name, at), link in ends]

    def _steps_to(self, link: Link, last: Step) -> list[Step]:
        steps: list[Step | None] = [last]
        callers: list[Caller] = []
        while len(steps) < _MAX_STEPS:
            steps += [link.step, link.earlier_step]
            state = link.previous
            if link.returns_to:
                callers.append(link.returns_to)
            elif link.entered_by:
                # A function is analysed once for all calls; this route came by a particular one.
                caller = callers.pop() if callers else link.entered_by
                steps.append(caller.step)
                state = caller.state
            if state is None:
                break
            link = self._links[state]
        # Of several steps on one statement, the last says most.
        runs = groupby(filter(None, reversed(steps)), key=lambda step: step.statement)
        return [list(run)[-1] for _, run in runs]


Finding = Callee | tuple[Site, Context | None] | Step
"""A function that a pointer can be, a call that a function can get, or where that was lost."""


class Query(Search):
    """A search that serves others: back from a pointer to functions, or on from one to its calls.

    Queries can depend on each other in a circle, so each tells its listeners as it finds more.
    """

    def __init__(self, parent: Search, backward: bool) -> None:
        super().__init__(parent.reader, backward, parent)
        self._findings: dict[Finding, None] = {}
        self._listeners: list[Callable[[Finding], None]] = []
        self._allowance = _QUERY_STATES
        self._is_lost = False

    def listen(self, listener: Callable[[Finding], None]) -> None:
        self._listeners.append(listener)
        for finding in list(self._findings):
            listener(finding)

    def find(self, finding: Finding) -> None:
        if finding not in self._findings:
            self._findings[finding] = None
            for listener in list(self._listeners):
                listener(finding)

    def _schedule(self, state: State) -> None:
        self._allowance -= 1
        if self._allowance < 0:
            self.end(state, Outcome.BUDGET, None, *state.place)
            return
        if not self.pending:
            self.waiting.append(self)
        super()._schedule(state)

    def end(
        self,
        after: State | Link,
        outcome: Outcome,
        name: str | None,
        statement: Statement,
        node: ast.Node | None = None,
    ) -> None:
        """Any end leaves the answer open, and makes the rest of it worth little effort."""
        if not self._is_lost:
            self._is_lost, self._allowance = True, min(self._allowance, _STATES_ONCE_LOST)
            self.find(Step(Move.END, statement, node))

    def passes(
        self, state: State, outcome: Outcome, name: str, call: Statement, at: ast.Node
    ) -> None:
        pass


def can_lead_on(value: Argument | Instruction) -> bool:
    """A program may also copy a pointer in pieces, or as a `double`."""
    if can_point(value.module, value.type) or is_top_piece(value):
        return True
    is_loaded = isinstance(value.node, ast.Load)
    return is_loaded and any(isinstance(user.node, ast.Store) for user in value.users)


def is_top_piece(value: Argument | Instruction) -> bool:
    """Whether it cuts off a number's highest bits, as code that takes a pointer apart must."""
    node = value.node
    if not isinstance(value, Instruction) or not isinstance(node, ast.Cast):
        return False
    whole, piece = node.operand.type, node.to.type
    shift = value.function.defining(value, node.operand, ast.Binary)
    if not (shift and isinstance(whole, types.IntType) and isinstance(piece, types.IntType)):
        return False
    distance = unsigned_value(shift.node.right) if shift.opcode in ("lshr", "ashr") else None
    return piece.bits < whole.bits <= piece.bits + (distance or 0)


def can_point(module: Module, type_: types.Type | None) -> bool:
    if isinstance(type_, types.IntType):
        return type_.bits >= module.layout.pointer(0).bits
    return not isinstance(type_, types.FloatType) and type_ is not types.VOID
