"""Parses one statement's tokens with lark."""

import contextlib
from collections.abc import Iterator
from functools import cache
from importlib import resources
from typing import Any, NamedTuple

import platformdirs
from lark import Lark
from lark.exceptions import UnexpectedToken
from lark.lexer import Lexer as LarkLexer
from lark.parsers.lalr_interactive_parser import InteractiveParser

from ll_lsp import __version__
from ll_lsp.syntax import ast
from ll_lsp.syntax.build import Builder, Malformed
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import Lexer
from ll_lsp.syntax.statement import Form

END = ast.Word("$END", "", 0, 0)


class Parsed(NamedTuple):
    form: Form
    fixed: list[int]
    """The slots whose text is part of the form."""


class Failure(NamedTuple):
    stuck: int
    """The token that could not be taken; the number of tokens if more were needed."""
    malformed: Malformed | None = None


class _FedByHand(LarkLexer):
    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, *arguments: Any, **keywords: Any) -> Iterator[Any]:
        return iter(())


class Parser:
    def __init__(self) -> None:
        self._builder = Builder()
        folder = platformdirs.user_cache_path("ll-lsp")
        with contextlib.suppress(OSError):  # Without the cache, starting takes a second longer.
            folder.mkdir(parents=True, exist_ok=True)
        self._lark = Lark(
            resources.files(__package__).joinpath("grammar.lark").read_text("utf-8"),
            parser="lalr",
            lexer=_FedByHand,
            transformer=self._builder,
            keep_all_tokens=True,
            maybe_placeholders=False,
            cache=str(folder / f"grammar-{__version__}"),
        )
        self.literals = {terminal.name: terminal.pattern.value for terminal in self._lark.terminals}
        """The text of each terminal that the grammar spells out."""
        self.lexer = Lexer({text: name for name, text in self.literals.items()})

    def parse(
        self, tokens: list[ast.Word], slots: list[str], first: int, dialect: Dialect
    ) -> Parsed | Failure:
        """Parses all of `tokens`, whose slots count from `slots[first]`."""
        builder = self._builder
        builder.begin(slots, first, dialect)
        feed: Any = self._lark.parse_interactive("").parser_state.feed_token
        index = 0
        try:
            for index, token in enumerate(tokens):  # noqa: B007
                feed(token)
            index = len(tokens)
            node = feed(END, True)
        except UnexpectedToken:
            return Failure(index)
        except Malformed as malformed:
            return Failure(index, malformed)
        return Parsed(Form(node, builder.nodes, tokens), builder.fixed)

    def expected(self, tokens: list[ast.Word]) -> set[str]:
        """The terminals that can follow `tokens`, which must begin a statement."""
        parser = self._without_builder()
        token: Any
        for token in tokens:
            parser.feed_token(token)
        return set(parser.accepts())  # type: ignore[no-untyped-call]

    def _without_builder(self) -> InteractiveParser:
        parser = self._lark.parse_interactive("")
        parser.parser_state.parse_conf.callbacks = {}
        return parser


@cache
def shared_parser() -> Parser:
    return Parser()
