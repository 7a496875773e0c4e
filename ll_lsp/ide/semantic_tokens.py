"""Classifies every word of a text, so that an editor with no grammar can colour it.

It reads the text and not its parse, so a broken statement is coloured as well as a sound one.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ll_lsp.llvm import keywords
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.types import KEYWORD_TYPES
from ll_lsp.model import Module
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.patterns import (
    COMMENT,
    LOOSE_NAME,
    METADATA_NAME,
    NAME_CHARACTER,
    STRING_LITERAL,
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


class Token(NamedTuple):
    """Within one line of a chunk."""

    start: int
    end: int
    kind: Kind


_TOKEN = re.compile(
    rf"""(?P<label>{LOOSE_NAME}(?=:))
      | (?P<word>[a-bd-zA-Z_]\w*+|c(?!")\w*+|\#dbg_\w*+)
      | (?P<local>%{LOOSE_NAME})
      | (?P<number>-?[0-9][\w.]*+(?:(?<=[eEpP])[-+][0-9]++)?)
      | (?P<metadata>{METADATA_NAME}|\^[0-9]++)
      | (?P<global>[@$]{LOOSE_NAME})
      | (?P<string>[c!]?(?:{STRING_LITERAL}|"[^\n]*+))
      | (?P<group>\#[0-9]++)
      | (?P<comment>{COMMENT})
      | (?P<other>[-.]{NAME_CHARACTER}*+)
    """,
    re.VERBOSE | re.ASCII,
)
_BY_GROUP = {
    "number": Kind.NUMBER,
    "metadata": Kind.METADATA,
    "string": Kind.STRING,
    "group": Kind.GROUP,
    "comment": Kind.COMMENT,
}
_WORDS = (
    dict.fromkeys((*ATTRIBUTES, *CONVENTIONS, *keywords.MODIFIERS, *keywords.FLAGS), Kind.ATTRIBUTE)
    | dict.fromkeys((*KEYWORD_TYPES, "ptr", "void", "label", "metadata"), Kind.TYPE)
    | dict.fromkeys(keywords.CONSTANTS, Kind.CONSTANT)
)
_OTHER_WORD = re.compile(r"(?P<type>i[0-9]+$)|(?P<number>[usf]0x)|(?P<enumMember>[A-Z])")
_LINE = re.compile(r"[^\n]+")
_LINE_WITH_LOCAL = re.compile(
    rf"^[ \t]*+(?:(?P<label>{LOOSE_NAME}):|(?P<value>%{LOOSE_NAME})[ \t]*=(?![ \t]*type\b)"
    r"|(?:define|declare)[ \t](?P<header>[^{\n]*+(?:\n[ \t]++[^{\n]*+)*+[^\n]*+))",
    re.MULTILINE | re.ASCII,
)
_PARAMETER = re.compile(rf'[\w*)\]}}>"][ \t]++(%{LOOSE_NAME})\s*+[,)]', re.ASCII)
_AFTER_TYPE = re.compile(r"[ \t]*+(?:[*%@({]|= type\b|(?:zeroinitializer|poison|undef)\b)")


def tokens_in(module: Module, chunk: Chunk) -> Iterator[Token]:
    """In order."""
    text = module.text_of(chunk)
    locals_ = _locals(text)
    previous_end, in_list = 0, False
    for found in _TOKEN.finditer(text):
        group, word, (start, end) = found.lastgroup or "", found[0], found.span()
        if group == "label" or group == "comment":
            signs = text[previous_end:start].rstrip()
            in_list = signs.endswith(("(", ",")) or (in_list and not signs)
        else:
            in_list = False
        previous_end = end
        if group == "word":
            kind = _WORDS.get(word) or _word_kind(word)
        elif group == "local":
            kind = _local_kind(module, locals_, found)
        elif group == "global":
            kind = _global_kind(module, found)
        elif group == "label":
            kind = Kind.FIELD if in_list else Kind.LABEL
        elif group == "other":
            continue
        else:
            kind = _BY_GROUP[group]
        if "\n" in word:
            yield from (Token(*line.span(), kind) for line in _LINE.finditer(text, start, end))
        else:
            yield Token(start, end, kind)


def _word_kind(word: str) -> Kind:
    other = _OTHER_WORD.match(word)
    return Kind(other.lastgroup or "") if other else Kind.KEYWORD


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


def _local_kind(module: Module, locals_: dict[str, Kind], found: re.Match[str]) -> Kind:
    """Types and values have separate namespaces, so one name can be both."""
    name = names.canonical(found[0])
    kind = locals_.get(name)
    if (kind is None or _AFTER_TYPE.match(found.string, found.end())) and module.lookup(name):
        return Kind.NAMED_TYPE
    return kind or (
        Kind.LABEL if found.string.endswith("label ", 0, found.start()) else Kind.VARIABLE
    )


def _global_kind(module: Module, found: re.Match[str]) -> Kind:
    is_called = found.string.startswith("(", found.end())
    is_function = is_called or module.find(names.canonical(found[0]), ast.FunctionHeader)
    return Kind.FUNCTION if is_function else Kind.VARIABLE
