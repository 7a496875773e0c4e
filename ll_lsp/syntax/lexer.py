"""Turns a shape into the grammar's tokens."""

import re
from collections.abc import Iterator
from itertools import islice
from math import log10

from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.attributes import TYPE_ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.syntax import slots
from ll_lsp.syntax.ast import Word
from ll_lsp.syntax.patterns import NAME_CHARACTER, NAME_DIGITS

MAX_NESTING = 200
"""Of brackets and pointer stars together. Deeper types would exhaust Python's stack."""
MAX_DIGITS = 4000
"""Of a number, unless it follows an integer type that has room for more."""
_LONG_STRING = 1000
"""After an unclosed quote, a line with this much left is all string. A shorter one may go on."""

INVALID = "INVALID"
"""The type of a token that no rule takes. Its text says what is wrong with it."""
_TOO_DEEP = f"more than {MAX_NESTING} levels of nesting"
TOO_LONG = f"a number of more than {MAX_DIGITS} digits"

_TOKEN = re.compile(
    rf"""[ \t\n\0]*+(?:
        (?P<LABEL>(?:{NAME_CHARACTER}++|{slots.STRING}):)
      | (?P<FLOAT>[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?
            | [-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+
            | (?:0x[KLMHR]?|f0x)[0-9a-fA-F]+
            | [-+](?:inf|qnan|s?nan\(0x[0-9a-fA-F]+\)))
      | (?P<INTEGER>-?[0-9]+|[us]0x[0-9a-fA-F]+)
      | (?P<CSTRING>c[ \t]*{slots.STRING})
      | (?P<TYPE>i[0-9]+|b[0-9]+\b)
      | (?P<WORD>cc(?=[0-9])|[a-zA-Z_]\w*)
      | (?P<LONG_NAME>[{slots.NAME_MARKS}][0-9]{{{MAX_DIGITS - NAME_DIGITS + 1},}}+)
      | (?P<MARK>[{slots.MARKS}])
      | (?P<KIND>![-a-zA-Z$._\\][-\w$.\\]*)
      | (?P<RECORD>\#dbg_\w*)
      | (?P<PLACEHOLDER><(?:badref|null(?:\ operand!)?|0x[0-9a-fA-F]+|temporary!
            |placeholder\ or\ erroneous\ Constant|unknown|UNKNOWN|deleted)>)
      | (?P<PUNCTUATION>\.\.\.|[=,*\[\]{{}}<>()!|])
      | (?P<UNCLOSED>"[^\n]{{{_LONG_STRING},}}+)
      | (?P<OTHER>[^ \t\n\0])
    )""",
    re.VERBOSE | re.ASCII,
)

_MARK_TYPES = {
    slots.LOCAL: "LOCAL",
    slots.GLOBAL: "GLOBAL_NAME",
    slots.METADATA: "METADATA_NAME",
    slots.GROUP: "GROUP",
    slots.COMDAT: "COMDAT_NAME",
    slots.SUMMARY: "SUMMARY",
    slots.STRING: "STRING",
    slots.NUMBER: "FIELD_NUMBER",
    slots.STRAY: "OTHER",
}
_DEFINITIONS = {
    "LOCAL": "LOCAL_DEF",
    "GLOBAL_NAME": "GLOBAL_DEF",
    "METADATA_NAME": "METADATA_DEF",
    "COMDAT_NAME": "COMDAT_DEF",
    "SUMMARY": "SUMMARY_DEF",
    "KIND": "NAMED_METADATA_DEF",
}
_WORD_CLASSES = {
    "PREDICATE": keywords.INTEGER_PREDICATES | keywords.FLOAT_PREDICATES,
    "CONSTANT": keywords.CONSTANTS,
    "TYPE": KEYWORD_TYPES,
    "TYPE_ATTRIBUTE": TYPE_ATTRIBUTES,
    "CONVENTION": CONVENTIONS,
    "MODIFIER": keywords.MODIFIERS,
    "BINARY": opcodes.BINARY,
    "CAST": opcodes.CASTS,
    "FLAG": keywords.FLAGS,
    "ORDERING": keywords.ORDERINGS,
    "TAIL": keywords.TAIL_MARKERS,
}
OPENERS = frozenset("([{<")
CLOSERS = frozenset(")]}>")


def lexemes(text: str) -> Iterator[tuple[str, int, int]]:
    """The type, start and end of each token and comment of a text, but for its punctuation."""
    shape, written = slots.shape_of(text)
    growth, shift = iter([len(slot) - (3 if slot[0] == ":" else 1) for slot in written]), 0
    for match in _TOKEN.finditer(shape):
        kind = match.lastgroup or ""
        if kind != "PUNCTUATION":
            start, end = match.span(kind)
            origin = start + shift
            if kind == "MARK":
                kind = _MARK_TYPES.get(shape[start], "COMMENT")
                shift += next(growth)
            elif kind in ("LABEL", "CSTRING", "LONG_NAME", "UNCLOSED"):
                shift += sum(islice(growth, slots.count(shape, start, end)))
            yield kind, origin, end + shift


class Lexer:
    def __init__(self, literals: dict[str, str]) -> None:
        """`literals` gives the terminal of each keyword and sign that the grammar spells out."""
        classes = {word: name for name, words in _WORD_CLASSES.items() for word in words}
        self._terminals = classes | literals

    def tokens(self, shape: str, start: int, end: int, origin: int, slot: int) -> list[Word]:
        """The tokens between two offsets, placed from `origin`; the first mark is `slot`."""
        tokens = list(self._scan(shape, start, end, origin, slot))
        _classify_by_context(tokens)
        return list(_with_lists(tokens))

    def _scan(self, shape: str, start: int, end: int, origin: int, slot: int) -> Iterator[Word]:
        terminals = self._terminals
        depth = stars = 0
        last_type = ""
        for match in _TOKEN.finditer(shape, start, end):
            kind = match.lastgroup or ""
            text = match[kind]
            stop = match.end() - origin
            token = Word(kind, text, stop - len(text), stop)
            if kind == "WORD":
                token.type = terminals.get(text, kind)
            elif kind == "PUNCTUATION":
                token.type = terminals[text]
                depth += (text in OPENERS) - (text in CLOSERS)
                stars = 0 if text == "," or text == "=" else stars + (text == "*")
                if depth + stars > MAX_NESTING and (text in OPENERS or text == "*"):
                    # The bracket follows, so that the statement's end can be found.
                    yield Word(INVALID, _TOO_DEEP, token.start, stop)
            elif kind == "LONG_NAME":
                token.type, token.text = INVALID, TOO_LONG
                slot += 1
            elif kind == "UNCLOSED":
                token = Word("OTHER", '"', token.start, token.start + 1)
                slot += slots.count(text, 0, len(text))
            elif kind == "MARK" or slots.STRING in text:
                token.slot = slot
                slot += 1
                if text == slots.COMMENT:
                    continue
                token.type = _MARK_TYPES.get(text, kind)
            elif len(text) > MAX_DIGITS and (kind in ("INTEGER", "TYPE") or text[:-1].isdigit()):
                if kind != "INTEGER" or not _has_room(last_type, text):
                    token.type, token.text = INVALID, TOO_LONG
            elif kind == "TYPE":
                last_type = text
            if token.type == "LABEL":
                token.text = text[:-1]
            yield token


def _has_room(type_: str, number: str) -> bool:
    """Whether `i20000`, say, has values with as many digits as the number."""
    bits = int(type_[1:8] or 0)
    is_hexadecimal = number[0] in "us"
    return len(number) <= (bits // 4 if is_hexadecimal else bits * log10(2)) + len("u0x0")


def _classify_by_context(tokens: list[Word]) -> None:
    """Gives the parser the second token of lookahead that IR needs."""
    following = Word("", "", 0, 0)
    for token in reversed(tokens):
        if following.text == "=":
            token.type = _DEFINITIONS.get(token.type, token.type)
        elif token.type == "KIND" and following.text == "(":
            token.type = "NODE_KIND"
        elif following.type == "KIND" and token.text == ",":
            token.type = "ATTACH"
        following = token


def _with_lists(tokens: list[Word]) -> Iterator[Word]:
    """Makes one token of an attribute's arguments and of a summary entry's contents."""
    index = 0
    while index < len(tokens):
        token = tokens[index]
        yield token
        index += 1
        if token.type not in ("WORD", "LABEL") or index == len(tokens):
            continue
        if tokens[index].text == "(" and (close := _closing(tokens, index)):
            whole = Word("LIST", "(", tokens[index].start, tokens[close].end)
            whole.inner = tuple(tokens[index + 1 : close])
            yield whole
            index = close + 1


def _closing(tokens: list[Word], opening: int) -> int | None:
    depth = 0
    for index in range(opening, len(tokens)):
        text = tokens[index].text
        depth += (text == "(") - (text == ")")
        if depth == 0:
            return index
        if text in ("=", "{", "}") or tokens[index].type in ("LOCAL", "GLOBAL_NAME", INVALID):
            break
    return None
