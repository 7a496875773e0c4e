"""Statements that do not parse, and statements in the wrong place.

Mirrors `LLParser::parseTopLevelEntities` and `parseFunctionBody`.
"""

from ll_lsp import lazy
from ll_lsp.checking import (
    Findings,
    Fix,
    Related,
    Rule,
    Severity,
    chunk_check,
    function_check,
    statement_check,
)
from ll_lsp.checking.string_literal import with_escaped_quote
from ll_lsp.edit import Edit, edits
from ll_lsp.model import Function, Module
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.rules.verify.syntax.search import Repair, repairs
from ll_lsp.syntax import Chunk, Span, Statement, ast, names, slots

SYNTAX = Rule(
    "syntax",
    Severity.ERROR,
    "Reports text that is not LLVM IR.",
    why="LLVM stops reading at the first such place. ll-lsp goes on at the next statement, and "
    "says nothing more about the name that the broken one defines.",
    bad="@limit = global i32 10, align",
    good="@limit = global i32 10, align 4",
    fix="Makes the smallest change that lets the statement parse: it inserts a type that follows "
    "from the operands, corrects a keyword, adds a sigil, a comma or a bracket, or rewrites what "
    "is written as in C. Unsafe: it guesses.",
)

_ZERO_IN_NAME = [
    lazy.regex(r'"(?<=[%@$]")[^"\n]*?(?:\\00|\0)'),
    lazy.regex(r'\\00[^"\n\\]*+":'),
]
_MAX_FIXES = 3
_MAX_TITLE = 60


@statement_check(SYNTAX, on=ast.Broken, when=lambda node: type(node) is ast.Broken)
def broken(module: Module, statement: Statement[ast.Broken], node: ast.Broken) -> Findings:
    if string := with_escaped_quote(module, statement):
        yield SYNTAX.at(string.quoted, string.advice, fixes=lambda: [string.escapes_fix()])
        return
    whole = statement.span()
    found = repairs(whole.text, Scope(module, statement))
    place, message = statement.span(node.culprit), node.message
    if found and (slip := found[0].slips[0]).cause:
        message = slip.cause
        if slip.culprit:
            place = Span(statement, *(whole.start + offset for offset in slip.culprit))
    fixes = [_fix(whole, repair) for repair in found if all(slip.title for slip in repair.slips)]
    yield SYNTAX.at(place, message, fixes=lambda: fixes[:_MAX_FIXES])


def _fix(whole: Span, repair: Repair) -> Fix:
    old, new = whole.text, repair.draft.text
    start = _common_length(old, new)
    kept = _common_length(old[start:][::-1], new[start:][::-1])
    changed = Span(whole.anchor, whole.start + start, whole.end - kept)
    title = repair.slips[0].title or ""
    if repair.slips[1:]:
        is_short = len(new) <= _MAX_TITLE and "\n" not in new
        title = f"Change to `{new}`" if is_short else f"{title}, and mend the rest of the statement"
    return Fix(title, [Edit(changed, new[start : len(new) - kept])])


def _common_length(one: str, other: str) -> int:
    """The length of the start that two texts share."""
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))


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
    for start in slots.unclosed_comments(chunk.text):
        yield SYNTAX.at(Span(chunk, start, start + len("/*")), "this comment is never closed")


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
