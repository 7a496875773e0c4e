"""The white space that LLVM prints between the tokens of one statement."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ll_lsp.llvm.types import FunctionType
from ll_lsp.syntax import Form, ast

_CONTINUATION = "\n" + " " * 10
_HUGS_NEXT = frozenset("([<!")
_HUGS_PREVIOUS = frozenset(")]>,*")


class Gap(NamedTuple):
    start: int
    end: int
    wanted: str


def gaps(form: Form) -> list[Gap]:
    if isinstance(form.node, ast.Broken):
        return []
    tokens = list(_flattened(form.tokens))
    special = dict(_special(form, tokens))
    return [
        Gap(left.end, right.start, special.get(right.start, _usual(left, right)))
        for left, right in pairwise(tokens)
    ]


def _flattened(tokens: list[ast.Word]) -> Iterator[ast.Word]:
    for token in tokens:
        if token.type == "LIST":
            yield ast.Word("LPAR", "(", token.start, token.start + 1)
            yield from token.inner
            yield ast.Word("RPAR", ")", token.end - 1, token.end)
        else:
            yield token


def _usual(left: ast.Word, right: ast.Word) -> str:
    if left.text in _HUGS_NEXT or right.text in _HUGS_PREVIOUS:
        return ""
    if right.text == "(":
        is_spaced = left.type == "LABEL" or left.text in (",", "splat", "ptrauth")
        return " " if is_spaced else ""
    return "" if (left.text, right.text) == ("{", "}") else " "


def _special(form: Form, tokens: list[ast.Word]) -> Iterator[tuple[int, str]]:
    """The exceptions, each by where the token after it starts."""
    starting = {token.start: index for index, token in enumerate(tokens)}
    ending = {token.end: index for index, token in enumerate(tokens)}
    for node in form.nodes:
        if node.start in starting and node.end in ending:
            for index, wanted in _within(node, tokens, starting, ending):
                yield tokens[index].start, wanted


def _within(
    node: ast.Node, tokens: list[ast.Word], starting: dict[int, int], ending: dict[int, int]
) -> Iterator[tuple[int, str]]:
    """The exceptions in one node, each by the index of the token after it."""
    first, last = starting[node.start], ending[node.end]
    match node:
        case ast.TypeRef() if isinstance(node.type, FunctionType) and node.parts:
            yield ending[node.parts[0].end] + 1, " "
        case ast.ConstantExpression():
            yield _opening(tokens, last), " "
        case ast.MetadataTuple():
            yield first + 1 + (tokens[first].text == "!"), ""
            yield last, ""
        case ast.NamedMetadata():
            yield first + 4, ""
            yield last, ""
        case ast.Attribute(name="allocsize" | "vscale_range") if last == first + 5:
            yield last - 1, ""
        case ast.Attribute() | ast.StringAttribute() if last == first + 2:
            yield from ((first + 1, ""), (last, ""))
        case ast.PhiEntry():
            yield from ((first + 1, " "), (last, " "))
        case ast.Call():
            if node.bundles:
                yield starting[node.bundles[0].start], " "
                yield ending[node.bundles[-1].end] + 1, " "
            if node.destinations:
                yield ending[node.destinations[0].end] - 2, _CONTINUATION
        case ast.LandingPad():
            after_type = ending[node.type_ref.end] + 1
            if after_type <= last and tokens[after_type].text == "cleanup":
                yield after_type, _CONTINUATION
            yield from ((starting[clause.start], _CONTINUATION) for clause in node.clauses)
        case ast.Switch():
            ends = [ending[destination.end] + 1 for destination in node.destinations]
            *cases, closing = [ends[0] + 1, *ends[1:]]
            yield from ((index, "\n    ") for index in cases)
            yield closing, "\n  "


def _opening(tokens: list[ast.Word], closing: int) -> int:
    index, depth = closing, 1
    while depth:
        index -= 1
        depth += (tokens[index].text == ")") - (tokens[index].text == "(")
    return index
