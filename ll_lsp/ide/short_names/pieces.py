"""A demangled name cut at its top level, where whatever is in brackets is one piece."""

import re
from collections.abc import Sequence

from ll_lsp import lazy

Pieces = Sequence[str]

_OPERATOR = r"""\boperator(?:\(\)|\[\]|\ (?:new|delete)(?:\[\])?|""\ ?\w+|<=>|<<(?=[<(\[]|$)|->\*?
    |<<=|>>=?|[<>]=?|[-+*/%^&|~!=,]+)"""
_BRACKET = lazy.regex(rf"{_OPERATOR}|->|[<>()\[\]{{}}]", re.VERBOSE)
_PIECE = lazy.regex(rf"{_OPERATOR}|::|->|`[^`']*'|~?[\w$']+|.", re.VERBOSE | re.DOTALL)
_OPENERS = {">": "<", ")": "(", "]": "[", "}": "{"}
_OPENING = frozenset(_OPENERS.values())


def pieces_of(text: str) -> list[str]:
    """Words, `::`, bracketed groups and single signs. Joined, they are the text again."""
    pieces, start = [], 0
    while match := _PIECE.match(text, start):
        end = _end_of_group(text, start) if match[0] in _OPENING else match.end()
        pieces.append(text[start:end])
        start = end
    return pieces


def _end_of_group(text: str, start: int) -> int:
    """A `<` or `>` that compares, as in `(a > b)`, is passed over."""
    opened = []
    for match in _BRACKET.finditer(text, start):
        sign = match[0]
        if sign in _OPENING:
            opened.append(sign)
        elif (opener := _OPENERS.get(sign)) and (
            opened[-1] == opener or (sign != ">" and opener in opened)
        ):
            while opened.pop() != opener:
                pass
            if not opened:
                return match.end()
    return start + 1


def is_group(piece: str, openers: str = "<([{") -> bool:
    return len(piece) > 1 and piece[0] in openers


def split(pieces: Pieces, separator: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for piece in pieces:
        if piece == separator:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def items_in(text: str) -> tuple[str, ...]:
    """What commas separate, at the top level."""
    return tuple("".join(item).strip() for item in split(pieces_of(text), ",")) if text else ()
