"""The *code* of a text: what is compared, with each character in its own line and column.

Comments are gone, and the sigils in strings are masked, so that simple patterns find each
*reference*: a name that stands for a position. Two sigils of our own tell apart what `%` may mean.
"""

import re
from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.pausing import one_by_one
from ll_lsp.syntax import names, patterns
from ll_lsp.syntax.patterns import LOOSE_NAME, NAME_CHARACTER
from ll_lsp.syntax.slots import BYTE_ORDER_MARK

TYPE = "\x10"
"""Replaces the `%` of a type that could be taken for a local."""
ADDRESS = "\x11"
"""Replaces the `@` in a `blockaddress`, whose function and block are one reference."""
HOLE = "\0"
"""Stands for a reference in a line's *shape*, which is the rest of its code."""
ATTRIBUTES_COMMENT = "; Function Attrs: "

_NUMBER = rf"[0-9]++(?!{NAME_CHARACTER})"
_BLOCK = rf"{ADDRESS}{LOOSE_NAME}[ \t]*,[ \t]*%{LOOSE_NAME}"
_OF_MODULE = rf"!{_NUMBER}|#{_NUMBER}|@{_NUMBER}|\^{_NUMBER}|{TYPE}{_NUMBER}|{_BLOCK}"
MODULE_REFERENCE = lazy.regex(f"({_OF_MODULE})", re.ASCII)
REFERENCE = lazy.regex(f"(%{_NUMBER}|{_OF_MODULE})", re.ASCII)
REFERENCE_OR_LOCAL = lazy.regex(f"(%{LOOSE_NAME}|{_OF_MODULE})", re.ASCII)
"""For a comparison in which the names of locals are no more than their numbers."""
TOKEN = lazy.regex(rf"{_BLOCK}|[%@!#^{TYPE}]?{LOOSE_NAME}|\S", re.ASCII)

_MASKED = "%@!#^ \t"
_MASKS = "\x12\x13\x14\x15\x16\x17\x18"
_MASK = str.maketrans(_MASKED, _MASKS)
_UNMASK = str.maketrans(_MASKS + TYPE + ADDRESS, _MASKED + "%@")
_OUR_CHARACTERS = HOLE + TYPE + ADDRESS + _MASKS
_PLAIN_THEN_SPECIAL = lazy.regex(
    # Before 3.11.5, Python misplaces the end of a group with `*+` whose last attempt failed.
    rf'((?>(?:[^";/]++|"[^"\n%@!#^]*+"|/(?!\*))*))'
    rf'(?:({patterns.STRING_LITERAL})|({patterns.COMMENT})|(".*)|\Z)',
    re.ASCII,
)
_EMPTY_LINE = lazy.regex(r"(?<=\n)(?=\n)")
_BLOCK_ADDRESS = lazy.regex(
    rf"(blockaddress[ \t]*\([ \t]*)@(?={LOOSE_NAME}[ \t]*,[ \t]*%)", re.ASCII
)
_HEADER_WITH_GROUP = lazy.regex(r"\n(?:define|declare) .* #[0-9]")


def code_of(text: str, keeps_attributes: bool) -> str:
    """With `keeps_attributes`, the comment that lists a function's attributes counts as code."""
    if text.startswith(BYTE_ORDER_MARK):
        text = " " + text[1:]
    for character in _OUR_CHARACTERS:
        text = text.replace(character, chr(0xE000 + ord(character)))
    parts: list[str] = []
    for found in one_by_one(_PLAIN_THEN_SPECIAL.finditer(text)):
        plain, string, comment, unclosed = found.groups("")
        if string:
            # An empty line is part of a string, so it gets a masked space.
            parts += plain, _EMPTY_LINE.sub(" ", string).translate(_MASK)
        elif unclosed:
            parts += plain, unclosed
        elif comment.startswith("/"):
            is_closed = comment.endswith("*/", len("/*"))
            parts += plain, re.sub(".", " ", comment) if is_closed else comment
        elif (
            keeps_attributes
            and comment.startswith(ATTRIBUTES_COMMENT)
            and _HEADER_WITH_GROUP.match(text, found.end())
        ):
            parts += plain, comment
        else:
            parts.append(plain.rstrip(" \t"))
    code = "".join(parts)
    return _BLOCK_ADDRESS.sub(rf"\1{ADDRESS}", code) if "blockaddress" in code else code


def addressed(reference: str) -> tuple[str, str]:
    """The function and the block of a `blockaddress`."""
    function, _, block = reference[1:].rpartition("%")
    return "@" + function.rstrip(", \t"), f"%{block}"


def address(function: str, block: str) -> str:
    return f"{ADDRESS}{function[1:]}, {block}"


def as_written(code: str) -> str:
    return code.translate(_UNMASK)


@lru_cache(maxsize=1 << 15)
def spaced_evenly(shape: str) -> str:
    """The same for two shapes that differ only in spaces, or in quotes around a name."""
    tokens = TOKEN.findall(shape)
    if '"' in shape:
        tokens = [names.canonical(t) if t[:2] in ('%"', '@"') else t for t in tokens]
    return " ".join(tokens)
