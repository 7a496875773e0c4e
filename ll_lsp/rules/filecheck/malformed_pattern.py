"""Patterns that FileCheck refuses to read. Mirrors `Pattern::parsePattern`."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.checking import Findings, Fix, Rule, Severity, lit_check
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.lit_examples import example_test
from ll_lsp.edit import Edit
from ll_lsp.lit import Directive, LitTest, Run, Suffix
from ll_lsp.lit.patterns import Block, blocks_in
from ll_lsp.model import Document
from ll_lsp.syntax import Span

MALFORMED_PATTERN = Rule(
    "filecheck-malformed-pattern",
    Severity.WARNING,
    "Reports a pattern that FileCheck cannot read.",
    why="FileCheck fails before it checks anything. `{{…}}` holds a POSIX extended regular "
    "expression and `[[…]]` a variable. Only `-EMPTY` has no pattern, and a `-LABEL` cannot "
    "define or use a variable.",
    bad=example_test("CHECK: shl i32 %x, {{[0-9+}}"),
    good=example_test("CHECK: shl i32 %x, {{[0-9]+}}"),
    fix="Closes what is open, adds `{LITERAL}` to a line with no sound block, or changes the "
    "suffix. Unsafe: each guesses at intent.",
)


@lit_check(MALFORMED_PATTERN)
def check(document: Document, test: LitTest) -> Findings:
    for directive, runs in test.judged_directives.items():
        suffix = directive.suffix
        if suffix is Suffix.EMPTY and directive.text:
            fixes = changes_to(directive.suffix_span, Suffix.NEXT)
            yield MALFORMED_PATTERN.at(directive.pattern, "`-EMPTY` takes no pattern", fixes=fixes)
            continue
        if suffix is not Suffix.EMPTY and not directive.text and not all(map(_keeps_spaces, runs)):
            meant = changes_to(directive.head, f"{directive.prefix}{Suffix.EMPTY}:")
            message = "this directive has no pattern"
            yield MALFORMED_PATTERN.at(
                directive.head, message, fixes=meant if suffix is Suffix.NEXT else None
            )
        for start, block in directive.blocks:
            if block.fault:
                place = Span(directive.chunk, start, start + len(block.text))
                mending = partial(_fixes, directive, block, place)
                yield MALFORMED_PATTERN.at(place, block.fault, fixes=mending)
            elif suffix is Suffix.LABEL and _has_variable(block):
                place = Span(directive.chunk, start, start + len(block.text))
                plain = changes_to(directive.head, directive.bare_head)
                message = "a `-LABEL` cannot define or use a variable"
                yield MALFORMED_PATTERN.at(place, message, fixes=plain)


def _keeps_spaces(run: Run) -> bool:
    """With these flags, white space is a pattern."""
    return run.has("strict-whitespace") and run.has("match-full-lines")


def _has_variable(block: Block) -> bool:
    """FileCheck lets a `-LABEL` define a numeric one."""
    return any(not (each.defines and each.is_numeric) for each in block.variables)


def _fixes(directive: Directive, block: Block, place: Span) -> Iterator[Fix]:
    """What is not closed within a regular expression is closed before its last `*`, `+` or `?`."""
    text, closer = block.text, "}" if block.is_regex else "]"
    at = len(text[:-2].rstrip("*+?")) if block.is_closed else len(text)
    for added in ("]", ")") if block.is_closed else (closer, closer * 2):
        closed = text[:at] + added + text[at:]
        if not any(each.fault for _, each in blocks_in(closed, 0, len(closed))):
            gap = Span(place.chunk, place.start + at, place.start + at)
            yield Fix(f"Add `{added}`", [Edit(gap, added)])
            break
    if all(each.fault for _, each in directive.blocks):
        yield Fix("Match the line literally", [Edit(directive.suffix_span.after, "{LITERAL}")])
