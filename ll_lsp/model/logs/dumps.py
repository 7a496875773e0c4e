"""Finds the functions and other entities of one dump. It relies on how LLVM prints, and parses
nothing, so that a repeated function costs one comparison."""

import re
from collections.abc import Mapping
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lazy import cached_property
from ll_lsp.syntax import names
from ll_lsp.syntax.patterns import LOOSE_NAME, QUOTED

_GLOBAL = lazy.regex(f"@{LOOSE_NAME}", re.ASCII)
_STRING_OR_GLOBAL = lazy.regex(f"@{LOOSE_NAME}|{QUOTED}", re.ASCII)
_ATTRIBUTES = "; Function Attrs: "
_ENTITY = lazy.regex(
    rf"\n(?:{_ATTRIBUTES}(?P<attributes>.*)\n)?(?P<text>(?:(?P<name>[@%$]{LOOSE_NAME}) = "
    rf"|declare [^@\n]*(?P<declared>@{LOOSE_NAME})|target (?P<directive>\w+) = ).*)(?=\n)",
    re.ASCII,
)
_MODULE_ID = lazy.regex(r"\s*; ModuleID = (.*)")
_LOOP = lazy.regex(r"\s*(?:<Loop .*\n)?; (?:Preheader|Loop):")
_LOOP_LINES = lazy.regex(rf"(?:\n(?:  .*|; .*|{LOOSE_NAME}:(?: +;.*)?|<badref>:.*|(?=\n)))*(?=\n)")
_UNSTABLE_NUMBER = lazy.regex(r"!\d+|#\d+|<0x[0-9a-f]+>")
_STRING_OR_UNSTABLE_NUMBER = lazy.regex(f"({QUOTED})|{_UNSTABLE_NUMBER.pattern}")
_LOCAL_NUMBER = lazy.regex(r"(?<=%)[0-9]+\b|^[0-9]+(?=:)| +; preds = .*", re.MULTILINE)
_INSTRUCTION = lazy.regex(r"\n  [^ \]]")
_GROUP = lazy.regex(r" #\d+(?= |$)")


class Version:
    """One state of an entity or loop, shared by the dumps that repeat it."""

    def __init__(self, name: str, text: str, attributes: str, key: str | None = None) -> None:
        self.name = name
        self.text = text
        self.attributes = attributes
        """A function's, from the comment above it: only a whole module has the groups."""
        self._key = key

    @property
    def key(self) -> str:
        """The text without the numbers of groups and metadata, which shift between dumps."""
        return _recent_key(self.text) if self._key is None else self._key

    @property
    def is_definition(self) -> bool:
        return self.text.startswith("define ")

    @property
    def is_loop(self) -> bool:
        return not self.name

    @property
    def is_code(self) -> bool:
        return self.is_definition or self.is_loop

    @cached_property
    def instructions(self) -> int:
        return len(_INSTRUCTION.findall(self.text))

    @cached_property
    def globals(self) -> frozenset[str]:
        return globals_in(self.text)

    @cached_property
    def head(self) -> str:
        """Its first line, with a function's attributes in place of their group."""
        line = self.text.partition("\n")[0]
        if not line.startswith(("define ", "declare ")):
            return line
        return _GROUP.sub(lambda _: f" {self.attributes}" if self.attributes else "", line, 1)

    @cached_property
    def interface(self) -> str:
        """All that matters to its users."""
        return without_numbers(self.head)


class Piece(NamedTuple):
    version: Version
    line: int
    text: str
    """As this dump has it."""


class Dump(NamedTuple):
    module_id: str | None
    """Set if it is a whole module."""
    pieces: dict[str, Piece]
    """By name; `triple` and `datalayout` are among them."""
    loop: Piece | None
    is_cut_short: bool
    numbered: str = ""
    """A whole module's attribute groups and metadata."""


def globals_in(text: str) -> frozenset[str]:
    return frozenset(intern(found) for found in _STRING_OR_GLOBAL.findall(text) if found[0] == "@")


def without_numbers(text: str) -> str:
    """What only looks like one in a string, such as the `#1` of inline assembly, stays."""
    strings = "".join(text.split('"')[1::2])
    if _UNSTABLE_NUMBER.search(strings):
        return _STRING_OR_UNSTABLE_NUMBER.sub(lambda found: found[1] or "!", text)
    return _UNSTABLE_NUMBER.sub("!", text)


_recent_key = lru_cache(64)(without_numbers)
"""Passes work on a few functions at a time. Keeping every key would hold each text twice."""


def loosely(text: str) -> str:
    """Also without the numbers of values and blocks, which one new instruction shifts."""
    return _LOCAL_NUMBER.sub("", without_numbers(text))


@lru_cache(maxsize=256)
def global_name(bare: str) -> str:
    """As LLVM prints it, which is with quotes around a `$` and escapes for all but ASCII."""
    if re.fullmatch(r"[-a-zA-Z._][-\w.]*", bare, re.ASCII):
        return f"@{bare}"
    quoted = names.quote(bare).encode("utf-8", "surrogateescape")
    return "@" + "".join(chr(byte) if byte < 0x80 else f"\\{byte:02X}" for byte in quoted)


def read_dump(text: str, line: int, known: Mapping[str, Piece]) -> Dump:
    """`text` follows a banner on `line`. What is as it was in `known` keeps its version."""
    if _LOOP.match(text):
        blocks = _LOOP_LINES.match(text)
        own = blocks[0] if blocks else ""
        loop = Piece(Version("", own, "", without_numbers(own)), line, own)
        return Dump(None, {}, loop, False)
    reader = _Reader(text, line, known)
    is_cut_short = not reader.read()
    whole = _MODULE_ID.match(text)
    if whole is None:
        return Dump(None, reader.pieces, None, is_cut_short)
    return Dump(whole[1], reader.pieces, None, is_cut_short, _groups_and_metadata(text))


def _groups_and_metadata(text: str) -> str:
    marks, after = ("\nattributes #", "\n!"), max(text.rfind("\n}\n"), 0)
    first = next((at for mark in marks if (at := text.find(mark, after)) >= 0), None)
    if first is None:
        return ""
    last = next(at for mark in reversed(marks) if (at := text.rfind(mark, first)) >= 0)
    return text[first : text.find("\n", last + 1)]


class _Reader:
    def __init__(self, text: str, line: int, known: Mapping[str, Piece]) -> None:
        # The legacy pass manager starts a call-graph component on its banner's line.
        self._text = f"\n{text}"
        self._line, self._counted = line - 1, 0
        self._known = known
        self.pieces: dict[str, Piece] = {}

    def read(self) -> bool:
        """Whether every function has its end."""
        text, at = self._text, 0
        while (start := text.find("\ndefine ", at)) >= 0:
            self._read_others(at, start + 1)
            end = text.find("\n}", start)
            name = _GLOBAL.search(text, start)
            if end < 0 or name is None:
                return False
            above = text[text.rfind("\n", 0, start) + 1 : start]
            attributes = above.removeprefix(_ATTRIBUTES) if above.startswith(_ATTRIBUTES) else ""
            at = end + 2
            self._add(name[0], start + 1, text[start + 1 : at], attributes)
        metadata = text.find("\n\n!", at)
        self._read_others(at, len(text) if metadata < 0 else metadata + 1)
        return True

    def _read_others(self, start: int, end: int) -> None:
        for found in _ENTITY.finditer(self._text, start, end):
            name = found["name"] or found["declared"] or found["directive"]
            if name[0] != "%" or " = type " in found["text"]:
                self._add(name, found.start("text"), found["text"], found["attributes"] or "")

    def _add(self, name: str, start: int, text: str, attributes: str) -> None:
        self._line += self._text.count("\n", self._counted, start)
        self._counted = start
        old = self._known.get(name)
        if old and old.version.attributes == attributes and old.text == text:
            self.pieces[name] = Piece(old.version, self._line, old.text)
            return
        version = Version(name, text, attributes)
        if old and old.version.attributes == attributes and old.version.key == version.key:
            version = old.version
        self.pieces[name] = Piece(version, self._line, text)
