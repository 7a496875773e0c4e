"""Safe fixes leave a passing lit test passing, under the real lit and FileCheck."""

import pytest

from ll_lsp.ide.actions.upgrade import upgraded
from tests.cli.command import ll_lsp, write
from tests.lit.real_lit import passing
from tests.rules.safety.cases import RUNNABLE, UNRUNNABLE
from tests.rules.safety.offers import chosen, offered, safely_fixed

BODY = """\
declare void @g(ptr)
define void @f() {
  %a = alloca i32
  tail call void @g(ptr %a)
  ret void
}
"""
CHECKS = "; CHECK-LABEL: @f(\n; CHECK: tail call void @g(\n"
RUN = "; RUN: opt -S -passes=instsimplify %s | FileCheck %s\n"
TESTS = {
    "plain.ll": RUN + BODY.replace("  %a =", CHECKS + "  %a ="),
    "last.ll": BODY + "@pad = global i8 0\n" + RUN + CHECKS,
    "grep.ll": "; RUN: opt -S %s | grep 'tail call'\n" + BODY,
    "rejected.ll": "; RUN: not llvm-as %s -o /dev/null\n" + BODY.replace("call", "call nsw"),
    "split.ll": "# RUN: split-file %s %t\n# RUN: opt -S %t/a.ll | FileCheck %t/checks.txt\n"
    f";--- a.ll\n{BODY};--- checks.txt\nCHECK: tail call\n",
}


def test_tests_pass_after_fix_and_would_fail_after_the_unsafe_fixes(tmp_path):
    write(tmp_path, TESTS)
    assert passing(tmp_path) == TESTS.keys()
    ll_lsp("check", "--fix", *TESTS, cwd=tmp_path)
    assert passing(tmp_path) == TESTS.keys()
    ll_lsp("check", "--fix", "--unsafe-fixes", *TESTS, cwd=tmp_path)
    assert passing(tmp_path) == set()


def _as_test(case):
    """A test that the fix would fail: it looks for each line as it is."""
    lines = filter(None, map(str.strip, case.faulty.split("\n")))
    checks = "".join(f"; IR{{LITERAL}}: {line}\n" for line in lines)
    run = "; RUN: grep -v '^;' %s | FileCheck %s --check-prefix=IR --match-full-lines\n"
    return run + case.faulty + checks


def test_no_otherwise_safe_fix_is_applied_to_a_test_that_pins_its_text(tmp_path):
    tests = {}
    for number, case in enumerate((RUNNABLE | UNRUNNABLE).values()):
        text = _as_test(case)
        assert not chosen(text, case.title, case.pinned)[0].safe, case.title
        tests[f"{number}.ll"] = safely_fixed(text, case.pinned)
    write(tmp_path, tests)
    assert passing(tmp_path) == tests.keys()


@pytest.mark.parametrize(
    ("line", "is_test"),
    [
        (";RUN:llc %s", True),
        ('@s = global [1 x i8] c";" ; "quoted" RUN: llc %s', True),
        ("; CHECK-NEXT: tail", True),
        ('@s = global [9 x i8] c"; RUN: %d"', False),
        ("define void @h() {\n  br label %RUN\nRUN:   ; preds = %0\n  ret void\n}", False),
        ("; CHECK that this is right", False),
    ],
)
def test_what_makes_a_file_a_test(line, is_test):
    assert offered(f"{BODY}{line}\n") == {"Remove `tail`": not is_test}


@pytest.mark.parametrize(("last", "safe"), [("", True), (RUN, False)], ids=["program", "test"])
def test_json_says_so_in_a_large_file_too(last, safe):
    prelude = "from ll_lsp.store import read_ahead; read_ahead.MAX_HELD_TEXT = 10"
    text = f"{BODY}@pad = global i8 0\n{last}"
    (found,) = ll_lsp("check", "--format=json", "-", stdin=text, prelude=prelude).json
    assert found["fixes"] == [{"title": "Remove `tail`", "safe": safe}]


def test_a_test_is_upgraded_on_request():
    text = RUN + "declare void @f(i8* nocapture)\n"
    assert upgraded(text) == RUN + "declare void @f(ptr captures(none))\n"
