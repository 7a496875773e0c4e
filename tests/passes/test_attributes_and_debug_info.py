"""Faults that lie in an attribute or in metadata, and the notes on a crash."""

import pytest

from ll_lsp.model import Document
from ll_lsp.workspace import checker
from tests.passes.support import blame, dumps, faults, line_of, log, opt_log, remarks

DROPPED = log("location-dropped")
SOUND = DROPPED[DROPPED.index("; ModuleID", 100) : DROPPED.index("*** IR Dump After DropDbg")]
IN_ANOTHER_SCOPE = SOUND.replace("%0), !dbg !20", "%0), !dbg !26")
TWO = """
    ; ModuleID = 'a'
    define i8 @f() {
      %x = add i8 1, 2
      ret i8 %x
    }

    define void @g() {
      ret void
    }
"""


def test_an_attribute_that_a_pass_wrongly_added():
    assert blame(log("wrong-attribute")) == [("BadAttrPass", "@scale", "broken-promise")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("define", "; Function Attrs: memory(none)\ndefine"),
        ("define", "; Function Attrs: memory(argmem: read)\ndefine"),
        ("(ptr %p", "(ptr readonly %p"),
        ("(ptr %p", "(ptr captures(none) %p"),
    ],
)
def test_an_attribute_in_the_dump_of_one_function(old, new):
    before = "define void @f(ptr %p, i1 %c) #0 {\n  br i1 %c, label %a, label %b\n\na:\n"
    before += "  store ptr %p, ptr @g\n  store i8 0, ptr %p\n  br label %b\n\nb:\n  ret void\n}\n"
    start = f"; ModuleID = 'a'\n@g = global ptr null\n\n{before}\nattributes #0 = {{ }}\n"
    text = dumps("At Start", start, "After BadPass on f", before.replace(old, new))
    assert set(blame(text)) == {("BadPass", "@f", "broken-promise")}


def test_an_attribute_of_a_call_needs_the_whole_module():
    before = "; ModuleID = 'a'\ndefine void @g(ptr %p) {\n  store i8 0, ptr %p\n  ret void\n}\n\n"
    before += "define void @f(ptr %p) {\n  call void @g(ptr %p) #0\n  ret void\n}\n\n"
    before += "attributes #0 = { nounwind }\n"
    text = dumps(
        "At Start", before, "After BadPass on f", before.replace("nounwind", "memory(none)")
    )
    assert blame(text) == [("BadPass", "@f", "broken-promise")]


def test_a_dropped_location():
    [fault] = faults(DROPPED)
    assert blame(DROPPED) == [("DropDbgPass", "@f", "missing-debug-location")]
    assert list(remarks(fault)) == ["LLVM's verifier then stopped the run"]


@pytest.mark.parametrize("when", ["After", "Before"])
@pytest.mark.parametrize("culprit", [1, 57, 130])
def test_a_wrong_scope_is_followed_back_through_a_long_log(when, culprit):
    """Only numbers of metadata differ between these dumps."""
    parts = []
    for index in range(140):
        is_faulty = index >= culprit + (when == "Before")
        module = (IN_ANOTHER_SCOPE if is_faulty else SOUND).replace("line: 2,", f"line: {index},")
        parts += [f"{when} Pass{index} on f", module]
    assert blame(dumps(*parts)) == [(f"Pass{culprit}", "@f", "invalid-debug-info")]


def test_without_the_modules_scope_debug_info_is_blamed_on_a_gap():
    alone = "define void @h() {\n  ret void\n}\n"
    text = dumps(
        *("At Start", SOUND, "After APass on h", alone, "After BPass on [module]", IN_ANOTHER_SCOPE)
    )
    assert blame(text) == [("gap", "@f", "invalid-debug-info")]


@pytest.mark.parametrize("release", [14, 22])
def test_sound_debug_info(release):
    flags = ("-print-changed", "-print-module-scope", "-enable-debugify")
    assert blame(opt_log(release, "kernel.c", *flags)) == []


@pytest.mark.parametrize(
    ("report", "notes"),
    [
        ('Stack dump:\n1.\tRunning pass "globalopt" on module "a"\n', {}),
        ("Bad!\nLLVM ERROR: Broken module found, compilation aborted!\n", {}),
        (
            "Bad!\n  %x = add i8 1, 2\nLLVM ERROR: Broken module found, compilation aborted!\n",
            {"the verifier printed this instruction": "%x = add i8 1, 2"},
        ),
    ],
)
def test_no_note_is_on_the_function_that_merely_came_last(report, notes):
    last = "define void @g() {\n  unreachable\n}\n"
    [fault] = faults(dumps("At Start", TWO, "After APass on g", last) + report)
    assert remarks(fault) == notes


def test_verify_each_names_the_pass():
    report = 'LLVM ERROR: Broken module found after pass "BadPass", compilation aborted!\n'
    assert blame(dumps("At Start", TWO) + report) == [("BadPass", None, "pass-crash")]


def test_warnings_may_come_first_and_leave_a_comment_open():
    warning = "a.c:1:5: warning: unused variable 'x'\n    1 | int x; /* it goes on\n      |     ^\n"
    document = Document(warning * 300 + DROPPED)
    [found] = checker.check(document)
    line = document.buffer.range(found.span).start.line
    assert line == 900 + line_of(DROPPED, "call i32", "DropDbgPass")
