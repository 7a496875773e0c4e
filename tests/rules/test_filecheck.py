"""The `filecheck-` rules, and tests that `sed` fills in."""

import pytest

from ll_lsp.checking.ignore_comments import ignoring_fixes
from ll_lsp.edit.printing import applied
from ll_lsp.model import Document
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker
from ll_lsp.workspace.settings import Settings
from tests.cli.command import ll_lsp, write
from tests.fixture import check_diagnostics, check_fix, codes, findings, source
from tests.lit.real_lit import INPUTS

BODY = "define void @first() {\n  ret void\n}\n"


def lit(*lines, flags=""):
    return f"; RUN: opt -S %s | FileCheck %s {flags}\n" + "".join(f"; {x}\n" for x in lines) + BODY


def marked(text):
    return [(d.code.removeprefix("filecheck-"), d.span.text) for d in findings(text, hints=True)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_finding_on_every_check_line(line_end):
    assert marked((INPUTS / "check-typos.ll").read_text().replace("\n", line_end)) == [
        ("unused-prefix", "UNUSED"),
        ("missing-function", "gone"),
        ("misspelt-directive", "CHECK-NXT:"),
        ("misspelt-directive", "CHECK-NEXT"),
        ("misspelt-directive", "CHEKC-NEXT:"),
        ("unknown-prefix", "STALE"),
        ("undefined-variable", "NEVER_DEFINED"),
        ("malformed-pattern", "{{[0-9+}}"),
    ]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("CHECK_NEXT: ret", "CHECK-NEXT: ret"),
        ("CHECK NEXT: ret", "CHECK-NEXT: ret"),
        ("CHECKNEXT: ret", "CHECK-NEXT: ret"),
        ("check-next: ret", "CHECK-NEXT: ret"),
        ("CHECK-LABLE: @first", "CHECK-LABEL: @first"),
        ("CHECK-NOT; ret", "CHECK-NOT: ret"),
        ("CHECK-DAG-NOT: ret", "CHECK-NOT: ret"),
        ("CHECK-COUNT2: ret", "CHECK-COUNT-2: ret"),
        ("CHECK{LITERL}: ret", "CHECK{LITERAL}: ret"),
        ("CHECK : ret", "CHECK: ret"),
        ("CHECK ret void", "CHECK: ret void"),
        ("CHECk: ret", "CHECK: ret"),
        ("// CHECK-NXT: ret", "// CHECK-NEXT: ret"),
        ("CHECK-LABEL: define {{[^@]+}}@frist", "CHECK-LABEL: define {{[^@]+}}@first"),
        ("CHEK: ret", "CHECK: ret"),
        ("CHECK2: ret", "CHECK: ret"),
        ("CHECK: [[VALUE:.*]] [[VALEU]]", "CHECK: [[VALUE:.*]] [[VALUE]]"),
        ("CHECK: [[#N]]", "CHECK: [[#N:]]"),
        ("CHECK: {{[0-9+}}", "CHECK: {{[0-9]+}}"),
        ("CHECK: {{.*}", "CHECK: {{.*}}"),
        ("CHECK: [[1, 2], [3]]", "CHECK{LITERAL}: [[1, 2], [3]]"),
        ("CHECK-NEXT:", "CHECK-EMPTY:"),
        ("CHECK-EMPTY: ret", "CHECK-NEXT: ret"),
        ("CHECK-LABEL: [[X:.*]]", "CHECK: [[X:.*]]"),
        ("CHECK-LABEL: @frist(", "CHECK-LABEL: @first("),
    ],
)
def test_the_preferred_fix(written, meant):
    document = Document(lit("CHECK: define", written))
    (found,) = checker.check(document)
    assert applied(document, found.fixes()[0].edits) == lit("CHECK: define", meant)


@pytest.mark.parametrize(
    "line",
    [
        "NOTE: %x is dead",
        "TODO-NEXT: ret i32 %x",
        "xCHECK-NEXT: ret",
        "COM: CHECK-NEXT: [[X]]",
        "PR123: crash",
        "Check: that nothing moves",
        "Check that nothing moves",
        "CHECK that the call is kept",
        "Checks: none",
        "Check: %x folds to zero",
        "CHECK-NOT lines make sure that nothing is left",
        "CHECK-DAG because the order varies",
        "GOAL: add i32 %x, 1",
        "REASON: %x may overflow",
        "ISSUE: #1234",
        "Post-DAG: nothing",
        "DO-NOT: edit",
        "UTC_ARGS: --disable",
        "CFG: a diamond",
        "CHECK{LITERAL}: [[X]] {{",
        "CHECK: [[[X:.*]], [[X]]] [[@LINE+1]] [[#%x,N:]] [[#mul(@LINE,2)]]",
    ],
)
def test_quiet_lines(line):
    assert not marked(lit("CHECK: define", line) + '@s = global [13 x i8] c"; CHECK-NXT: "\n')


@pytest.mark.parametrize(
    "commands",
    [
        "",
        "; RUN: %check %s\n",
        "; RUN: opt %s | FileCheck %s --check-prefixes=A,%more\n",
        "; RUN: opt %s | env FILECHECK_OPTS=--check-prefix=B FileCheck %s\n",
    ],
)
def test_quiet_where_the_prefixes_are_not_known(commands):
    assert not marked(f"{commands}; B-NEXT: [[X]]\n; CHECK-NXT: {{{{\n{BODY}")


def test_check_is_not_read_once_a_prefix_is_given():
    before = lit("A: define", "<|>CHECK: ret", flags="--check-prefixes=A")
    check_fix(before, lit("A: define", "CHECK: ret", flags="--check-prefixes=A,CHECK"))
    check_fix(before, lit("A: define", "COM: CHECK: ret", flags="--check-prefixes=A"), "Put")
    assert marked(f"; RUN: opt %s\n; CHECK: ret\n{BODY}") == [("unknown-prefix", "CHECK")]
    assert not marked(f"; RUN: grep OWN: %s\n; OWN: ret i32 %x\n{BODY}")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--check-prefixes=CHECK,A", ["A"]),
        ("--check-prefixes=CHECK,A --allow-unused-prefixes", []),
        ("--check-prefixes=CHECK,A --allow-unused-prefixes=false", ["A"]),
        ("\n; RUN: FileCheck %s --check-prefix=A --allow-unused-prefixes", ["A"]),
        ("\n; RUN: not FileCheck %s --check-prefix=A", []),
        ("\n; RUN: FileCheck %S/other --check-prefix=A", []),
    ],
)
def test_an_unused_prefix(flags, expected):
    assert marked(lit("CHECK: ret", flags=flags)) == [("unused-prefix", name) for name in expected]


def test_the_default_prefix_without_a_directive():
    other = "\n; RUN: FileCheck %s --check-prefix=A"
    assert marked(lit("A: ret", flags=other)) == [("unused-prefix", "FileCheck")]
    assert not marked(lit("A: ret", flags="--implicit-check-not=call" + other))
    assert not marked(lit())


@pytest.mark.parametrize("other", ["!x", "y"])
def test_a_prefix_from_one_of_several_conditions(other):
    flags = f"%if x %{{ --check-prefix=A %}} %if {other} %{{ --check-prefix=B %}}"
    assert not marked(lit("A: ret", "B: ret", flags=flags))


def test_a_condition_and_its_negation_do_not_fail_together():
    assert not marked(lit("CHECK: [[T]]", flags="%if x %{ -DT=a %} %if !x %{ -DT=b %}"))


def test_each_part_is_judged_by_the_runs_that_check_it():
    text = (
        "; RUN: split-file %s %t --leading-lines\n"
        "; RUN: opt -S %t/a.ll | FileCheck %t/a.ll --check-prefix=A\n"
        "; RUN: opt -S %t/a.ll | FileCheck %t/checks.txt\n"
        f";--- a.ll\n; A: define\n; CHECK: ret\n{BODY}"
        ";--- checks.txt\nCHECK: define\nCHECK-NXT: ret\n# Check the rest.\n"
    )
    assert marked(text) == [("unknown-prefix", "CHECK"), ("misspelt-directive", "CHECK-NXT:")]


def test_a_configuration_may_allow_unused_prefixes(tmp_path):
    test = lit("CHECK: ret", flags="--check-prefixes=CHECK,A")
    allowing = "raise SystemExit\nflags = 'FileCheck --allow-unused-prefixes'\n"
    names = ("a/t.ll", "a/deep/t.ll", "a/off/t.ll", "a/suite/t.ll", "b/t.ll")
    configurations = {
        "a/lit.local.cfg": allowing,
        "a/off/lit.local.cfg": "flags = '--allow-unused-prefixes=false'\n",
        "a/suite/lit.cfg.py": "",
        "b/lit.local.cfg": "# --allow-unused-prefixes\n",
    }
    write(tmp_path, dict.fromkeys(names, test) | configurations)
    found = ll_lsp("check", "--format=json", *names, cwd=tmp_path).json
    assert {each["path"] for each in found} == set(names[2:])


@pytest.mark.parametrize(
    ("lines", "flags", "expected"),
    [
        (["CHECK: [[X]] [[#N]]"], "-DX=1 -D#N=2", []),
        (["CHECK: [[#X]]"], "-DX=1", ["X"]),
        (["CHECK-NOT: [[X]]", "CHECK: [[X:.*]]"], "", []),
        (["CHECK: [[X:.*]] [[$Y:.*]]", "CHECK-LABEL: a", "CHECK: [[X]] [[$Y]]"], "", []),
        (["CHECK: [[X:.*]] [[$Y:.*]]", "CHECK-LABEL: a", "CHECK: [[X]] [[$Y]]"], "-enable-var-scope", ["X"]),
        (["A: [[X:.*]]", "CHECK: [[X]]"], "\n; RUN: FileCheck %s --check-prefixes=CHECK,A", ["X"]),
    ],
)  # fmt: skip
def test_a_variable_needs_a_definition_in_each_run(lines, flags, expected):
    assert marked(lit(*lines, flags=flags)) == [("undefined-variable", name) for name in expected]


def test_a_misspelt_line_is_the_only_finding_about_what_it_leaves_out():
    found = marked(lit("CHEK: [[X:%.*]] = add", "CHECK-NEXT: [[X]]"))
    assert found == [("misspelt-directive", "CHEK:")]


def test_a_continuation_needs_a_match_before_it():
    check_fix(lit("CHECK-DAG: a", "<|>CHECK-SAME: b"), lit("CHECK-DAG: a", "CHECK: b"))


@pytest.mark.parametrize(
    "label",
    [
        "@first.cold.1(",
        "@llvm.smax.i32(",
        "define void @fir",
        "@fir",
        "@outlined_ir_func_0(",
        "{{@a(b)}}",
    ],
)
def test_a_label_may_name_what_a_pass_makes(label):
    assert not marked(lit(f"CHECK-LABEL: {label}"))


def test_an_ignore_comment_covers_the_check_line_below_it():
    document = Document(lit("CHECK: a", "CHECK-NXT: b", "CHECK-NXT: c"))
    on_this_line = ignoring_fixes(document, checker.check(document)[0])[0]
    document = Document(applied(document, on_this_line.edits))
    (left,) = checker.reported(document, Settings().selection)
    assert document.buffer.line(document.buffer.range(left.span).start.line).endswith("c")


def test_findings_follow_an_edit_to_the_run_line():
    document = Document(lit() + "; A-LABEL: @first(\n")
    assert len(checker.check(document)) == 2
    end = Position(0, len(document.buffer.line(0)))
    document.edit(Range(end, end), "--check-prefix=A")
    assert not checker.check(document)


def test_a_template_is_checked_as_sed_fills_it_in():
    text = (INPUTS / "sed-ixlen.ll").read_text()
    assert not marked(text)
    assert "syntax" in codes(text.replace("sed 's/iXLen/i32/g'", "sed 's/iX.en/i32/g'"))


def test_a_template_may_anchor_and_escape_its_text():
    text = r"""
        ; RUN: sed -e 's/^;ON //' -e 's/\[OP\]/add/' %s | llc
        define i32 @f(i32 %value) {
        ;ON %r = [OP] i32 %value, 1
          ret i32 %r ;ON the way out
        }
    """
    assert not marked(source(text))
    assert marked(source(text).replace("%value, 1", "%valeu, 1")) == [("undefined-value", "%valeu")]


def test_a_finding_in_a_template_is_placed_and_fixed_in_the_tests_own_text():
    text = """
        ; RUN: cat %s | sed -e 's/iXLen/i32/g;s,;ON ,,' -e "s/ATTRS/nounwind cold/" | llc
        define iXLen @f(iXLen %value) ATTRS {
          ;ON %r = add iXLen %value, 1
          %s = add iXLen %r, %valeu
        ;                    ^^^^^^ error[undefined-value] (fix)
          ret iXLen %s
        }
    """
    check_diagnostics(text, judge=False)
    check_fix(text.replace("%valeu", "<|>%valeu"), text.replace("%valeu", "%value"), judge=False)


def test_a_large_test_has_the_same_findings():
    prelude = "from ll_lsp.store import read_ahead; read_ahead.MAX_HELD_TEXT = 10"
    text = (INPUTS / "sed-ixlen.ll").read_text() + "; CHECK-NXT: ret\n"
    (found,) = ll_lsp("check", "--format=json", "-", stdin=text, prelude=prelude).json
    assert found["code"] == "filecheck-misspelt-directive"
