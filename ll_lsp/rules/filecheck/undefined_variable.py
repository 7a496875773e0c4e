"""Uses of FileCheck variables that have no value."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from ll_lsp.checking import Finding, Findings, Fix, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import respellings
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.edit import Edit
from ll_lsp.lit import Directive, LitTest, Run, Suffix
from ll_lsp.lit.directives import in_matching_order
from ll_lsp.lit.patterns import Block, Variable, blocks_in
from ll_lsp.lit.runs import VARIABLE_SCOPE
from ll_lsp.model import Document
from ll_lsp.syntax import Span

UNDEFINED_VARIABLE = Rule(
    "filecheck-undefined-variable",
    Severity.WARNING,
    "Reports a FileCheck variable that is used with no definition before it.",
    why="FileCheck fails on it. Each run counts only its own prefixes and `-D` flags, and with "
    "`--enable-var-scope` a `-LABEL` ends every variable whose name does not start with `$`.",
    bad=example_test("CHECK: [[SHIFT:%.*]] = shl", "CHECK: ret i32 [[SHFT]]"),
    good=example_test("CHECK: [[SHIFT:%.*]] = shl", "CHECK: ret i32 [[SHIFT]]"),
    fix="Changes to a similar variable, or makes the use a definition. Unsafe: both guess at "
    "intent.",
)

_MAX_SIMILAR = 200
"""How many of the latest variables a misspelt one is compared with."""

_Key = tuple[str, bool]
"""A name, and whether it is numeric."""


@lit_check(UNDEFINED_VARIABLE)
def check(document: Document, test: LitTest) -> Findings:
    if not any("[[" in chunk.text for chunk in test.chunks):
        return
    misspelt = (miss.rest for miss in test.near_misses if miss.meant)
    excused = {
        (variable.name, variable.is_numeric)
        for rest in misspelt
        for _, block in blocks_in(rest, 0, len(rest))
        for variable in block.variables
        if variable.defines
    }
    reported: set[tuple[Directive, int]] = set()
    for run in test.judged_runs:
        for directive, finding in _undefined(run, test.read_by(run), excused):
            assert isinstance(finding.place, Span)
            if (directive, finding.place.start) not in reported:
                reported.add((directive, finding.place.start))
                yield finding


def _undefined(
    run: Run, directives: list[Directive], excused: set[_Key]
) -> Iterator[tuple[Directive, Finding]]:
    defined = dict.fromkeys((name.text, is_numeric) for name, is_numeric in run.variables)
    is_scoped = run.has(VARIABLE_SCOPE)
    for directive in in_matching_order(directives):
        if is_scoped and directive.suffix is Suffix.LABEL:
            defined = {key: None for key in defined if key[0][0] == "$"}
        for start, block in directive.blocks:
            if block.fault and not block.variables:
                excused = excused | _perhaps_defined_by(block)
            for variable in block.variables:
                key = variable.name, variable.is_numeric
                if variable.defines:
                    defined[key] = None
                elif key not in defined and key not in excused:
                    yield directive, _finding(run, directive, start, variable, defined)


def _perhaps_defined_by(block: Block) -> set[_Key]:
    """Another rule reports a malformed block, which is the cause of whatever it fails to define."""
    names = re.findall(r"(\$?\w+)\s*:", block.text)
    return {(name, is_numeric) for name in names for is_numeric in (False, True)}


def _finding(
    run: Run, directive: Directive, start: int, variable: Variable, defined: dict[_Key, None]
) -> Finding:
    name, is_numeric = variable.name, variable.is_numeric
    start += variable.offset
    place = Span(directive.chunk, start, start + len(name))
    if (name, not is_numeric) in defined:
        kind, use = ("a string", f"[[{name}]]") if is_numeric else ("a numeric", f"[[#{name}]]")
        return UNDEFINED_VARIABLE.at(place, f"`{name}` is {kind} variable, whose use is `{use}`")
    message = f"`{name}` has no definition before this"
    if run.named:
        message += f" in the run with `{','.join(run.prefixes)}`"
    latest = [
        other for other, kind in islice(reversed(defined), _MAX_SIMILAR) if kind == is_numeric
    ]
    return UNDEFINED_VARIABLE.at(place, message, fixes=partial(_fixes, place, is_numeric, latest))


def _fixes(place: Span, is_numeric: bool, defined: Iterable[str]) -> Iterator[Fix]:
    yield from respellings(place, place.text, defined)()
    text = place.chunk.text
    if text.startswith("]]", place.end) and text[place.start - 1] in "[#":
        definition = ":" if is_numeric else ":.*"
        yield Fix(f"Define `{place.text}` here", [Edit(place.after, definition)])
