"""A version of a broken statement's text, and the slips that lead from one to the next."""

from __future__ import annotations

from typing import NamedTuple

from ll_lsp.lazy import cached_property
from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.types import Type
from ll_lsp.syntax import ast, slots
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import CLOSERS, OPENERS
from ll_lsp.syntax.offsets import OffsetMap
from ll_lsp.syntax.parser import Failure, shared_parser

EVIDENT, LIKELY, GUESSED = 1, 10, 20
"""What a slip costs. The cheapest way to a statement that parses is taken for the meant one."""


class Slip(NamedTuple):
    """A fault, and the text that mends it when it is put in place of `start` to `end`."""

    start: int
    end: int
    text: str
    title: str | None
    """None if `text` only stands in for something that the writer must supply."""
    cause: str | None = None
    """None if the parser's own message says it well."""
    culprit: tuple[int, int] | None = None
    """What the cause is about, if that is not where the parser stopped."""
    cost: int = LIKELY


class Token(NamedTuple):
    kind: str
    """The grammar's terminal."""
    text: str
    """As written; for a name, its canonical spelling."""
    start: int
    end: int

    @property
    def place(self) -> tuple[int, int]:
        return self.start, self.end


class Draft:
    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        shape, self._slots = slots.split(text)
        parser = shared_parser()
        self._words = parser.lexer.tokens(shape, 0, len(shape), 0, 0)
        result = parser.parse(self._words, self._slots, 0, dialect) if self._words else None
        if isinstance(result, Failure) and shape.startswith("define") and "}" in shape:
            # A function on one line: its header is all that is asked about.
            header = parser.parse(self._words[: result.stuck], self._slots, 0, dialect)
            result = result if isinstance(header, Failure) else header
        self.parses = not isinstance(result, Failure)
        """A comment alone counts as parsing."""
        self.form = None if result is None or isinstance(result, Failure) else result.form
        self.size = len(self._words)
        self.stuck = result.stuck if isinstance(result, Failure) else self.size
        """The index of the token that the parser could not take; `size` if it needed more."""

    def without(self, slip: Slip) -> Draft:
        return Draft(self.text[: slip.start] + slip.text + self.text[slip.end :], self.dialect)

    @cached_property
    def tokens(self) -> list[Token]:
        real = OffsetMap(self.text).real
        tokens = []
        for word in self._words:
            start, end = real(word.start), real(word.end)
            is_name = word.slot >= 0 and word.text in slots.NAME_MARKS
            text = self._slots[word.slot] if is_name else self.text[start:end]
            tokens.append(Token(word.type, text, start, end))
        return tokens

    def __getitem__(self, index: int) -> Token:
        """Beyond either end there are empty tokens."""
        if 0 <= index < self.size:
            return self.tokens[index]
        at = self.tokens[-1].end if index > 0 and self.size else 0
        return Token("", "", at, at)

    @property
    def unread(self) -> int:
        """How many characters the parser did not reach."""
        return self[self.size].end - self[self.stuck].start

    @cached_property
    def opcode_index(self) -> int:
        """The index of the opcode's token, or -1 if there is none."""
        first = 2 if self[1].text == "=" and self[0].kind == "LOCAL_DEF" else 0
        first += self[first].kind == "TAIL"
        return first if self[first].text in opcodes.OPCODES else -1

    @property
    def opcode(self) -> str:
        return self[self.opcode_index].text

    @property
    def is_header(self) -> bool:
        return self[0].text in ("define", "declare")

    def is_unknown_word(self, index: int) -> bool:
        """The parser takes any word for an attribute, so it may have gone past such a one."""
        text = self[index].text
        is_known = text in ATTRIBUTES or text in keywords.ATOMIC_OPERATIONS
        return self[index].kind == "WORD" and not is_known

    def open_at(self, index: int) -> list[int]:
        """The brackets that are open before a token, outermost first."""
        opened: list[int] = []
        for at, token in enumerate(self.tokens[:index]):
            if token.text in OPENERS:
                opened.append(at)
            elif token.text in CLOSERS and opened:
                opened.pop()
        return opened

    def items(self, opener: int) -> list[int]:
        """The first token of each item that commas separate, after a bracket or the opcode."""
        starts, depth = [opener + 1], 0
        for at in range(opener + 1, self.size):
            text = self[at].text
            depth += (text in OPENERS) - (text in CLOSERS)
            if depth < 0:
                break
            if text == "," and depth == 0:
                starts.append(at + 1)
        return starts

    def type_between(self, first: int, end: int) -> Type | None:
        """The type that the tokens from `first` up to `end` spell, if they do."""
        written = self.text[self[first].start : self[end - 1].end]
        form = Draft(f"%type = type {written}", self.dialect).form if first < end else None
        node = form and form.node
        return node.body.type if isinstance(node, ast.TypeDefinition) and node.body else None

    def type_from(self, first: int) -> Type | None:
        """The type that starts at a token, after any flags. A lone `%name` is a value."""
        while self[first].kind in ("FLAG", "PREDICATE", "WORD", "VOLATILE", "ATOMIC"):
            first += 1
        if self[first].kind == "LOCAL" and self[first + 1].text in ("", ",", "(", "to"):
            return None
        end = self.after(first)
        while self[end].text in ("*", "(", "addrspace"):
            end = self.after(end)
        return self.type_between(first, end)

    def after(self, index: int) -> int:
        """The index after a token, or after the bracket that it opens."""
        depth = 0
        for at in range(index, self.size):
            depth += (self[at].text in OPENERS) - (self[at].text in CLOSERS)
            if depth <= 0:
                return at + 1
        return self.size


def replacement(start: int, end: int, text: str, cause: str | None, cost: int = LIKELY) -> Slip:
    return Slip(start, end, text, f"Change to `{text}`", cause, (start, end), cost)


def insertion(at: int, text: str, cause: str | None = None, cost: int = LIKELY) -> Slip:
    return Slip(at, at, text, f"Insert `{text.strip()}`", cause, None, cost)
