"""What IR's keywords and common intrinsics mean, and where the LangRef says more."""

import os
import tomllib
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from ll_lsp.llvm.tables import DATA

LANGREF = "https://llvm.org/docs/LangRef.html"


class Kind(StrEnum):
    """A word such as `weak` or `ult` has a meaning for each of several kinds."""

    INSTRUCTION = "instruction"
    FLAG = "flag"
    INTEGER_PREDICATE = "integer predicate"
    FLOAT_PREDICATE = "floating-point predicate"
    ORDERING = "ordering"
    ATOMIC_OPERATION = "atomic operation"
    ATTRIBUTE = "attribute"
    LINKAGE = "linkage"
    CONVENTION = "calling convention"
    CONSTANT = "constant"
    KEYWORD = "keyword"
    DEBUG_RECORD = "debug record"
    ATTACHMENT = "attachment"
    INTRINSIC = "intrinsic"


class Meaning(NamedTuple):
    kind: Kind
    word: str
    text: str
    """The explanation, with code between backticks."""
    url: str


def meaning(word: str, *kinds: Kind) -> Meaning | None:
    """The entry for the first of `kinds` that has the word."""
    return next((found for kind in kinds if (found := entries().get((kind, word)))), None)


def intrinsic_meaning(name: str) -> Meaning | None:
    """The entry for an intrinsic's name without its suffix, or for its family (`llvm.vp`)."""
    while name and not meaning(name, Kind.INTRINSIC):
        name = name.rpartition(".")[0]
    return meaning(name, Kind.INTRINSIC)


@cache
def entries() -> dict[tuple[Kind, str], Meaning]:
    with open(os.path.join(DATA, "glossary.toml"), "rb") as file:
        table = tomllib.load(file)
    return {
        (Kind(kind), word): Meaning(Kind(kind), word, text, _url(section, word))
        for kind, sections in table.items()
        for section, texts in sections.items()
        for words, text in texts.items()
        for word in words.split()
    }


def _url(section: str, word: str) -> str:
    anchor = word.removeprefix("!").replace(".", "-").replace("_", "-")
    return f"{LANGREF}#{section.format(anchor)}"
