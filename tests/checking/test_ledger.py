"""Checks that end early, or run side by side, leave no chunk unchecked and no stale finding."""

import gc
import random
import weakref
from itertools import islice

import pytest

from ll_lsp.checking import Severity
from ll_lsp.checking.ordering import graver_than_hints, in_order, lazily_in_order
from ll_lsp.checking.registry import checks_for
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker

SELECTIONS = [None, frozenset({"convention-mismatch", "undefined-value", "unused-value"})]


def function(generator, number):
    """On four lines. It may be at fault by itself, or through its callee."""
    convention = generator.choice(["", "", "fastcc "])
    callee, operand = generator.randrange(12), generator.choice(["%a", "%a", "%gone", "%gone2"])
    return (
        f"define {convention}i32 @f{number}(i32 %a) {{\n"
        f"  %b = call i32 @f{callee}(i32 {operand})\n"
        f"  %c = add i32 %b, 1\n"
        f"  ret i32 {generator.choice(['%b', '%c'])} }}\n"
    )


def shown(document, found):
    return [(document.buffer.range(each.span), each.code, each.message) for each in found]


@pytest.mark.parametrize("skims", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_findings_are_those_of_a_fresh_open(seed, skims):
    generator = random.Random(seed)
    document = Document("".join(function(generator, n) for n in range(12)), skims=skims)
    codes = set()
    for _ in range(60):
        at = generator.randrange(document.buffer.line_count // 4)
        removed, added = generator.choice([(1, 1), (1, 1), (0, 1), (1, 0), (2, 2)])
        new = "".join(function(generator, at + n) for n in range(added))
        document.edit(Range(Position(4 * at, 0), Position(4 * (at + removed), 0)), new)
        checks = checks_for(generator.choice(SELECTIONS))
        paused = checker.check_in_steps(document, checks)
        begun = list(islice(paused, generator.randrange(3)))
        if generator.random() < 0.5:
            continue
        fresh = Document(document.buffer.text)
        expected = checker.check(fresh, checks)
        found = lazily_in_order(document, checker.check_in_steps(document, checks))
        assert shown(document, found) == shown(fresh, expected)
        assert shown(document, in_order(document, [*begun, *paused])) == shown(fresh, expected)
        assert len(found) == len(expected)
        assert graver_than_hints(found) == [d for d in found if d.severity is not Severity.HINT]
        codes.update(each.code for each in found)
    assert codes >= SELECTIONS[1]


def test_a_cache_that_is_replaced_goes_at_once():
    """The server hides a large file from the collector."""
    document = Document("define void @f() {\n  ret void\n}\n")
    checker.check(document)
    old = weakref.ref(document.modules[0].store.cache)
    gc.disable()
    try:
        document.edit(Range(Position(0, 0), Position(0, 0)), "%T = type i32\n")
        checker.check(document)
        assert old() is None
    finally:
        gc.enable()
