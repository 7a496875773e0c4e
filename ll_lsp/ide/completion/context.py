"""What has been typed of a statement so far, and what the grammar allows next."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ll_lsp import lazy
from ll_lsp.ide.cursor import Cursor
from ll_lsp.lazy import cached_property
from ll_lsp.llvm.opcodes import CALLS, OPCODES
from ll_lsp.llvm.types import VOID, Type
from ll_lsp.syntax import Chunk, Span, Statement, ast, slots
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import CLOSERS, OPENERS
from ll_lsp.syntax.parser import shared_parser
from ll_lsp.syntax.patterns import NAME_CHARACTER
from ll_lsp.syntax.reader import read

_MAX_LENGTH = 20_000
"""How much of a statement is read."""
_WORD_BACKWARDS = lazy.regex(rf"{NAME_CHARACTER}*[%@!#^]?", re.ASCII)
_REST_OF_WORD = lazy.regex(rf"{NAME_CHARACTER}*", re.ASCII)
_REST_OF_QUOTED = lazy.regex(r'(?:[^"\n%@;]*")?')
_CONTINUED = lazy.regex(r"^(?=[^;\n]*\b(?:switch|invoke|callbr|landingpad) )", re.MULTILINE)
_STARTS_TYPE = {"ptr", "void", "label", "metadata", "target", "[", "<", "{"}


def context_at(cursor: Cursor) -> Context | None:
    """What has been typed of the statement at the cursor; None in a comment or a string."""
    chunk, offset = cursor.chunk, cursor.offset
    text, line = chunk.text, chunk.line_start(offset)
    opened = None
    for slot in slots.SLOT.finditer(text, line, offset):
        if slot[0][0] == ";" or (slot[0][0] == "/" and not slot[0].endswith("*/")):
            return None
        opened = slot
    quote = text.find('"', opened.end() if opened else line, offset)
    if quote >= 0 and text[quote - 1 : quote] not in ("%", "@", "$"):
        return None
    if quote >= 0:
        start, rest = quote - 1, _REST_OF_QUOTED.match(text, offset)
    else:
        backwards = _WORD_BACKWARDS.match(text[max(line, offset - _MAX_LENGTH) : offset][::-1])
        start = offset - len(backwards[0] if backwards else "")
        rest = _REST_OF_WORD.match(text, offset)
    word = Span(chunk, start, rest.end() if rest else offset)
    readings = [Context(cursor, word, begin) for begin in _starts(cursor, line, start)]
    if not readings:
        return Context(cursor, word, start, is_read=False)
    return next((context for context in readings if context.expected), readings[0])


def _starts(cursor: Cursor, line: int, word: int) -> Iterator[int]:
    """Where the statement may start, likeliest first. Recovery can have cut it anywhere."""
    preceding = cursor.preceding.span() if cursor.preceding else None
    starts = [line]
    if preceding and preceding.start <= word:
        is_inside = cursor.statement and not isinstance(cursor.statement.node, ast.Broken)
        starts.insert(0 if is_inside else 1, preceding.start)
    above = _CONTINUED.finditer(cursor.chunk.text, max(line - _MAX_LENGTH // 10, 0), line)
    starts += [found.start() for found in above][-1:]
    return (start for start in dict.fromkeys(starts) if word - start <= _MAX_LENGTH)


@dataclass
class Bracket:
    """A bracket that is still open, or the statement as a whole."""

    opener: int
    """The index of its token; -1 for the statement."""
    items: list[int] = field(default_factory=list)
    """The index of the first token of each of its items, the one at the cursor last."""


class Context:
    def __init__(self, cursor: Cursor, word: Span, start: int, is_read: bool = True) -> None:
        self.cursor, self.module = cursor, cursor.module
        self.word = word
        """What a choice replaces."""
        self.typed = cursor.chunk.text[word.start : cursor.offset]
        self.start = start
        self._is_read = is_read
        self._before = Chunk(cursor.chunk.text[start : word.start])
        shape, self._slots = slots.split(self._before.text)
        self.tokens = shared_parser().lexer.tokens(shape, 0, len(shape), 0, 0)
        """The tokens before the word."""
        self.words = [token.text for token in self.tokens]

    @cached_property
    def expected(self) -> set[str]:
        """Terminals; none if the text so far starts no statement."""
        return shared_parser().expected(self.tokens) if self._is_read else set()

    @property
    def last(self) -> str:
        return self.words[-1] if self.words else ""

    @property
    def rest_of_line(self) -> str:
        chunk = self.cursor.chunk
        return chunk.text[self.word.end : chunk.line_end(self.word.end)]

    @cached_property
    def opcode_index(self) -> int | None:
        if self.cursor.function is None:
            return None
        return next((i for i, word in enumerate(self.words[:4]) if word in OPCODES), None)

    @property
    def opcode(self) -> str:
        return "" if self.opcode_index is None else self.words[self.opcode_index]

    @property
    def has_result(self) -> bool:
        return bool(self.tokens) and self.tokens[0].type == "LOCAL_DEF"

    @property
    def is_at_start(self) -> bool:
        """Whether an opcode or a top-level keyword is due."""
        return self._is_read and len(self.tokens) == 2 * self.has_result

    @cached_property
    def brackets(self) -> list[Bracket]:
        """The brackets that are still open, outermost first."""
        found = [Bracket(-1, [0 if self.opcode_index is None else self.opcode_index + 1])]
        for index, word in enumerate(self.words):
            if word in OPENERS and self.tokens[index].type != "LIST":
                found.append(Bracket(index, [index + 1]))
            elif word in CLOSERS and found[1:]:
                found.pop()
            elif word == ",":
                found[-1].items.append(index + 1)
        return found

    def name(self, index: int) -> str:
        """A token's text, or the name that it stands for."""
        token = self.tokens[index]
        return self._slots[token.slot] if token.slot >= 0 else token.text

    def span(self, first: int, last: int) -> Span:
        """The text from one token to another."""
        real = self._before.offsets.real
        ends = real(self.tokens[first].start), real(self.tokens[last].end)
        return Span(self.cursor.chunk, self.start + ends[0], self.start + ends[1])

    def type_from(self, index: int) -> Type | None:
        """The first type that is written from a token on, passing over flags and attributes."""
        while index < len(self.tokens) and self.words[index] != ",":
            if self.words[index] in _STARTS_TYPE or self.tokens[index].type in ("TYPE", "LOCAL"):
                return self._type_at(index)
            index = self._after(index)
        return None

    def _type_at(self, first: int) -> Type | None:
        end = self._after(first)
        while end < len(self.words) and self.words[end] in ("*", "(", "addrspace"):
            end = self._after(end)
        text = self.span(first, end - 1).text
        if text == "void":
            return VOID
        node = self.parsed(f"ret {text} undef").node
        return node.type_ref.type if isinstance(node, ast.Ret) else None

    def parsed(self, text: str) -> Statement:
        """The first statement of a text that is made up to hold a piece of this one."""
        return read(Chunk(text), Dialect(opaque=not self.module.typed_pointers))[0]

    def _after(self, index: int) -> int:
        """The index after a token, or after the bracket that it opens."""
        depth = 0
        for at in range(index, len(self.tokens)):
            word = self.words[at] if self.tokens[at].type != "LIST" else ""
            depth += (word in OPENERS) - (word in CLOSERS)
            if depth <= 0:
                return at + 1
        return len(self.tokens)

    @cached_property
    def arguments(self) -> Bracket | None:
        """The open list of a call's arguments or a header's parameters."""
        if self.brackets[1:] and (self.opcode in CALLS or self.is_in_header):
            bracket = self.brackets[1]
            at = bracket.opener - 1
            is_callee = self.tokens[at].type in ("GLOBAL_NAME", "STRING") or self._is_value(at)
            return bracket if self.words[bracket.opener] == "(" and is_callee else None
        return None

    def _is_value(self, index: int) -> bool:
        """Whether a token names one of the function's values or blocks, and so is no type."""
        function, is_local = self.cursor.function, self.tokens[index].type == "LOCAL"
        return is_local and function is not None and self.name(index) in function.locals

    @property
    def is_in_header(self) -> bool:
        return self.words[:1] in (["define"], ["declare"])

    @property
    def callee(self) -> str | None:
        """The name before the open list of arguments."""
        return self.name(self.arguments.opener - 1) if self.arguments and self.opcode else None

    @property
    def is_before_callee(self) -> bool:
        """Whether the cursor is before a call's callee or a header's name."""
        return (
            (self.opcode in CALLS or self.is_in_header)
            and not self.brackets[1:]
            and "$END" not in self.expected
            and "TO" not in self.expected
            and not self._is_value(len(self.tokens) - 1)
            and not any(token.type == "GLOBAL_NAME" for token in self.tokens)
            and "label" not in self.words
        )
