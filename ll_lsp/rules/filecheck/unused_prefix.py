"""Prefixes that have no directive. Mirrors the end of `FileCheck::readCheckFile`."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking import Findings, Fix, Rule, Severity, lit_check
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.edit import Edit
from ll_lsp.lit import LitTest, Text
from ll_lsp.lit.runs import ALLOW_UNUSED_PREFIXES, DEFAULT_PREFIX, IMPLICIT_CHECK_NOT
from ll_lsp.model import Document
from ll_lsp.syntax import Span
from ll_lsp.syntax.lookalikes import nearest

UNUSED_PREFIX = Rule(
    "filecheck-unused-prefix",
    Severity.WARNING,
    "Reports a prefix that a RUN line gives to FileCheck and that no directive has.",
    why="FileCheck fails on it, unless it is given `--allow-unused-prefixes` and another of its "
    "prefixes has a directive. The rule is off under a `lit.cfg` or `lit.local.cfg` that has that "
    "flag in its text. The default prefix is not reported in a test that has no check line yet.",
    bad=example_test("CHECK: shl", flags="--check-prefixes=CHECK,FAST"),
    good=example_test("CHECK: shl", flags="--check-prefixes=CHECK"),
    fix="Changes to a similar prefix that directives have, or takes the prefix out of its list. "
    "Unsafe: its directives may be yet to come.",
)


@lit_check(UNUSED_PREFIX)
def check(document: Document, test: LitTest) -> Findings:
    """A prefix is reported once, however many RUN lines have it."""
    misspelt = {miss.prefix for miss in test.near_misses if miss.meant}
    has_checks = bool(test.judged_directives or test.near_misses)
    # A command may get its prefix from one of several `%if`s, of which one always holds.
    naming = {run.command.program.span.locate() for run in test.runs if run.command and run.named}
    unused: dict[str, dict[object, Text]] = {}
    for run in test.judged_runs:
        assert run.command
        directives = test.read_by(run)
        used = misspelt.union(directive.prefix for directive in directives)
        if not (directives and run.has(ALLOW_UNUSED_PREFIXES)):
            for name in (name for name in run.named if name.text not in used):
                unused.setdefault(name.text, {})[name.span.locate()] = name
        lacks_default = not run.named and DEFAULT_PREFIX not in used and has_checks
        lacks_default = lacks_default and run.command.program.span.locate() not in naming
        if lacks_default and not any(run.command.values(IMPLICIT_CHECK_NOT)):
            message = f"there is no `{DEFAULT_PREFIX}` line, so FileCheck fails"
            yield UNUSED_PREFIX.at(run.command.program.span, message)
    for prefix, by_place in unused.items():
        names = list(by_place.values())
        message = f"no directive has the prefix `{prefix}`, so FileCheck fails"
        yield UNUSED_PREFIX.at(names[0].span, message, fixes=partial(_fixes, test, names))


def _fixes(test: LitTest, names: list[Text]) -> Iterator[Fix]:
    prefix, places = names[0].text, [name.span for name in names if name.is_written_whole]
    unread = {miss.prefix for miss in test.near_misses if not miss.meant}
    for other in nearest(prefix, unread) if places else ():
        yield Fix(f"Change to `{other}`", [Edit(place, other) for place in places])
    if removals := [Edit(cut, "") for cut in map(_with_comma, places) if cut]:
        yield Fix(f"Remove `{prefix}`", removals)


def _with_comma(item: Span) -> Span | None:
    """None if it is the only one in its list."""
    chunk, start, end = item.locate()
    if chunk.text[start - 1] == ",":
        return Span(chunk, start - 1, end)
    return Span(chunk, start, end + 1) if chunk.text.startswith(",", end) else None
