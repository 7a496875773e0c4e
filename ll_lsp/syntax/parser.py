"""Parses one statement's tokens by lark's tables.

lark's own loop makes a tree for each inlined rule, and takes three times as long. What to build
follows from the terminals alone, so that is worked out once for the many statements that differ
only in numbers, types or attributes.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from typing import Any, NamedTuple

from ll_lsp.syntax import ast, tables
from ll_lsp.syntax.build import Builder, Malformed
from ll_lsp.syntax.build.base import SPANNING, Parts
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import Lexer
from ll_lsp.syntax.statement import Form

_MAX_PLANS = 1024
_MAX_REMEMBERED = 100
"""In tokens."""
_TERMINAL = attrgetter("type")

_State = dict[str, int]
_Reduction = tuple[int, int, Callable[[Parts], Any], bool]
"""After how many tokens it comes, its first part, what builds it, and whether it spans them all."""


class Parsed(NamedTuple):
    form: Form
    fixed: list[int]
    """The slots whose text is part of the form."""


class Failure(NamedTuple):
    stuck: int
    """The token that could not be taken; the number of tokens if more were needed."""
    malformed: Malformed | None = None


class Parser:
    def __init__(self) -> None:
        self._builder = Builder()
        self._states, self._start, rules, self.literals = tables.tables()
        self.lexer = Lexer({text: name for name, text in self.literals.items()})
        self._rules: list[tuple[int, str, Callable[[Parts], Any] | None, bool]] = [
            (size, name, getattr(self._builder, method) if method else None, method in SPANNING)
            for size, name, method in rules
        ]
        self._known_plan = lru_cache(_MAX_PLANS)(self._plan)

    def parse(
        self, tokens: list[ast.Word], slots: list[str], first: int, dialect: Dialect
    ) -> Parsed | Failure:
        """Parses all of `tokens`, whose slots count from `slots[first]`."""
        plan_for = self._known_plan if len(tokens) <= _MAX_REMEMBERED else self._plan
        reductions, stuck = plan_for((*map(_TERMINAL, tokens), tables.END))
        builder = self._builder
        builder.begin(slots, first, dialect)
        nodes, taken = builder.nodes, 0
        parts: list[Any] = []
        for index, start, build, is_spanning in reductions:
            parts += tokens[taken:index]
            taken = index
            own = Parts(parts[start:])
            try:
                node = build(own)
            except Malformed as malformed:
                return Failure(index, malformed)
            if is_spanning:
                node.start, node.end = own[0].start, own[-1].end
                nodes.append(node)
            parts[start:] = (node,)
        if stuck is not None:
            return Failure(stuck)
        return Parsed(Form(parts[0], nodes, tokens), builder.fixed)

    def _plan(self, terminals: tuple[str, ...]) -> tuple[list[_Reduction], int | None]:
        """What to build, in order, and then the token that cannot be taken, if there is one."""
        states, rules = self._states, self._rules
        state, parts = states[self._start], 0
        reductions: list[_Reduction] = []
        # Each state, with where its symbol's parts begin. An inlined rule leaves them as they are.
        stack, starts = [state], [0]
        for index, terminal in enumerate(terminals):
            while (action := state.get(terminal)) is not None and action < 0:
                size, name, build, is_spanning = rules[~action]
                if size > 1:
                    del stack[1 - size :], starts[1 - size :]
                elif not size:
                    stack.append(state)
                    starts.append(parts)
                state = stack[-1] = states[stack[-2][name]]
                if build:
                    reductions.append((index, starts[-1], build, is_spanning))
                    parts = starts[-1] + 1
            if action is None:
                return reductions, index
            state = states[action]
            stack.append(state)
            starts.append(parts)
            parts += 1
        return reductions, None

    def expected(self, tokens: list[ast.Word]) -> set[str]:
        """The terminals that can follow `tokens`; none if they begin no statement."""
        stack = [self._states[self._start]]
        if not all(self._takes(stack, token.type) for token in tokens):
            return set()
        return {name for name in stack[-1] if name.isupper() and self._takes([*stack], name)}

    def _takes(self, stack: list[_State], terminal: str) -> bool:
        """Whether the terminal can come next. It moves `stack` on, and builds nothing."""
        while (action := stack[-1].get(terminal)) is not None:
            if action >= 0:
                stack.append(self._states[action])
                return True
            size, name, _, _ = self._rules[~action]
            del stack[len(stack) - size :]
            stack.append(self._states[stack[-1][name]])
        return False


@cache
def shared_parser() -> Parser:
    return Parser()
