"""Finds where statements end in free-form or broken text."""

import re
from itertools import takewhile

from ll_lsp import lazy
from ll_lsp.llvm import keywords, opcodes
from ll_lsp.syntax import ast, names, slots
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import CLOSERS, INVALID, OPENERS
from ll_lsp.syntax.parser import Failure, Parsed, shared_parser
from ll_lsp.syntax.patterns import METADATA_NAME
from ll_lsp.syntax.recovery import broken_form
from ll_lsp.syntax.statement import Form, Statement

NAMED = (
    rf"(?:[{slots.LOCAL}{slots.GLOBAL}{slots.METADATA}{slots.COMDAT}{slots.SUMMARY}]"
    rf"|{METADATA_NAME})[ \t]*="
)
"""The start of a statement that defines a name."""

_UNJOINABLE = lazy.regex(rf"[ \t]*(?:{NAMED}|(?:define|declare|attributes)[ \t])", re.ASCII)
_STARTING_WORDS = (
    opcodes.OPCODES | keywords.TAIL_MARKERS | keywords.TOP_LEVEL | keywords.USE_LIST_ORDERS | {"}"}
)
_MAX_JOINS = 2_000


class RunParser:
    """Parses one run, and as many further runs as its statements reach into."""

    def __init__(
        self,
        chunk: Chunk,
        shape: str,
        values: list[str],
        dialect: Dialect,
        runs: list[str],
        run: int,
        at: int,
        first: int,
    ) -> None:
        self._chunk, self._shape, self._values, self._dialect = chunk, shape, values, dialect
        self._runs, self._at, self._first = runs, at, first
        self._parser = shared_parser()
        self.next_run = run + 1
        self.end = at + len(runs[run])
        self.whole: Parsed | None = None
        """The parse of the run, if that was exactly one statement."""
        self._tokens = self._parser.lexer.tokens(shape, at, self.end, at, 0)
        self.slot_count = slots.count(shape, at, self.end)

    def statements(self) -> list[Statement[ast.Node]]:
        statements: list[Statement[ast.Node]] = []
        first_run = self.next_run
        while self._tokens:
            count, result = self._next_statement()
            tokens, self._tokens = self._tokens[:count], self._tokens[count:]
            slot_count = slots.count(self._shape, self._at, self._at + tokens[-1].end)
            own = self._values[self._first : self._first + slot_count]
            form: Form
            if isinstance(result, Failure):
                form = broken_form(self._parser, tokens, result, own)
            elif isinstance((form := result.form).node, ast.Label):
                label = tokens[0]
                own = [names.label_name(own[label.slot] if label.slot >= 0 else label.text)]
            elif not statements and not self._tokens and self.next_run == first_run:
                self.whole = result
            statements.append(Statement(self._chunk, self._at, form, own))
        return statements

    def _parse(self, count: int) -> Parsed | Failure:
        return self._parser.parse(self._tokens[:count], self._values, self._first, self._dialect)

    def _next_statement(self) -> tuple[int, Parsed | Failure]:
        """How many tokens the next statement has, and its parse."""
        before = self._mark()
        own_count = len(self._tokens)
        alone = result = self._parse(own_count)
        batch = 1
        while isinstance(result, Failure) and result.stuck == len(self._tokens):
            if batch > _MAX_JOINS or not self._join(batch):
                break
            batch *= 2
            result = self._parse(len(self._tokens))
        if isinstance(result, Parsed):
            return len(self._tokens), result
        for count in self._possible_ends(result.stuck):
            if isinstance(shorter := self._parse(count), Parsed):
                return count, shorter
        assert isinstance(alone, Failure)
        if len(self._tokens) == own_count or not self._continues(own_count, self._depth(own_count)):
            self._back_to(before)
            result = alone
        return self._extent_of_damage(result.stuck), result

    def _join(self, runs: int) -> bool:
        """Takes in further runs, if the next could be the rest of a statement."""
        end = self.end
        for run in self._runs[self.next_run : self.next_run + runs]:
            if _UNJOINABLE.match(run):
                break
            self.next_run += 1
            end += len(run) + 1
        if end == self.end:
            return False
        lexer = self._parser.lexer
        self._tokens += lexer.tokens(self._shape, self.end, end, self._at, self.slot_count)
        self.slot_count += slots.count(self._shape, self.end, end)
        self.end = end
        return True

    def _mark(self) -> tuple[int, int, int, int]:
        return len(self._tokens), self.slot_count, self.next_run, self.end

    def _back_to(self, mark: tuple[int, int, int, int]) -> None:
        """Gives back the runs that were joined since the mark."""
        count, self.slot_count, self.next_run, self.end = mark
        del self._tokens[count:]

    def _join_closers(self, depth: int) -> None:
        """Takes in the runs that close a statement whose brackets there is no reason to doubt."""
        indices = range(self.next_run, min(self.next_run + depth, len(self._runs)))
        closers = takewhile(lambda index: self._runs[index].lstrip().startswith("}"), indices)
        self._join(len(list(closers)))

    def _possible_ends(self, stuck: int) -> list[int]:
        """Where a sound statement could have ended before the token that stopped the parser."""
        tokens = self._tokens
        ends = []
        if 0 < stuck < len(tokens) and (_starts_statement(tokens[stuck]) or self._is_first(stuck)):
            ends.append(stuck)
        for index in range(min(stuck, len(tokens)) - 1, max(stuck - 8, 0), -1):
            if self._is_first(index):
                return [*ends, index]
        return ends

    def _is_first(self, index: int) -> bool:
        """Whether a token is the first of its line."""
        start, end = self._tokens[index - 1].end, self._tokens[index].start
        return self._shape.find("\n", self._at + start, self._at + end) >= 0

    def _continues(self, index: int, depth: int) -> bool:
        """Whether the run that starts at a token is evidently the rest of the broken statement."""
        following = self._tokens[index]
        if depth <= 0:
            return False
        if following.text == "}" or following.type == "LABEL":
            return self._is_top_level()
        return following.text not in opcodes.TERMINATORS | {"store", "call", "tail"}

    def _is_top_level(self) -> bool:
        first = self._tokens[0]
        is_type = first.type == "LOCAL_DEF" and any(t.text == "type" for t in self._tokens[:3])
        is_named = first.type.endswith("_DEF") and first.type != "LOCAL_DEF"
        return is_type or is_named or first.text == "attributes"

    def _depth(self, count: int) -> int:
        return sum((t.text in OPENERS) - (t.text in CLOSERS) for t in self._tokens[:count])

    def _extent_of_damage(self, stuck: int) -> int:
        """How many tokens belong to a statement that stopped the parser at `stuck`."""
        tokens = self._tokens
        index = max(min(stuck, len(tokens)), 1)
        depth = self._depth(index)
        is_refused = stuck < len(tokens) and tokens[stuck].type == INVALID
        while True:
            if index == len(tokens) and is_refused:
                self._join_closers(depth)
            if index == len(tokens):
                before = self._mark()
                if depth <= 0 or not self._join(1):
                    return index
                if index == len(self._tokens) or not self._continues(index, depth):
                    self._back_to(before)
                    return index
            token = tokens[index]
            if token.type.endswith("_DEF") and index > stuck:
                return index
            closes_body = token.text == "}" and depth <= 0 and not self._is_top_level()
            if closes_body and index == len(tokens) - 1 and not self._has_stray_closer(index):
                return index
            if depth <= 0 and self._is_first(index) and _starts_statement(token):
                return index
            if tokens[0].text == "define" and tokens[index - 1].text == "{" and depth == 1:
                return index
            depth += (token.text in OPENERS) - (token.text in CLOSERS)
            index += 1

    def _has_stray_closer(self, index: int) -> bool:
        """Whether a final `}` closes a struct that lost its `{`, and not a one-line function."""
        line_start = self._shape.rfind("\n", 0, self._at + self._tokens[index].start) + 1
        return not self._is_first(index) and not self._shape.startswith("define", line_start)


def _starts_statement(token: ast.Word) -> bool:
    return (
        token.type.endswith("_DEF")
        or token.type in ("LABEL", "RECORD")
        or token.text in _STARTING_WORDS
    )
