"""A test's RUN lines, with their continuations, `DEFINE:` substitutions and `%if` resolved.

Mirrors `_parseKeywords` and `applySubstitutions` in lit's `TestRunner.py`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.lit.shell import Pipeline, pipelines_in
from ll_lsp.lit.text import Text
from ll_lsp.syntax import Chunk, Span, per_chunk

KEYWORDS = (
    "RUN:",
    "DEFINE:",
    "REDEFINE:",
    "END.",
    "XFAIL:",
    "REQUIRES:",
    "UNSUPPORTED:",
    "ALLOW_RETRIES:",
)

_KEYWORD = lazy.regex(f"({'|'.join(map(re.escape, KEYWORDS))})(.*)")
_OUTSIDE_STRINGS = lazy.regex(r'(?>(?:[^";]|"[^"]*+")*)(?:;.*)?')
_AFTER_LABEL = lazy.regex(r"\s*(?:;|$)")
_NAME = r"%\{[A-Za-z_][-\w:]*\}"
_DEFINITION = lazy.regex(rf"\s*({_NAME})\s*=")
_USE = lazy.regex(f"%%|{_NAME}")
_CONDITION = lazy.regex(r"%%|%if (?P<condition>.*?)%\{|(?P<otherwise>%\}\s*%else\s*%\{)|%\}")
_NEGATED = lazy.regex(r"!\s*([^\s&|()]+)")
_MAX_CASES = 16
_MAX_DEPTH = 10
_MAX_USES = 200
_MAX_LENGTH = 100_000


class Line(NamedTuple):
    keyword: str
    """With its colon."""
    span: Span
    """From the keyword to the end of the line."""

    @property
    def rest(self) -> Text:
        """What follows the keyword, without a backslash that continues it."""
        chunk, start, end = self.span.locate()
        length = len(chunk.text[start:end].rstrip().removesuffix("\\"))
        return Text.of(chunk, start + len(self.keyword), start + length)


class RunLine(NamedTuple):
    lines: tuple[Span, ...]
    """It and its continuations, each from `RUN:` on."""
    pipelines: tuple[Pipeline, ...]
    """With `%if`, those of every case, starting with the one in which all conditions hold."""


@per_chunk
def lines_in(chunk: Chunk) -> list[Line]:
    """lit finds a keyword anywhere in a line. This passes over strings, and labels named `RUN`."""
    text, lines = chunk.text, []
    if "RUN:" not in text and "DEFINE:" not in text and "END." not in text:
        return []
    for found in _KEYWORD.finditer(text):
        before = text[chunk.line_start(found.start()) : found.start()]
        is_label = ";" not in before and _AFTER_LABEL.match(found[2])
        if not is_label and _OUTSIDE_STRINGS.fullmatch(before):
            lines.append(Line(found[1], Span(chunk, *found.span())))
    return lines


def run_lines(lines: Iterable[Line]) -> Iterator[RunLine]:
    defined: dict[str, Text] = {}
    for group in _with_continuations(lines):
        text = _joined(group)
        if group[0].keyword == "RUN:":
            cases = _cases(_substituted(text, defined))
            pipelines = tuple(pipeline for case in cases for pipeline in pipelines_in(case))
            yield RunLine(tuple(line.span for line in group), pipelines)
        elif found := _DEFINITION.match(text.text):
            defined[found[1]] = text.part(found.end()).stripped()


def _with_continuations(lines: Iterable[Line]) -> list[list[Line]]:
    groups: list[list[Line]] = []
    for line in lines:
        if line.keyword == "END." and not line.rest.text:
            break
        if line.keyword not in ("RUN:", "DEFINE:", "REDEFINE:"):
            continue
        last = groups[-1][-1] if groups else None
        if last and last.keyword == line.keyword and last.span.text.rstrip().endswith("\\"):
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _joined(group: list[Line]) -> Text:
    return Text.joined([line.rest for line in group]) if len(group) > 1 else group[0].rest


def _substituted(text: Text, defined: dict[str, Text]) -> Text:
    """The limits end a definition that uses itself."""
    for _ in range(_MAX_DEPTH if defined else 0):
        uses = [use for use in _USE.finditer(text.text) if use[0] in defined]
        length = sum(len(defined[use[0]].text) for use in uses)
        if not 0 < len(uses) <= _MAX_USES or length > _MAX_LENGTH:
            break
        parts, end = [], 0
        for use in uses:
            parts += [text.part(end, use.start()), defined[use[0]]]
            end = use.end()
        text = Text.joined([*parts, text.part(end)])
    return text


def _cases(text: Text) -> list[Text]:
    """The line under each outcome of its conditions, whose features only a configuration knows."""
    if "%if " not in text.text:
        return [text]
    marks = [mark for mark in _CONDITION.finditer(text.text) if mark[0] != "%%"]
    conditions = [*dict.fromkeys(_asked(mark)[0] for mark in marks if mark["condition"])]
    outcomes = [*islice(product((True, False), repeat=len(conditions)), _MAX_CASES)]
    outcomes.append((False,) * len(conditions))
    cases = (_case(text, marks, dict(zip(conditions, each, strict=True))) for each in outcomes)
    return list({case.text: case for case in cases}.values())


def _asked(mark: re.Match[str]) -> tuple[str, bool]:
    """What a `%if` asks about, and whether that must hold: `!asserts` goes with `asserts`."""
    condition = mark["condition"].strip()
    negated = _NEGATED.fullmatch(condition)
    return (negated[1], False) if negated else (condition, True)


def _case(text: Text, marks: list[re.Match[str]], holds: dict[str, bool]) -> Text:
    parts, end = [], 0
    taken: list[bool] = []
    for mark in marks:
        if all(taken):
            parts.append(text.part(end, mark.start()))
        end = mark.end()
        if mark["condition"]:
            condition, wanted = _asked(mark)
            taken.append(holds[condition] == wanted)
        elif taken and mark["otherwise"]:
            taken[-1] = not taken[-1]
        elif taken:
            taken.pop()
    return Text.joined([*parts, text.part(end)])
