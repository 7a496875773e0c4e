"""Turns a shape into the grammar's tokens."""

import re
from collections.abc import Iterator
from itertools import islice
from math import log10

from ll_lsp import lazy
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

_KINDS = {
    "SIGN": r"[=,*\[\]{}>()|]",
    "LABEL": f"(?:{NAME_CHARACTER}++|{slots.STRING}):",
    "LONG_NAME": f"[{slots.NAME_MARKS}][0-9]{{{MAX_DIGITS - NAME_DIGITS + 1},}}+",
    "MARK": f"[{slots.MARKS}]",
    "FLOAT": r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?0x[0-9a-fA-F]+\.[0-9a-fA-F]*[pP][-+]?[0-9]+"
    r"|(?:0x[KLMHR]?|f0x)[0-9a-fA-F]+"
    r"|[-+](?:inf|qnan|s?nan\(0x[0-9a-fA-F]+\))",
    "INTEGER": "-?[0-9]+|[us]0x[0-9a-fA-F]+",
    "CSTRING": rf"c[ \t]*{slots.STRING}",
    "TYPE": r"i[0-9]+|b[0-9]+\b",
    "WORD": r"cc(?=[0-9])|[a-zA-Z_]\w*",
    "KIND": r"![-a-zA-Z$._\\][-\w$.\\]*",
    "RECORD": r"#dbg_\w*",
    "PLACEHOLDER": r"<(?:badref|null(?: operand!)?|0x[0-9a-fA-F]+|temporary!"
    r"|placeholder or erroneous Constant|unknown|UNKNOWN|deleted)>",
    "LATE_SIGN": r"\.\.\.|[<!]",
    "UNCLOSED": rf'"[^\n]{{{_LONG_STRING},}}+',
    "OTHER": r"[^ \t\n\0]",
}
"""Tried in this order. A late sign may also begin a token of one of the kinds before it."""
_SIGNS = ("SIGN", "LATE_SIGN")
_SPACE = r"[ \t\n\0]*+"
_TOKEN = lazy.regex(
    f"{_SPACE}(?:{'|'.join(f'(?P<{kind}>{pattern})' for kind, pattern in _KINDS.items())})",
    re.ASCII,
)
_SPACE_AND_TEXT = lazy.regex(f"({_SPACE})({'|'.join(_KINDS.values())})", re.ASCII)
_MAX_SPELLINGS = 10_000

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
_NESTING = OPENERS | CLOSERS | frozenset(",=*")
_OPENINGS = {"KIND": "NODE_KIND"}
_BEFORE_LISTS = ("WORD", "LABEL")
_WITH_ONE_SLOT = {*_MARK_TYPES.values(), "MARK"} - {"OTHER"}
_NOT_PLAIN = ("MARK", "KIND", "LABEL", "CSTRING", "LONG_NAME", "UNCLOSED")


def lexemes(text: str) -> Iterator[tuple[str, int, int]]:
    """The type, start and end of each token and comment of a text, but for its punctuation."""
    shape, written = slots.shape_of(text)
    growth, shift = iter([len(slot) - (3 if slot[0] == ":" else 1) for slot in written]), 0
    for match in _TOKEN.finditer(shape):
        kind = match.lastgroup or ""
        if kind not in _SIGNS:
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
        self._known: dict[str, tuple[str, bool]] = {}
        """For each spelling met, its terminal, and whether there is no more to do for it."""

    def tokens(self, shape: str, start: int, end: int, origin: int, slot: int) -> list[Word]:
        """The tokens between two offsets, placed from `origin`; the first mark is `slot`."""
        tokens: list[Word] = []
        known, stop, has_list = self._known.get, start - origin, False
        last = before = Word("", "", 0, 0)
        for space, text in _SPACE_AND_TEXT.findall(shape, start, end):
            terminal, is_plain = known(text) or self._classify(text)
            at = stop + len(space)
            stop = at + len(text)
            token = Word(terminal, text, at, stop)
            if is_plain:
                pass
            elif terminal in _WITH_ONE_SLOT:
                token.slot = slot
                slot += 1
                if text == slots.COMMENT:
                    continue
            elif text == "=" or text == "(":
                # This gives the parser the second token of lookahead that IR needs.
                if last.type == "KIND" and before.type == "ATTACH":
                    before.type = self._terminals[","]
                last.type = (_DEFINITIONS if text == "=" else _OPENINGS).get(last.type, last.type)
                has_list = has_list or (text == "(" and last.type in _BEFORE_LISTS)
            elif terminal == "KIND":
                last.type = "ATTACH" if last.text == "," else last.type
            else:
                slot += _finish_rare(token, slot)
            before, last = last, token
            tokens.append(token)
        if end - start > MAX_NESTING:
            tokens = _within_limits(tokens)
        return list(_with_lists(tokens)) if has_list else tokens

    def _classify(self, text: str) -> tuple[str, bool]:
        match = _TOKEN.match(text)
        assert match and match.lastgroup
        terminal = kind = match.lastgroup
        if kind == "WORD" or kind in _SIGNS:
            terminal = self._terminals.get(text, kind)
        elif kind == "MARK":
            terminal = _MARK_TYPES.get(text, kind)
        is_plain = text not in ("=", "(") and kind not in _NOT_PLAIN
        if len(self._known) > _MAX_SPELLINGS:
            self._known.clear()
        if len(text) < _LONG_STRING:
            self._known[text] = terminal, is_plain
        return terminal, is_plain


def _finish_rare(token: Word, slot: int) -> int:
    """For a token that may hold any number of marks. Gives that number."""
    marks = slots.count(token.text, 0, len(token.text))
    if token.type == "LONG_NAME":
        token.type, token.text = INVALID, TOO_LONG
    elif token.type == "UNCLOSED":
        token.type, token.text, token.end = "OTHER", '"', token.start + 1
    elif marks:
        token.slot = slot
    if token.type == "LABEL":
        token.text = token.text[:-1]
    return marks


def _within_limits(tokens: list[Word]) -> list[Word]:
    """Makes an `INVALID` token of a number that is too long, or puts one where nesting is."""
    kept = []
    depth = stars = 0
    last_type = ""
    for token in tokens:
        text = token.text
        if text in _NESTING:
            depth += (text in OPENERS) - (text in CLOSERS)
            stars = 0 if text == "," or text == "=" else stars + (text == "*")
            if depth + stars > MAX_NESTING and (text in OPENERS or text == "*"):
                # The bracket follows, so that the statement's end can be found.
                kept.append(Word(INVALID, _TOO_DEEP, token.start, token.end))
        elif token.end - token.start > MAX_DIGITS:
            is_number = token.type in ("INTEGER", "TYPE") or text.isdigit()
            if is_number and (token.type != "INTEGER" or not _has_room(last_type, text)):
                token.type, token.text = INVALID, TOO_LONG
        elif token.type == "TYPE" and text not in KEYWORD_TYPES:
            last_type = text
        kept.append(token)
    return kept


def _has_room(type_: str, number: str) -> bool:
    """Whether `i20000`, say, has values with as many digits as the number."""
    bits = int(type_[1:8] or 0)
    is_hexadecimal = number[0] in "us"
    return len(number) <= (bits // 4 if is_hexadecimal else bits * log10(2)) + len("u0x0")


def _with_lists(tokens: list[Word]) -> Iterator[Word]:
    """Makes one token of an attribute's arguments and of a summary entry's contents."""
    index = 0
    while index < len(tokens):
        token = tokens[index]
        yield token
        index += 1
        if token.type not in _BEFORE_LISTS or index == len(tokens):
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
