"""Colours the keywords, directives, variables and regular expressions in a test's comments."""

from collections.abc import Iterable, Iterator

from ll_lsp.ide.semantic_tokens import Kind, Token
from ll_lsp.lit import is_lit_test, lit_test
from ll_lsp.lit.directives import directives_in
from ll_lsp.lit.patterns import Block
from ll_lsp.lit.runs import COMMENT_PREFIXES, DEFAULT_PREFIX
from ll_lsp.lit.script import lines_in
from ll_lsp.model import Document
from ll_lsp.syntax import Chunk


def coloured_prefixes(document: Document) -> tuple[str, ...]:
    """A directive that no run reads stays a plain comment, which shows that it checks nothing."""
    if document.log or not is_lit_test(document.buffer):
        return ()
    test = lit_test(document.buffer)
    return test.prefixes if test.is_understood else (*{*test.prefixes, DEFAULT_PREFIX},)


def with_test_lines(
    tokens: Iterable[Token], chunk: Chunk, prefixes: tuple[str, ...]
) -> Iterable[Token]:
    """The same tokens, with comments cut up around what lit and FileCheck read in them."""
    inner = sorted(_tokens(chunk, prefixes), reverse=True)
    return _merged(tokens, inner) if inner else tokens


def _merged(tokens: Iterable[Token], inner: list[Token]) -> Iterator[Token]:
    """`inner` is in reverse order."""
    for start, end, kind in tokens:
        while inner and inner[-1][0] < end:
            token = inner.pop()
            if kind is Kind.COMMENT and start <= token[0] < token[1] <= end:
                if start < token[0]:
                    yield start, token[0], kind
                yield token
                start = token[1]
        if start < end:
            yield start, end, kind


def _tokens(chunk: Chunk, prefixes: tuple[str, ...]) -> Iterator[Token]:
    for keyword, span in lines_in(chunk):
        yield span.start, span.start + len(keyword), Kind.KEYWORD
    for directive in directives_in(chunk, prefixes, COMMENT_PREFIXES):
        yield directive.start, directive.head.end, Kind.KEYWORD
        for start, block in directive.blocks:
            yield from _in_block(start, block)


def _in_block(origin: int, block: Block) -> Iterator[Token]:
    start = origin
    for variable in sorted(block.variables, key=lambda each: each.offset):
        yield start, origin + variable.offset, Kind.REGEX
        start = origin + variable.offset + len(variable.name)
        yield origin + variable.offset, start, Kind.VARIABLE
    yield start, origin + len(block.text), Kind.REGEX
