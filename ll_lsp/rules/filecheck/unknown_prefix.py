"""Directives that no run of FileCheck reads."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking import Findings, Fix, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import changes_to, respellings
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.edit import Edit, edits
from ll_lsp.lit import LitTest, Run
from ll_lsp.lit.runs import DEFAULT_PREFIX
from ll_lsp.model import Document
from ll_lsp.syntax import Span

UNKNOWN_PREFIX = Rule(
    "filecheck-unknown-prefix",
    Severity.WARNING,
    "Reports a FileCheck directive whose prefix no RUN line uses.",
    why="The line checks nothing. `--check-prefix` replaces `CHECK`, so that is among them unless "
    "it is listed too. Prose such as `NOTE:` is not reported. Nor is a line that is switched "
    "off with `COM:`, with an `x` before its prefix, or with `TODO` or `FIXME` in that.",
    bad=example_test("CHECK: shl", "OPT: ret", flags="--check-prefix=OPT"),
    good=example_test("CHECK: shl", "OPT: ret", flags="--check-prefixes=OPT,CHECK"),
    fix="Changes to a similar prefix, gives the prefix to the test's only FileCheck, or puts "
    "`COM:` before all of its lines. Unsafe: each guesses at intent.",
)


@lit_check(UNKNOWN_PREFIX)
def check(document: Document, test: LitTest) -> Findings:
    by_prefix: dict[str, list[Span]] = {}
    for miss in test.near_misses:
        if not miss.meant:
            by_prefix.setdefault(miss.prefix, []).append(miss.prefix_span)
    cause = "no RUN line uses the prefix `{}`" if test.runs else "no RUN line runs FileCheck"
    for prefix, places in by_prefix.items():
        message = f"{cause.format(prefix)}, so this line checks nothing"
        for place in places:
            yield UNKNOWN_PREFIX.at(place, message, fixes=partial(_fixes, test, place, places))
    for directive in test.stranded:
        place = directive.prefix_span
        message = f"no RUN line checks this part with `{place.text}`, so this line checks nothing"
        own = (run for run in test.runs if directive.chunk in (test.check_file(run) or ()))
        others = dict.fromkeys(prefix for run in own for prefix in run.prefixes)
        yield UNKNOWN_PREFIX.at(place, message, fixes=changes_to(place, *others))


def _fixes(test: LitTest, place: Span, places: list[Span]) -> Iterator[Fix]:
    prefix = place.text
    yield from respellings(place, prefix, test.prefixes)()
    if len(test.runs) == 1 and (edit := _adding(test.runs[0], prefix)):
        yield Fix(f"Add `{prefix}` to FileCheck's prefixes", [edit])
    title = f"Put `COM:` before each `{prefix}` line"
    yield Fix(title, edits.later(lambda: [Edit(each.before, "COM: ") for each in places]))


def _adding(run: Run, prefix: str) -> Edit | None:
    assert run.command
    program = run.command.program
    if not program.is_written_whole:
        return None
    if not run.named:
        return Edit(program.span.after, f" --check-prefixes={DEFAULT_PREFIX},{prefix}")
    for listed in run.command.values("check-prefixes"):
        if listed.is_written_whole:
            return Edit(listed.span.after, f",{prefix}")
    return Edit(program.span.after, f" --check-prefix={prefix}")
