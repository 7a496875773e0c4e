"""Classifies every word of a text, so that an editor with no grammar can colour it.

It reads the text and not its parse, so a broken statement is coloured as well as a sound one.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import lru_cache

from ll_lsp import lazy
from ll_lsp.llvm import keywords
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.model import Module
from ll_lsp.syntax import Chunk, Span, ast, names, per_chunk
from ll_lsp.syntax.lexer import lexemes
from ll_lsp.syntax.patterns import (
    LOOSE_NAME,
)


class Kind(StrEnum):
    """Only LSP's standard names, for which every theme has a colour."""

    COMMENT = "comment"
    STRING = "string"
    NUMBER = "number"
    KEYWORD = "keyword"
    ATTRIBUTE = "modifier"
    TYPE = "type"
    NAMED_TYPE = "struct"
    FUNCTION = "function"
    VARIABLE = "variable"
    PARAMETER = "parameter"
    LABEL = "namespace"
    FIELD = "property"
    CONSTANT = "enumMember"
    METADATA = "macro"
    GROUP = "decorator"
    REGEX = "regexp"


Token = tuple[int, int, Kind]
"""A start and an end within one line of a chunk, and a kind."""

_BY_TYPE = (
    dict.fromkeys(("INTEGER", "FLOAT", "FIELD_NUMBER"), Kind.NUMBER)
    | dict.fromkeys(("METADATA_NAME", "KIND", "SUMMARY"), Kind.METADATA)
    | dict.fromkeys(("STRING", "CSTRING"), Kind.STRING)
    | {"TYPE": Kind.TYPE, "RECORD": Kind.KEYWORD, "GROUP": Kind.GROUP, "COMMENT": Kind.COMMENT}
)
_WORDS = (
    dict.fromkeys((*ATTRIBUTES, *CONVENTIONS, *keywords.MODIFIERS, *keywords.FLAGS), Kind.ATTRIBUTE)
    | dict.fromkeys((*KEYWORD_TYPES, "ptr", "void", "label", "metadata"), Kind.TYPE)
    | dict.fromkeys(keywords.CONSTANTS, Kind.CONSTANT)
)
_LINE = lazy.regex(r"[^\n]+")
_LINE_WITH_LOCAL = lazy.regex(
    rf"^[ \t]*+(?:(?P<label>{LOOSE_NAME}):|(?P<value>%{LOOSE_NAME})[ \t]*=(?![ \t]*type\b)"
    r"|(?:define|declare)[ \t](?P<header>[^{\n]*+(?>(?:\n[ \t]++[^{\n]*+)*)[^\n]*+))",
    re.MULTILINE | re.ASCII,
)
_PARAMETER = lazy.regex(rf'[\w*)\]}}>"][ \t]++(%{LOOSE_NAME})\s*+[,)]', re.ASCII)
_AFTER_TYPE = lazy.regex(r"[ \t]*+(?:[*%@({]|= type\b|(?:zeroinitializer|poison|undef)\b)")


def tokens_in(module: Module, chunk: Chunk) -> Iterator[Token]:
    """The tokens of a chunk, in order."""
    text = module.text_of(chunk)
    return _tokens(module, text, _locals(text))


def tokens_of(module: Module, span: Span) -> Iterator[Token]:
    """The tokens of a statement, or of a part of one."""
    offset = span.start
    for start, end, kind in _tokens(module, span.text, _locals_in(span.chunk)):
        yield offset + start, offset + end, kind


@per_chunk
def _locals_in(chunk: Chunk) -> dict[str, Kind]:
    return _locals(chunk.text)


def _tokens(module: Module, text: str, locals_: dict[str, Kind]) -> Iterator[Token]:
    previous_end, in_list = 0, False
    for type_, start, end in lexemes(text):
        if start < previous_end:
            continue
        if type_ == "LABEL" or type_ == "COMMENT":
            signs = text[previous_end:start].rstrip()
            in_list = signs.endswith(("(", ",")) or (in_list and not signs)
        else:
            in_list = False
        if kind := _BY_TYPE.get(type_):
            start -= type_ == "STRING" and text.endswith("!", 0, start)
        elif type_ == "WORD" and not text.startswith('c"', start):
            kind = _word_kind(text[start:end])
        elif type_ == "LOCAL":
            kind = _local_kind(module, locals_, text, start, end)
        elif type_ == "GLOBAL_NAME" or type_ == "COMDAT_NAME":
            kind = _global_kind(module, text, start, end)
        elif type_ == "LABEL":
            kind, end = Kind.FIELD if in_list else Kind.LABEL, end - 1
        elif text.startswith(('"', 'c"'), start):  # An unclosed string ends with its line.
            kind, end = Kind.STRING, next(_LINE.finditer(text, start)).end()
        else:
            continue
        previous_end = end
        if "\n" in text[start:end]:
            yield from ((*line.span(), kind) for line in _LINE.finditer(text, start, end))
        else:
            yield start, end, kind


@lru_cache(maxsize=1024)
def _word_kind(word: str) -> Kind:
    return _WORDS.get(word) or (Kind.CONSTANT if word[0].isupper() else Kind.KEYWORD)


def _locals(text: str) -> dict[str, Kind]:
    defined: dict[str, Kind] = {}
    for line in _LINE_WITH_LOCAL.finditer(text):
        if line["label"]:
            defined[names.label_name(line["label"])] = Kind.LABEL
        elif line["value"]:
            defined[names.canonical(line["value"])] = Kind.VARIABLE
        else:
            parameters = _PARAMETER.findall(line["header"])
            defined |= dict.fromkeys(map(names.canonical, parameters), Kind.PARAMETER)
    return defined


def _local_kind(module: Module, locals_: dict[str, Kind], text: str, start: int, end: int) -> Kind:
    """Types and values have separate namespaces, so one name can be both."""
    name = names.canonical(text[start:end])
    kind = locals_.get(name)
    if (kind is None or _AFTER_TYPE.match(text, end)) and module.lookup(name):
        return Kind.NAMED_TYPE
    return kind or (Kind.LABEL if text.endswith("label ", 0, start) else Kind.VARIABLE)


def _global_kind(module: Module, text: str, start: int, end: int) -> Kind:
    name = names.canonical(text[start:end])
    is_function = text.startswith("(", end) or module.find(name, ast.FunctionHeader)
    return Kind.FUNCTION if is_function else Kind.VARIABLE
