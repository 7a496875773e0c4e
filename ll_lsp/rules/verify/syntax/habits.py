"""Ways of writing that other languages have and IR does not."""

import re
from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.llvm import types
from ll_lsp.rules.verify.syntax.draft import EVIDENT, LIKELY, Draft, Slip, insertion, replacement
from ll_lsp.rules.verify.syntax.scope import Scope
from ll_lsp.syntax import c_escapes, names
from ll_lsp.syntax.patterns import NAME_CHARACTER

_OPERAND = rf"(%{NAME_CHARACTER}+|-?[0-9][\w.]*)"
_INFIX = lazy.regex(
    rf"(?:(\w+) +)?{_OPERAND} +([-+*/%&|^<>]|<<|>>|[=!<>]=) +{_OPERAND}\s*\Z", re.ASCII
)
_OPERATORS = {
    "+": ("add", "fadd"),
    "-": ("sub", "fsub"),
    "*": ("mul", "fmul"),
    "/": ("sdiv", "fdiv"),
    "%": ("srem", "frem"),
    "&": ("and", None),
    "|": ("or", None),
    "^": ("xor", None),
    "<<": ("shl", None),
    ">>": ("ashr", None),
    "==": ("icmp eq", "fcmp oeq"),
    "!=": ("icmp ne", "fcmp une"),
    "<": ("icmp slt", "fcmp olt"),
    ">": ("icmp sgt", "fcmp ogt"),
    "<=": ("icmp sle", "fcmp ole"),
    ">=": ("icmp sge", "fcmp oge"),
}
"""The instruction for each, on signed integers and on floats."""
_CHARACTER = lazy.regex(r"'(\\.[0-9a-fA-F]{0,2}|[ -&(-\[\]-~])'")
_SUFFIX = lazy.regex(r"[fF]|[uU]?[lL]{0,2}")
_SCALARS = ("LOCAL", "GLOBAL_NAME", "INTEGER", "FLOAT", "CONSTANT", "NULL")


def _comments(draft: Draft, scope: Scope) -> Iterator[Slip]:
    for index in (draft.stuck, draft.stuck + 1):
        start = draft[index].start
        if draft[index].kind == "OTHER" and not draft.text.startswith("#include", start):
            for sign in ("//", "#"):
                if draft.text.startswith(sign, start):
                    cause = f"a comment starts with `;`, not `{sign}`"
                    yield replacement(start, start + len(sign), ";", cause, EVIDENT)


def _labels(draft: Draft, scope: Scope) -> Iterator[Slip]:
    first = draft[0]
    if not scope.is_in_body or draft.stuck > 0 or draft.size > 2:
        return
    if first.kind == "LOCAL" and draft[1].text == ":":
        cause = "a label has no `%` where it is defined"
        yield replacement(first.start, draft[1].end, draft.text[first.start + 1 :], cause)
    elif draft.size == 1 and scope.used_as(names.label_name(first.text)) is types.LABEL:
        yield insertion(first.end, ":", "a label ends with `:`")


def _expressions(draft: Draft, scope: Scope) -> Iterator[Slip]:
    """What stands where an opcode should."""
    stuck, token = draft.stuck, draft[draft.stuck]
    is_named = stuck == 2 and draft[0].kind == "LOCAL_DEF"
    if not scope.is_in_body or not (is_named or stuck == 0):
        return
    if token.kind == "GLOBAL_NAME" and draft[stuck + 1].text == "(":
        yield insertion(token.start, "call ", "a call starts with `call` and its result's type")
    if not is_named:
        return
    start, end, last = token.start, draft[draft.size].end, draft[draft.size - 1]
    if infix := _INFIX.match(draft.text, start):
        written, left, operator, right = infix.groups()
        type_ = draft.type_from(stuck) if written else scope.type_of(left) or scope.type_of(right)
        is_float = isinstance(type_, types.FloatType) if type_ else draft[stuck].kind == "FLOAT"
        if opcode := _OPERATORS[operator][is_float]:
            text = " ".join(filter(None, [opcode, written, f"{left}, {right}"]))
            yield replacement(start, end, text, f"IR has no `{operator}`: write `{opcode}`")
    elif token.text in ("not", "neg") and last.kind in _SCALARS and draft.size > stuck + 1:
        written = draft.text[draft[stuck + 1].start : last.start]
        type_ = draft.type_from(stuck + 1) or scope.type_of(last.text)
        if token.text == "not":
            text = f"xor {written}{last.text}, {'true' if type_ is types.I1 else -1}"
        elif isinstance(type_, types.FloatType):
            text = f"fneg {written}{last.text}"
        else:
            text = f"sub {written}0, {last.text}"
        yield replacement(start, end, text, f"IR has no `{token.text}`: write `{text}`")
    elif last.kind in _SCALARS and draft.size <= stuck + 2:
        yield from _copy(draft, scope)


def _copy(draft: Draft, scope: Scope) -> Iterator[Slip]:
    """`%x = 5`, `%x = i32 5` or `%x = %y`."""
    first, value = draft[2], draft[draft.size - 1]
    if first is not value:
        type_ = draft.type_between(2, 3) if first.kind in ("TYPE", "PTR") else None
    elif value.kind in ("LOCAL", "GLOBAL_NAME"):
        type_ = scope.type_of(value.text)
    else:
        usual = {"INTEGER": types.I32, "FLOAT": types.DOUBLE}.get(value.kind)
        type_ = scope.used_as(draft[0].text) or usual
    if isinstance(type_, types.IntType):
        text = f"add {type_} {value.text}, 0"
    elif isinstance(type_, types.FloatType | types.PointerType):
        text = f"bitcast {type_} {value.text} to {type_}"
    else:
        return
    cause = f"IR has no assignment: use `{value.text}` itself, or compute it with an instruction"
    yield replacement(first.start, value.end, text, cause)


def _literals(draft: Draft, scope: Scope) -> Iterator[Slip]:
    stuck = draft.stuck
    token, before = draft[stuck], draft[stuck - 1]
    if character := _CHARACTER.match(draft.text, token.start):
        code = names.string_bytes(c_escapes.as_ir(f'"{character[1]}"'))
        if len(code) == 1:
            cause = f"IR has no character literals: `{character[0]}` is {code[0]}"
            yield replacement(*character.span(), str(code[0]), cause)
    is_attached = before.end == token.start and token.kind == "WORD"
    if is_attached and before.kind in ("INTEGER", "FLOAT") and _SUFFIX.fullmatch(token.text):
        cause = "a number takes no suffix: the type in front of it gives its size"
        yield Slip(*token.place, "", f"Remove `{token.text}`", cause)
    if before.kind in ("TYPE", "PTR") and token.text == "[" and draft[stuck + 2].text == "]":
        array = f"[{draft[stuck + 1].text} x {before.text}]"
        cause = f"an array's type is written `{array}`"
        yield replacement(before.start, draft[stuck + 2].end, array, cause)


def _strings(draft: Draft, scope: Scope) -> Iterator[Slip]:
    stuck = draft.stuck
    for quote in (token for token in (draft[stuck], draft[stuck + 1]) if token.text == '"'):
        line = draft.text[quote.start :].partition("\n")[0]
        end = quote.start + len(re.sub(r", *align \d+\s*$", "", line).rstrip())
        yield Slip(end, end, '"', 'Add the missing `"`')
    # The parser takes a plain string for an attribute.
    for index in (stuck, stuck - 1):
        token = draft[index]
        if token.kind != "STRING" or draft.is_header:
            continue
        cause = 'a string constant starts with `c`, as in `c"…"`'
        is_argument = draft.opcode == "call" and draft[index - 1].text in ("(", ",")
        pointer = f"{scope.module.pointer_to(types.I8, 0)} " * is_argument
        if is_argument or draft[0].kind == "GLOBAL_DEF":
            yield insertion(token.start, pointer + "c", cause)._replace(culprit=token.place)


def _definitions(draft: Draft, scope: Scope) -> Iterator[Slip]:
    """A keyword or an initial value that other languages do without."""
    first, token, last = draft[0], draft[draft.stuck], draft[draft.size - 1]
    if first.kind == "LOCAL_DEF" and draft.stuck == 2 and not scope.is_in_body:
        yield insertion(token.start, "type ", "a type's definition needs `type` after `=`")
    elif first.kind == "GLOBAL_DEF":
        if not any(t.text in ("global", "constant", "alias", "ifunc") for t in draft.tokens):
            cause = "a global variable needs `global` or `constant` before its type"
            yield from [insertion(token.start, "global ", cause)] if token.kind != "WORD" else []
        elif draft.stuck == draft.size and last.kind != "STRING":
            zero = " zeroinitializer"
            yield insertion(last.end, zero, cost=LIKELY + 2)
    elif first.text == "declare" and token.text == "{" and token is last:
        cause = "a function with a body starts with `define`, not `declare`"
        yield replacement(*first.place, "define", cause)
    elif first.text == "define" and draft.stuck == draft.size and not draft.open_at(draft.size):
        if scope.function and scope.function.statements:
            yield insertion(last.end, " {")
        elif any(t.text == ")" for t in draft.tokens):
            cause = "a function without a body starts with `declare`, not `define`"
            yield replacement(*first.place, "declare", cause)


def _one_way_branches(draft: Draft, scope: Scope) -> Iterator[Slip]:
    if draft.opcode == "br" and draft.stuck == draft.size and len(draft.items(0)) == 2:
        end = draft[draft.size].end
        cause = "a conditional `br` needs a second `label`, for when its condition is false"
        yield Slip(end, end, ", label %else", None, cause)


FINDERS = (_comments, _labels, _expressions, _literals, _strings, _definitions, _one_way_branches)
