"""Statements that do not parse, and statements in the wrong place."""

import re
from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, chunk_check, function_check, statement_check
from ll_lsp.checking.finding import Fix, Related, Rule, Severity
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.model.function import Function
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast, names, slots
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lookalikes import nearest
from ll_lsp.syntax.reader import read
from ll_lsp.syntax.statement import Span, Statement

SYNTAX = Rule(
    "syntax",
    Severity.ERROR,
    "Reports text that is not LLVM IR.",
    why="LLVM stops reading at the first such place. ll-lsp goes on at the next statement, and "
    "says nothing more about the name that the broken one defines.",
    bad="@limit = global i32 10, align",
    good="@limit = global i32 10, align 4",
    fix="Corrects a misspelt keyword or adds a missing `}`. Unsafe: it guesses.",
)

_ZERO_IN_NAME = [
    re.compile(r'"(?<=[%@$]")[^"\n]*?(?:\\00|\0)'),
    re.compile(r'\\00[^"\n\\]*+":'),
]
_VOCABULARY = opcodes.OPCODES | keywords.TOP_LEVEL | keywords.CONSTANTS | set(KEYWORD_TYPES)


@statement_check(SYNTAX, on=ast.Broken)
def broken(module: Module, statement: Statement[ast.Broken], node: ast.Broken) -> Findings:
    yield SYNTAX.at(node.culprit, node.message, fixes=lambda: _respellings(statement))


def _respellings(statement: Statement[ast.Broken]) -> Iterator[Fix]:
    node = statement.node
    word = node.culprit
    if not isinstance(word, ast.Word) or word.type != "WORD" or node.incomplete:
        return
    for keyword in nearest(word.text, _VOCABULARY.union(node.expected)):
        if _parses_with(statement, word, keyword):
            yield Fix(f"Change to `{keyword}`", [Edit(word, keyword)])


def _parses_with(statement: Statement[ast.Node], node: ast.Node, replacement: str) -> bool:
    whole, part = statement.span(), statement.span(node)
    text = whole.before.to(part.before).text + replacement + part.after.to(whole.after).text
    return not any(isinstance(s.node, ast.Broken) for s in read(Chunk(text), Dialect()))


@chunk_check(SYNTAX)
def outside_functions(module: Module, chunk: Chunk) -> Findings:
    for stray in module.section(chunk).strays:
        if isinstance(stray.node, ast.EndOfFunction):
            yield SYNTAX.at(stray.span(), "this `}` closes no function")
        elif not isinstance(stray.node, ast.Broken):
            what = "label" if isinstance(stray.node, ast.Label) else "instruction"
            yield SYNTAX.at(stray.span(), f"this {what} is outside any function")


@chunk_check(SYNTAX)
def zero_bytes(module: Module, chunk: Chunk) -> Findings:
    text = chunk.text
    if ("\\" not in text and "\0" not in text) or not any(z.search(text) for z in _ZERO_IN_NAME):
        return
    for slot in slots.SLOT.finditer(text):
        written = slot[0]
        is_label = written[0] == '"' and text.startswith(":", slot.end())
        quoted = written if is_label else written[1:] if written[0] in "%@$" else ""
        if quoted.startswith('"') and 0 in names.string_bytes(quoted):
            yield SYNTAX.at(Span(chunk, *slot.span()), "a name cannot hold a zero byte")


@chunk_check(SYNTAX)
def unclosed_comment(module: Module, chunk: Chunk) -> Findings:
    for slot in slots.SLOT.finditer(chunk.text) if slots.may_open_comment(chunk.text) else ():
        if slot[0].startswith("/*") and not slot[0][2:].endswith("*/"):
            opening = Span(chunk, slot.start(), slot.start() + 2)
            yield SYNTAX.at(opening, "this comment is never closed, so it hides all that follows")


@function_check(SYNTAX)
def braces(function: Function) -> Findings:
    if function.node is None or (function.end and function.blocks):
        return
    header = function.header
    name = header.span(function.node.name)
    if function.end is None and not function.damaged:
        last = function.statements[-1] if function.statements else header
        finished = bool(function.blocks) and function.blocks[-1].terminated
        end = last.chunk.line_end(last.span().end)
        close = Edit(Span(last, end, end), "\n}")
        yield SYNTAX.at(
            last.span() if function.statements else name,
            f"expected `}}` after this, to end the body of `{function.name}`",
            related=[Related(name, "the function starts here")],
            fixes=(lambda: [Fix("Add the missing `}`", [close])]) if finished else None,
        )
    elif function.end and not function.blocks:
        message = f"`{function.name}` has an empty body: it needs a block, or `declare`"
        filled = Fix("Add `unreachable`", [Edit(edits.above(function.end), "  unreachable\n")])
        related = [Related(function.end.span(), "the body ends here")]
        yield SYNTAX.at(name, message, related=related, fixes=lambda: [filled])
