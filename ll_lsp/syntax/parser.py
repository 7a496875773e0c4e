"""Parses one statement's tokens by lark's tables.

lark's own loop makes a tree for each inlined rule, and takes three times as long.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from ll_lsp.syntax import ast, tables
from ll_lsp.syntax.build import Builder, Malformed
from ll_lsp.syntax.build.base import SPANNING, Parts
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import Lexer
from ll_lsp.syntax.statement import Form

END = ast.Word(tables.END, "", 0, 0)

_State = dict[str, int]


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

    def parse(
        self, tokens: list[ast.Word], slots: list[str], first: int, dialect: Dialect
    ) -> Parsed | Failure:
        """Parses all of `tokens`, whose slots count from `slots[first]`."""
        builder, states, rules = self._builder, self._states, self._rules
        builder.begin(slots, first, dialect)
        nodes, state = builder.nodes, states[self._start]
        parts: list[Any] = []
        # Each state, with where its symbol's parts begin. An inlined rule leaves them as they are.
        stack, starts = [state], [0]
        for index, token in enumerate([*tokens, END]):
            terminal = token.type
            while (action := state.get(terminal)) is not None and action < 0:
                size, name, build, is_spanning = rules[~action]
                if size > 1:
                    del stack[1 - size :], starts[1 - size :]
                elif not size:
                    stack.append(state)
                    starts.append(len(parts))
                state = stack[-1] = states[stack[-2][name]]
                if build:
                    start = starts[-1]
                    own = Parts(parts[start:])
                    try:
                        node = build(own)
                    except Malformed as malformed:
                        return Failure(index, malformed)
                    if is_spanning:
                        node.start, node.end = own[0].start, own[-1].end
                        nodes.append(node)
                    parts[start:] = (node,)
            if action is None:
                return Failure(index)
            state = states[action]
            stack.append(state)
            starts.append(len(parts))
            parts.append(token)
        return Parsed(Form(parts[0], nodes, tokens), builder.fixed)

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
