"""The `{{…}}` and `[[…]]` in a directive's pattern: their variables, and what is wrong with them.

Mirrors `Pattern::parsePattern` in `FileCheck.cpp`.
"""

import re
from functools import lru_cache, reduce
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lit.regexes import regex_fault

VARIABLE_NAME = lazy.regex(r"\$?[A-Za-z_]\w*+", re.ASCII)

_NOT_BRACKET = r"[^\[\]\\\n]++|\\."
_BALANCED = reduce(lambda inner, _: rf"(?>(?:{_NOT_BRACKET}|\[{inner}\])*)", range(8), "")
_BLOCK = lazy.regex(rf"\{{\{{(?:.*?\}}\}}|.*)|\[\[(?!\[)(?:({_BALANCED})\]\]|.*)")
_LEGACY_LINE = lazy.regex(r"@LINE(?:[-+][0-9]+)?")
_NUMERIC = lazy.regex(
    r"#(?:\s*%(?:#(?=[.0-9]*[xX]))?(?:\.[0-9]+)?[udxX]?\s*,)?"
    rf"(?:\s*(?P<name>{VARIABLE_NAME.pattern})\s*:)?(?:\s*==(?=\s*\S))?(?P<expression>.*)",
    re.ASCII,
)
_OPERAND = lazy.regex(
    rf"(?P<function>(?:add|sub|mul|div|min|max)(?=\s*\())|(?P<name>{VARIABLE_NAME.pattern})"
    r"|@LINE\b|0[xX][0-9a-fA-F]+|0[bo][0-9]+|[0-9]+",
    re.ASCII,
)
_REDUCIBLE = lazy.regex(r"[v1][-+](?:v|-?1)|f\([v1],[v1]\)|(?<!f)\([v1]\)|(?<![v1)])-1")
"""In an expression whose numbers are `1`, whose functions are `f` and whose values are `v`."""


class Variable(NamedTuple):
    name: str
    offset: int
    """From the start of its block."""
    defines: bool
    is_numeric: bool


class Block(NamedTuple):
    text: str
    """With its brackets or braces."""
    variables: tuple[Variable, ...] = ()
    """In the order in which they take effect."""
    fault: str | None = None
    is_closed: bool = True

    @property
    def is_regex(self) -> bool:
        return self.text[0] == "{"


def blocks_in(text: str, start: int, end: int) -> list[tuple[int, Block]]:
    """Those of a pattern between two offsets, each with its own."""
    return [(found.start(), _block(found[0])) for found in _BLOCK.finditer(text, start, end)]


@lru_cache(maxsize=4096)
def _block(text: str) -> Block:
    if text[0] == "{":
        if not text.endswith("}}"):
            return Block(text.rstrip(), fault="this `{{` has no `}}`", is_closed=False)
        return Block(text, fault=regex_fault(text[2:-2]))
    found = _BLOCK.match(text)
    if not found or found[1] is None:
        fault = "this `[[` has no `]]`, or the brackets in it do not pair up"
        return Block(text.rstrip(), fault=fault, is_closed=False)
    return _numeric(text) if text[2] == "#" else _string(text)


def _string(text: str) -> Block:
    name, colon, regex = text[2:-2].partition(":")
    if VARIABLE_NAME.fullmatch(name):
        variable = Variable(name, 2, bool(colon), is_numeric=False)
        return Block(text, (variable,), regex_fault(regex) if regex else None)
    if not colon and _LEGACY_LINE.fullmatch(name):
        return Block(text)
    return Block(text, fault="`[[` starts a variable, whose name has only letters, digits and `_`")


def _numeric(text: str) -> Block:
    found = _NUMERIC.match(text, 2, len(text) - 2)
    assert found
    variables = [
        Variable(operand[0], operand.start(), defines=False, is_numeric=True)
        for operand in _OPERAND.finditer(text, *found.span("expression"))
        if operand["name"]
    ]
    if not _is_expression(found["expression"]):
        return Block(text, fault="this is not of the form `[[#%FORMAT,NAME:EXPRESSION]]`")
    if found["name"]:
        variables.append(Variable(found["name"], found.start("name"), True, is_numeric=True))
    return Block(text, tuple(variables))


def _is_expression(text: str) -> bool:
    """Whether it is empty, or reduces to one operand."""
    shape = _OPERAND.sub(
        lambda m: "f" if m["function"] else "1" if m[0][0].isdigit() else "v", text
    )
    shape, count = "".join(shape.split()), 1
    while count:
        shape, count = _REDUCIBLE.subn("v", shape)
    return shape in ("", "v", "1")
