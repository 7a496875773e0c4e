"""The worklist of a trace. It enters each function once per way in, so it ends on recursion."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ll_lsp.analysis.flow.answers import Move, Outcome, Route, Step, Trace
from ll_lsp.analysis.flow.positions import ANYWHERE, Position
from ll_lsp.analysis.flow.sites import Site
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Function, Instruction, Module
from ll_lsp.model.bodies import chunks_mentioning, functions_in
from ll_lsp.syntax import Chunk, Statement, ast

Holder = Argument | Instruction | str
"""A value of a function, or the name of a global."""

_MAX_INDIRECTIONS = 5
_MAX_VARIANTS = 8
"""After this many positions for one holder, offsets are given up: a loop could add for ever."""
_MAX_STEPS = 10_000
_CHARACTERS_PER_INSTRUCTION = 100
_CHUNKS_PER_INSTRUCTION = 8


class Entry(NamedTuple):
    """One way into a function. What comes out goes back only to the calls that went in so."""

    function: Function
    parameter: int | None
    """None for its result."""
    position: Position


class State(NamedTuple):
    entry: Entry | None
    """None if the trace did not get here by a call, so that any caller may be the one."""
    holder: Holder
    position: Position
    up: bool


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


class Search:
    def __init__(self, module: Module, start: Holder, backward: bool, budget: int) -> None:
        self.module = module
        self.backward = backward
        self.callers: dict[Entry, list[Caller]] = {}
        self.exits: dict[Entry, list[Exit]] = {}
        self._budget = budget
        self._links: dict[State, Link] = {}
        self._pending: deque[State] = deque()
        self._variants: Counter[object] = Counter()
        self._ends: dict[tuple[Outcome, str | None, Step], Link] = {}
        self._bodies: dict[Chunk, list[Function]] = {}
        self._mentions: dict[str, list[Statement]] = {}
        if not isinstance(start, str):  # Its function costs none of the budget.
            chunk = start.function.header.chunk
            self._bodies[chunk] = functions_in(module, chunk)

    def __iter__(self) -> Iterator[State]:
        while self._pending:
            state = self._pending.popleft()
            self.spend(1)
            if not self.is_spent:
                yield state
            if self.is_spent:
                self.end(state, Outcome.BUDGET, None, *self.place_of(state.holder))
                return

    def spend(self, instructions: int) -> None:
        self._budget -= instructions

    @property
    def is_spent(self) -> bool:
        return self._budget < 0

    def add(self, state: State, link: Link) -> None:
        type_ = None if isinstance(state.holder, str) else state.holder.type
        if state in self._links or (state.position[1:] and not self.can_point(type_)):
            return
        if len(state.position) > _MAX_INDIRECTIONS:
            self.end(link, Outcome.UNKNOWN_MEMORY, None, *self.place_of(state.holder))
            return
        key = (state.entry, state.holder, state.up)
        state = state._replace(position=self.widened(key, state.position))
        if self._links.setdefault(state, link) is link:
            self._pending.append(state)

    def widened(self, key: object, position: Position) -> Position:
        self._variants[key] += 1
        return position if self._variants[key] <= _MAX_VARIANTS else (ANYWHERE,) * len(position)

    def can_point(self, type_: types.Type | None) -> bool:
        if isinstance(type_, types.IntType):
            return type_.bits >= self.module.layout.pointer(0).bits
        return not isinstance(type_, types.FloatType) and type_ is not types.VOID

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

    def place_of(self, holder: Holder) -> tuple[Statement, ast.Node | None]:
        if isinstance(holder, Argument):
            return holder.header, holder.name_node or holder.node
        if isinstance(holder, Instruction):
            return holder, holder.name_node
        entity = self.module.lookup(holder)
        assert entity is not None
        return entity, getattr(entity.node, "name", None)

    def _functions_in(self, chunk: Chunk) -> list[Function]:
        """The store evicts bodies that it has not used lately, so the search holds its own."""
        if chunk not in self._bodies:
            has_bodies = self.module.section(chunk).has_bodies
            self.spend(has_bodies * len(chunk.text) // _CHARACTERS_PER_INSTRUCTION)
            self._bodies[chunk] = functions_in(self.module, chunk)
        return self._bodies[chunk]

    def function_of(self, header: Statement) -> Function:
        """The body that goes with a definition's header."""
        return next(f for f in self._functions_in(header.chunk) if f.header is header)

    def mentions(self, name: str) -> list[Statement]:
        """The statements that name a global, its definition included."""
        if name not in self._mentions:
            found = self._mentions[name] = []
            self.spend(len(self.module.all_chunks()) // _CHUNKS_PER_INSTRUCTION)
            for chunk in () if self.is_spent else chunks_mentioning(self.module, name):
                if self.is_spent:
                    break
                found += [e for e in self.module.section(chunk).entities if name in e.slots]
                for function in self._functions_in(chunk):
                    found += [s for s in function.statements if name in s.slots]
        return self._mentions[name]

    def result(self) -> Trace:
        ends = self._ends.items()
        return Trace([Route(how, name, self._steps_to(link, at)) for (how, name, at), link in ends])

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
