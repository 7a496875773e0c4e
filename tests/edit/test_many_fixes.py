"""`--fix` goes on until all is mended, in a number of rounds that does not grow with the file."""

import pytest

from ll_lsp.checking import fixing
from ll_lsp.checking.diagnostic import Diagnostic
from ll_lsp.checking.finding import Fix, Severity
from ll_lsp.edit.changes import Edit
from ll_lsp.syntax.statement import Span
from ll_lsp.workspace import checker
from tests.cli.command import ll_lsp
from tests.llvm_tools import llvm_as
from tests.rules.test_many_faults import FAULTS, repeated, work_of


def function(*parts):
    return "define i32 @f(i1 %c, i32 %x, ptr %p) {\nentry:\n" + "\n".join(parts) + "\n}\n"


def each(count, template, separator="\n"):
    return separator.join(template.format(n=n, next=n + 1, twice=2 * n) for n in range(count))


SHAPES = {
    "no terminators": lambda n: function(each(n, "  store i32 {n}, ptr %p\n{n}:"), "  ret i32 0"),
    "no branches to a join": lambda n: function(
        "  ret i32 0",
        each(n, "b{n}:\n  store i32 {n}, ptr %p"),
        "join: ; No predecessors!\n  %r = phi i32 " + each(n, "[ {n}, %b{n} ]", ", "),
        "  ret i32 %r",
    ),
    "stale entries": lambda n: function(
        "  br label %join",
        each(n, "b{n}:\n  ret i32 0"),
        "join:\n  %r = phi i32 [ 0, %entry ], " + each(n, "[ {n}, %b{n} ]", ", "),
        "  ret i32 %r",
    ),
    "deleted cases": lambda n: function(
        "  switch i32 %x, label %join [\n" + each(n, "    i32 {n}, label %{n}") + "\n  ]",
        "join: ; preds = " + each(n, "%{n}", ", ") + ", %entry",
        "  %r = phi i32 " + each(n, "[ {n}, %{n} ]", ", ") + ", [ 0, %entry ]",
        "  ret i32 %r",
    ),
    "deleted values": lambda n: function(
        each(n, "  %{twice} = add i32 %{twice}1, 1"), "  ret i32 0"
    ),
    "numbered types": lambda n: "%0 = type {}\n" + SHAPES["deleted values"](n),
    "copies": lambda n: function(
        each(n, "  %{n} = add i32 %x, 1\n  %{n} = add i32 %x, 1"), "  ret i32 0"
    ),
    "phis": lambda n: function(
        "  br i1 %c, label %then, label %join\nthen:",
        each(n, "  %{n} = load i32, ptr %p"),
        "  br label %join\njoin:",
        each(n, "  store i32 %{n}, ptr %p"),
        "  ret i32 0",
    ),
    "casts": lambda n: function(each(n, "  store i64 %x, ptr %p"), "  ret i32 0"),
    "declarations": lambda n: function(each(n, "  call void @g{n}(i{next} 0)"), "  ret i32 0"),
    **{fault: lambda n, fault=fault: repeated(fault, n) for fault in FAULTS},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_work_of_fixing_grows_in_step(shape):
    results = []

    def work(count):
        text = SHAPES[shape](count)
        return work_of(lambda: results.append(fixing.fix_all(text, None, True, checker.check)))

    work(3)  # The first run loads the rules.
    few, many = work(110), work(330)
    assert results[-1].settled and results[-1].applied
    assert llvm_as(results[-1].text).accepted
    assert many < 4 * few


def rewriting(rewrite):
    """A check whose fix replaces the whole text, for as long as that changes it."""

    def check(document):
        (chunk,) = document.buffer.chunks
        span, new = Span(chunk, 0, len(chunk.text)), rewrite(chunk.text)
        found = Diagnostic(
            "x", Severity.ERROR, span, "", (), None, lambda: [Fix("", [Edit(span, new)])]
        )
        return [found] * len(chunk.text)

    return check


def test_it_goes_on_while_there_is_progress():
    fixed = fixing.fix_all("x" * 120, None, True, rewriting(lambda text: text[1:]))
    assert (fixed.text, fixed.settled) == ("", True)


@pytest.mark.parametrize("rewrite", [str.swapcase, lambda text: text + "x"], ids=["undo", "grow"])
def test_it_stops_if_the_fixes_do_not_settle(rewrite):
    assert not fixing.fix_all("x", None, True, rewriting(rewrite)).settled


def test_the_command_says_so_if_they_do_not_settle():
    impatient = "import ll_lsp.checking.fixing as fixing; fixing._PATIENCE = 0"
    text = SHAPES["no terminators"](1)
    run = ll_lsp("check", "--fix", "--unsafe-fixes", "-", stdin=text, prelude=impatient)
    assert run.status == 1 and "the fixes for - do not settle" in run.err
