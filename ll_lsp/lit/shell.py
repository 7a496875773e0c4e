"""Splits a RUN line into pipelines, commands and words, as lit's own shell does."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lit.text import Text

BESIDE_TEST = lazy.regex(r"%/?[Sp]\b")
"""The test's folder, with which a word names another input."""

_QUOTED = r"""'([^']*+)'?|"((?>(?:[^"\\]|\\.)*))"?|\\(.)"""
_TOKEN = lazy.regex(
    r"(?P<redirection>[0-9]*+(?:>>|>&|<&|<<|[<>])|&>)|(?P<pipe>\|&|\|(?!\|))|(?P<end>[|&;()]++)"
    rf"""|(?>(?:[^\s|&;<>'"\\()]++|(?<=[^\s|&;(])\([^\s|&;<>'"]*|{_QUOTED})+)"""
)
_QUOTING = lazy.regex(_QUOTED)
_ESCAPE_IN_QUOTES = lazy.regex(r'\\(["\\])')
_WRAPPER = lazy.regex(r"not|env|!|--crash|\w+=.*")
_VERSIONED = lazy.regex(r"(?:-[0-9]+)?(?:\.exe)?$")
_OWN_PATH = lazy.regex(r"%[/:]?s|%\{/?s:real\}")
_SUBSTITUTION = lazy.regex(r"%%|%[/:]?[sSptT](?![A-Za-z]{2})|%\{/?[sSpt]:\w+\}|(%[{A-Za-z_])|(\$)")


class Command(NamedTuple):
    """Its words have no quotes, but keep `%s`, `%t`, `%%` and a configuration's substitutions."""

    program: Text
    """What comes after any `not` and `env`."""
    arguments: tuple[Text, ...]
    stdin: Text | None
    stdout: Text | None
    is_negated: bool

    @property
    def tool(self) -> str:
        """The program without its folder or release: `opt` for `/usr/bin/opt-22`."""
        name = self.program.text.rpartition("/")[2]
        return _VERSIONED.sub("", name, 1) if "-" in name or "." in name else name

    @property
    def reads_test(self) -> bool:
        """Whether it is given the test's own file."""
        return any(word and is_own_path(word.text) for word in (*self.arguments, self.stdin))

    def values(self, *flags: str) -> Iterator[Text]:
        """What some flags are given, with one dash or two, and with `=` or a space."""
        for index, word in enumerate(self.arguments):
            if word.text[:1] != "-":
                continue
            name, equals, _ = word.text.partition("=")
            if name.lstrip("-") in flags:
                if equals:
                    yield word.part(len(name) + 1)
                else:
                    yield from self.arguments[index + 1 : index + 2]


Pipeline = tuple[Command, ...]


def is_own_path(word: str) -> bool:
    return bool(_OWN_PATH.fullmatch(word))


def is_hidden(word: str) -> bool:
    """Whether a word has a substitution or a variable that only a configuration can explain."""
    has_sign = "%" in word or "$" in word
    return has_sign and any(found.lastindex for found in _SUBSTITUTION.finditer(word))


def pipelines_in(line: Text) -> Iterator[Pipeline]:
    commands: list[Command] = []
    words: list[Text] = []
    redirections: dict[str, Text] = {}
    operator = None
    for token in (*_TOKEN.finditer(line.text), None):
        kind = token.lastgroup if token else "end"
        if token and kind == "redirection":
            operator = token[0]
        elif token and kind is None:
            word = line.part(*token.span())
            word = _only_groups(word, _QUOTING) if token.lastindex else word
            if operator:
                redirections[operator] = word
            else:
                words.append(word)
            operator = None
        else:
            commands += _command(words, redirections)
            words, redirections, operator = [], {}, None
            if kind == "end" and commands:
                yield tuple(commands)
                commands = []


def _command(words: list[Text], redirections: dict[str, Text]) -> list[Command]:
    is_negated = False
    for index, word in enumerate(words):
        if not _WRAPPER.fullmatch(word.text):
            stdin, stdout = redirections.get("<"), redirections.get(">") or redirections.get(">>")
            return [Command(word, tuple(words[index + 1 :]), stdin, stdout, is_negated)]
        is_negated ^= word.text in ("not", "!")
    return []


def _only_groups(word: Text, pattern: re.Pattern[str]) -> Text:
    """Replaces each match by the group that took part in it."""
    parts, end = [], 0
    for found in pattern.finditer(word.text):
        inner = word.part(*found.span(found.lastindex or 0))
        if found[0][0] == '"':
            inner = _only_groups(inner, _ESCAPE_IN_QUOTES)
        parts += [word.part(end, found.start()), inner]
        end = found.end()
    return Text.joined([*parts, word.part(end)]) if parts else word
