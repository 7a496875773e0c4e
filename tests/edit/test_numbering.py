"""A number is a position: an edit keeps what each use refers to, and prints numbers last."""

from pathlib import Path

import pytest

from ll_lsp.checking import fixing
from ll_lsp.edit.refusal import Refusal
from ll_lsp.workspace import checker
from tests.fixture import check_diagnostics, check_fix, codes, findings, fix_titles, source
from tests.ide.test_rename import renamed
from tests.llvm_tools import llvm_as

INPUTS = Path(__file__).parent / "inputs"


def read(name):
    return (INPUTS / f"{name}.ll").read_text().partition("\n")[2]


def at(text, before):
    assert text.count(before) == 1
    return text.replace(before, "<|>" + before)


def test_deleting_an_instruction_closes_its_own_gap_and_no_other():
    text = read("deleted-slot")
    after = text.replace("  %3 = add i32 0, 0\n", "").replace("%4", "%3")
    check_fix(at(text, "add i32"), after, "Delete instruction and renumber")


def test_removing_the_record_of_a_deleted_slot_changes_no_number():
    record = "  #dbg_declare(ptr <|>%1, !0, !DIExpression(), !0)\n"
    text = read("deleted-slot").replace("  store i32 5", record + "  store i32 5") + "!0 = !{}\n"
    check_fix(text, text.replace(record, ""), "Remove this unused instruction")


def test_a_dangling_use_gets_a_name_when_its_number_is_needed():
    text = read("deleted-value")
    after = text.replace("%3", "%deleted.3").replace("%4", "%3").replace("%5", "%4")
    assert codes(text, release=14) == ["numbering", "undefined-value"]
    fixed = fixing.fix_all(
        text, 14, True, lambda d: [f for f in checker.check(d) if f.code == "numbering"]
    )
    assert fixed.text == after
    assert codes(after, release=14) == ["undefined-value"]


def test_a_gap_is_a_warning_in_a_file_that_seems_to_be_for_a_release_without_gaps():
    check_diagnostics("""
        define i8* @f(i8* %0) {
          %3 = getelementptr i8, i8* %0, i32 1
        ; ^^ warning[numbering] (fix)
          ret i8* %3
        }
    """)


def test_the_entry_block_is_followed_when_a_parameter_takes_its_number():
    text = read("added-parameter")
    fixed = fixing.fix_all(text, None, False, checker.check)
    assert llvm_as(fixed.text).accepted
    assert "%7 = phi i32 [ %5, %4 ], [ 0, %2 ]" in fixed.text
    assert [line.split("; ")[1] for line in fixed.text.split("\n") if "; " in line] == [
        "preds = %2",
        "preds = %4, %2",
    ]
    check_fix(at(text, "%1 ]"), fixed.text, "Renumber")


def test_a_use_of_a_deleted_parameter_does_not_become_one_of_the_entry_block():
    text = "define i32 @f(i32 %0) {\n  %3 = add i32 %0, <|>%1\n  ret i32 %3\n}"
    assert fix_titles(text) == ["Use `%0` instead", "Use `poison` instead"]


def test_a_string_is_not_a_comment():
    text = read("string-is-not-a-comment")
    after = text.replace("  %1 = add i32 1, 2\n", "").replace("%2\n2:", "%1\n1:")
    check_fix(at(text, "add i32"), after, "Delete instruction")


def test_an_implicit_number_is_written_when_it_would_change():
    check_fix(
        "define i32 @f() {\n  %2 = <|>add i32 1, 2\n  add i32 3, 4\n  %4 = add i32 %3, %1\n  ret i32 %4\n}",
        "define i32 @f() {\n  %2 = add i32 3, 4\n  %3 = add i32 %2, %1\n  ret i32 %3\n}",
        "Delete instruction",
    )


def test_a_moved_pad_gets_a_name_if_it_passes_a_number():
    template = source("""
        declare i32 @g()
        define void @f() personality ptr @g {{
          %1 = invoke i32 @g() to label %2 unwind label %3
        2:
          ret void
        3:
          {}
          {}
          resume i8 {}
        }}
    """)
    call = "%4 = call i32 @g()"
    check_fix(
        template.format(call, "%5 = <|>landingpad i8 cleanup", "%5"),
        template.format("%pad5 = landingpad i8 cleanup", call, "%pad5"),
    )


@pytest.mark.parametrize("missing", ["%110", "%deleted.11"])
def test_a_number_is_never_a_misspelling(missing):
    text = f"""
        @t = global ptr blockaddress(@f, {missing})
        define void @f(i32 %deleted.1) {{
          br label %11
        11:
          store i32 {missing}, ptr @t
          ret void
        }}
    """
    titles = [fix.title for found in findings(text) for fix in found.fixes()]
    assert titles and not any(title.startswith("Change to") for title in titles)


@pytest.mark.parametrize(
    "text",
    [
        "define i32 @f(i32 %<|>a) {\n  %r = add i32 %a, %b\n  ret i32 %r\n}",
        "@<|>a = global ptr @b",
    ],
)
def test_a_rename_does_not_capture_a_dangling_use(text):
    with pytest.raises(Refusal, match="is used but not defined"):
        renamed(text, "b")
