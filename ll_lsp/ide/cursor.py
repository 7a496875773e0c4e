"""What is at a position: the module, function, statement, nodes, token and name."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.model import Document, Function, Instruction, Local, Module, as_call, functions_in
from ll_lsp.model.mentions import Mention, Symbol, local_of, mentions_in
from ll_lsp.syntax import Chunk, Position, Span, Statement, ast, comments

N = TypeVar("N", bound=ast.Node)
S = TypeVar("S", bound=Statement)

_PART_OF_WORD = lazy.regex(r'[-+\w$.%@!#^"]')


def cursor_at(document: Document, position: Position) -> Cursor | None:
    """What is at a position; None in a part of a `split-file` test that is not IR."""
    chunk, offset = document.buffer.locate(position)
    module = document.module_of(chunk)
    if module is None:
        return None
    preceding = _last_started(module.section(chunk).entities, offset)
    function = next((f for f in functions_in(module, chunk) if f.header is preceding), None)
    if function and function.end and offset >= function.end.span().start:
        preceding = function.end
        function = function if offset <= function.end.span().end else None
    elif function:
        labels = [block.label for block in function.blocks if block.label]
        started = (preceding, *(_last_started(s, offset) for s in (labels, function.statements)))
        preceding = max(filter(None, started), key=_start)
    return Cursor(document, module, chunk, offset, function, preceding)


def _start(statement: Statement) -> int:
    return statement.offset(statement.node.start)


def _last_started(statements: Sequence[S], offset: int) -> S | None:
    index = bisect_right(statements, offset, key=_start)
    return statements[index - 1] if index else None


@dataclass(frozen=True)
class Cursor:
    """A position just after a word counts as on it. Good until the document's next edit."""

    document: Document
    module: Module
    chunk: Chunk
    offset: int
    function: Function | None
    """The definition whose header or body it is in."""
    preceding: Statement | None
    """The chunk's last statement that starts at or before it, even if that has ended."""

    @cached_property
    def statement(self) -> Statement | None:
        """The statement that it is in, sound or broken."""
        found = self.preceding
        return found if found and self.offset <= found.span().end else None

    @property
    def instruction(self) -> Instruction | None:
        return self.statement if isinstance(self.statement, Instruction) else None

    @cached_property
    def _character(self) -> int:
        """The offset of the character that is meant."""
        text, offset = self.chunk.text, self.offset
        if offset and not _PART_OF_WORD.match(text, offset):
            at_end = self.statement is not None and offset == self.statement.span().end
            return offset - bool(at_end or _PART_OF_WORD.match(text, offset - 1))
        return offset

    @cached_property
    def _form_offset(self) -> int:
        statement = self.statement
        if statement is None:
            return -1
        offsets = range(statement.node.end + 1)
        return bisect_right(offsets, self._character, key=statement.offset) - 1

    def is_on(self, first: ast.Node | None, last: ast.Node | None = None) -> bool:
        """Whether it is on a node of its statement, or in the stretch from one to another."""
        return first is not None and first.start <= self._form_offset < (last or first).end

    @cached_property
    def nodes(self) -> list[ast.Node]:
        """The nodes that it is on, innermost first. A broken statement has only its name."""
        nodes = self.statement.form.nodes if self.statement else []
        at = self._form_offset
        around = [node for node in nodes if node.start <= at < node.end]
        return sorted(around, key=lambda node: node.end - node.start)

    def enclosing(self, kind: type[N]) -> N | None:
        return next((node for node in self.nodes if isinstance(node, kind)), None)

    @cached_property
    def token(self) -> ast.Word | None:
        tokens = self.statement.form.tokens if self.statement else []
        return next(filter(self.is_on, tokens), None)

    @property
    def call(self) -> Instruction[ast.Call] | None:
        return as_call(self.instruction)

    @property
    def argument_index(self) -> int | None:
        """Which of its call's arguments it is on."""
        arguments = self.call.node.arguments if self.call else ()
        return next((index for index, item in enumerate(arguments) if self.is_on(item)), None)

    @cached_property
    def mention(self) -> Mention | None:
        """The name that it is on."""
        if self.statement is None:
            return None
        mentions = mentions_in(self.module, self.statement, self.function)
        return next((mention for mention in mentions if self.is_on(mention.node)), None)

    @cached_property
    def named(self) -> tuple[Symbol, Span] | None:
        """Like `mention`, but a block in a `; preds =` comment counts too."""
        if self.mention:
            return self.mention.symbol, self.mention.span
        if self.statement or not self.function:
            return None
        chunk, at = self.chunk, self._character
        for comment in comments.comments_in(Span(chunk, chunk.line_start(at), chunk.line_end(at))):
            for name, span in comments.blocks_named_in(comment):
                if chunk.text[span.start - 1] == "%" and span.start - 1 <= at < span.end:
                    return Symbol(name, self.function.header), Span(chunk, span.start - 1, span.end)
        return None

    @property
    def symbol(self) -> Symbol | None:
        return self.named[0] if self.named else None

    @property
    def local(self) -> Local | None:
        """The argument, block or instruction that it names."""
        return local_of(self.module, self.symbol) if self.symbol else None

    def entity(self, kind: type[N]) -> Statement[N] | None:
        """The definition of the global that it names, if that is of this kind."""
        symbol = self.symbol
        return self.module.find(symbol.name, kind) if symbol and not symbol.scope else None
