"""Completes directives, the prefixes in FileCheck's flags, variables and the names of passes."""

import re
from collections.abc import Iterable, Iterator

from ll_lsp import lazy
from ll_lsp.ide.completion import Completions
from ll_lsp.ide.completion.items import MAX_ITEMS, Blank, Item, Kind, best
from ll_lsp.ide.filecheck.prefixes import prefixes_in
from ll_lsp.ide.filecheck.variables import variables_in
from ll_lsp.lit import LitTest, Suffix, is_lit_test, lit_test
from ll_lsp.lit.runs import DEFAULT_PREFIX, PREFIX
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Span
from ll_lsp.toolchain.pass_names import PassName

_IN_COMMAND = r".*?(?:RUN|DEFINE):"
_IN_PREFIX_FLAG = lazy.regex(
    rf"""{_IN_COMMAND}.*-check-prefix(?:es)?[= ]['"]?(?P<listed>(?:[-\w]+,)*)(?P<word>[-\w]*)"""
)
_IN_PIPELINE = lazy.regex(
    rf"""{_IN_COMMAND}.*(?:-passes|\bopt\b[^|]* -p)[= ]['"]?(?:[^\s'"]*[(,])?"""
    r"(?P<word>[-\w]*(?:<[-\w;=]*)?)"
)
_AT_START = lazy.regex(r"[ \t]*;[ \t;]*(?P<word>[-\w]*)")
_IN_VARIABLE = lazy.regex(r".*\[\[#?(?P<word>\$?\w*)")
_MAX_COLUMN = 2000
_ADAPTORS = ("module", "cgscc", "function", "loop", "loop-mssa")
_MEANINGS = {
    Suffix.NONE: "after the previous match",
    Suffix.NEXT: "on the line after the previous match",
    Suffix.SAME: "on the line of the previous match",
    Suffix.LABEL: "starts a block that is checked by itself",
    Suffix.NOT: "nowhere between the matches around it",
    Suffix.DAG: "in any order with its neighbours",
    Suffix.EMPTY: "the next line is empty",
    Suffix.COUNT: "a number of times",
}


def check_completions(document: Document, position: Position) -> Completions | None:
    """None where the position is not at the start of a comment, in a flag or in a `[[`."""
    if found := _typed(document, position, _IN_PREFIX_FLAG):
        word, listed = found[0], found[1]["listed"].split(",")
        known = prefixes_in(lit_test(document.buffer))
        others = dict.fromkeys(p.name for p in known if p.span.locate() != word.locate())
        wanted = (name for name in others if name not in listed)
        return Completions(word, _items(found[1]["word"], wanted, Kind.KEYWORD))
    if found := _typed(document, position, _AT_START):
        word, typed = found[0], found[1]["word"]
        colon = "" if word.chunk.text.startswith((":", "{"), word.end) else ":"
        items = _directives(lit_test(document.buffer), colon)
        # Prose must not turn into a directive, so the start has to match exactly.
        return Completions(word, [i for i in items if i.label.startswith(typed)][:MAX_ITEMS])
    if found := _typed(document, position, _IN_VARIABLE):
        defined = _defined_before(document, found[0])
        return Completions(found[0], _items(found[1]["word"], defined, Kind.VALUE))
    return None


def is_in_pipeline(document: Document, position: Position) -> bool:
    """Whether a pass's name may stand at a position in a RUN line."""
    return _typed(document, position, _IN_PIPELINE) is not None


def pass_completions(
    document: Document, position: Position, passes: list[PassName]
) -> Completions | None:
    """After a `<`, a pass's parameters are offered too."""
    found = _typed(document, position, _IN_PIPELINE)
    if not found:
        return None
    word, typed = found[0], found[1]["word"]
    units: dict[str, list[str]] = {name: ["nested pipeline"] for name in _ADAPTORS if passes}
    for name, unit, parameters in passes:
        units.setdefault(name, []).append(f"{unit} pass")
        if typed.startswith(f"{name}<"):
            start = typed[: max(typed.rfind("<"), typed.rfind(";")) + 1]
            units |= {start + each.removesuffix("N"): ["parameter"] for each in parameters}
    labels = best(typed, sorted(units))
    return Completions(word, [Item(each, Kind.FUNCTION, ", ".join(units[each])) for each in labels])


def _typed(
    document: Document, position: Position, pattern: re.Pattern[str]
) -> tuple[Span, re.Match[str]] | None:
    """The whole word at the position, if the line up to there fits the pattern."""
    chunk, offset = document.buffer.locate(position)
    start = chunk.line_start(offset)
    if offset - start > _MAX_COLUMN or document.log or not is_lit_test(document.buffer):
        return None
    found = pattern.fullmatch(chunk.text, start, offset)
    rest = PREFIX.match(chunk.text, offset)
    return found and (Span(chunk, found.start("word"), rest.end() if rest else offset), found)


def _items(typed: str, labels: Iterable[str], kind: Kind) -> list[Item]:
    return [Item(label, kind) for label in best(typed, labels)]


def _directives(test: LitTest, colon: str) -> Iterator[Item]:
    for suffix, meaning in _MEANINGS.items():
        for prefix in test.prefixes or (DEFAULT_PREFIX,):
            if suffix is Suffix.COUNT:
                template = (f"{prefix}{suffix}-", Blank("2"), colon)
                yield Item(prefix + suffix, Kind.KEYWORD, meaning, template=template)
            else:
                yield Item(prefix + suffix + colon, Kind.KEYWORD, meaning)


def _defined_before(document: Document, word: Span) -> Iterable[str]:
    """The nearest first."""
    where = document.buffer.range
    variables = (each for each in variables_in(lit_test(document.buffer)) if each.defines)
    before = [each.name for each in variables if where(each.span).end < where(word).start]
    return dict.fromkeys(reversed(before))
