"""A statement as a row of a graph: in coloured pieces, with short names, and not too long."""

from collections.abc import Iterator

from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import MAX_WIDTH, Fault, Row, Token
from ll_lsp.ide.semantic_tokens import tokens_of
from ll_lsp.ide.short_names import short_names_in
from ll_lsp.model import Module
from ll_lsp.syntax import Range, Span, Statement, ast, names

_MAX_DETAIL = 2000


def row_of(module: Module, statement: Statement, where: Range, faults: tuple[Fault, ...]) -> Row:
    span, ending = graph.essence(statement)
    pieces = list(_pieces(module, span))
    tokens = [token for _, token in pieces]
    if sum(len(text) for text, _ in tokens) > MAX_WIDTH:
        tokens = list(_without(pieces, _attributes(statement)))
    tokens = list(_clipped([*tokens, (ending, "")] if ending else tokens))
    text, written = "".join(text for text, _ in tokens), statement.span().text
    detail = graph.shown(written, _MAX_DETAIL) if ending or text != span.text else ""
    return Row(text, where, faults, detail, written * (len(written) > _MAX_DETAIL), tuple(tokens))


def _pieces(module: Module, span: Span) -> Iterator[tuple[int, Token]]:
    """Each with its offset in the chunk."""
    text, done = span.chunk.text, span.start
    for start, end, kind in tokens_of(module, span):
        if start > done:
            yield done, (graph.one_line(text[done:start]), "")
        word, done = text[start:end], end
        if word[0] == "@":
            name = names.canonical(word)
            word = word if (short := short_names_in(module)[name]) == name else short
        yield start, (graph.one_line(word), kind.value)
    if done < span.end:
        yield done, (graph.one_line(text[done : span.end]), "")


def _attributes(statement: Statement) -> list[Span]:
    """Those of a result and of arguments, which can push the names out of sight."""
    match node := statement.node:
        case ast.Call():
            lists = [node.result_attributes, *(each.attributes for each in node.arguments)]
        case ast.FunctionHeader():
            lists = [node.result_attributes, *(each.attributes for each in node.parameters)]
        case _:
            return []
    return [statement.span(each[0]).to(statement.span(each[-1])) for each in lists if each]


def _without(pieces: list[tuple[int, Token]], spans: list[Span]) -> Iterator[Token]:
    """Each span becomes an ellipsis."""
    for offset, (text, kind) in pieces:
        span = next((each for each in spans if each.start <= offset < each.end), None)
        if span is None:
            yield text, kind
        elif offset == span.start:
            yield "…", kind
        elif rest := text[span.end - offset :] if not kind else "":
            yield rest, ""


def _clipped(tokens: list[Token]) -> Iterator[Token]:
    if sum(len(text) for text, _ in tokens) <= MAX_WIDTH:
        yield from tokens
        return
    room = MAX_WIDTH - 1
    for text, kind in tokens:
        if room > 0:
            yield text[:room], kind
        room -= len(text)
    yield "…", ""
