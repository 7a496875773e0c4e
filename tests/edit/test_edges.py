"""Mending a branch to a block that is gone, with the phis and comments that name it."""

import pytest

from tests.edit.test_numbering import at, read
from tests.fixture import check_fix, fix_titles, source
from tests.ide.rewrites import printed

PICK = at(read("deleted-block"), "%5\n")
WITHOUT_ENTRY = PICK.replace("<|>", "").replace(", [ %6, %5 ]", "")

SWITCH = source("""
    define i32 @f(i32 %0) {
      switch i32 %0, label %2 [
        i32 1, label <|>%3
        i32 2, label %4
        i32 3, label %3
      ], !prof !0
    2: ; preds = %1
      br label %4
    4: ; preds = %3, %2, %1
      %5 = phi i32 [ 7, %3 ], [ 8, %2 ], [ 9, %1 ]
      ret i32 %5
    }
    !0 = !{!"branch_weights", i32 1, i32 2, i32 3, i32 4}
""")


def changed(text, *pairs):
    text = text.replace("<|>", "")
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


def test_a_numbered_block_has_the_fixes_of_a_named_one():
    named = PICK.replace("%5", "%gone")
    assert fix_titles(PICK) == [
        "Branch only to `%3`",
        "Change to `%7`",
        "Create the block `%5` as `%bb5`",
    ]
    assert fix_titles(named) == [
        "Branch only to `%3`",
        "Change to `%7`",
        "Create the block `%gone`",
    ]


def test_branching_only_to_the_other_successor():
    check_fix(PICK, changed(WITHOUT_ENTRY, ("i1 %0, label %3, label %5", "label %3")))


def test_retargeting_takes_over_the_entry_and_leaves_its_value_dangling():
    check_fix(PICK, changed(PICK, ("label %5", "label %7"), ("%5 ]", "%2 ]")), "Change to")


def test_a_created_block_has_all_the_uses_of_its_number():
    text = PICK.replace(", [ %6, %5 ]", "")
    after = changed(text, ("%5", "%bb5"), ("}", "bb5:\n  unreachable\n}"))
    check_fix(text, after, "Create")


def test_dropping_cases():
    after = changed(
        SWITCH,
        ("    i32 1, label %3\n", ""),
        ("    i32 3, label %3\n", ""),
        (", !prof !0", ""),
        ("%3, %2, %1", "%2, %1"),
        ("[ 7, %3 ], ", ""),
    )
    check_fix(SWITCH, after, "Drop the 2 cases that go there, without its `!prof`")


def test_retargeting_cases_repeats_the_value_that_the_block_has_already():
    after = changed(
        SWITCH,
        ("label %3", "label %4"),
        ("%3, %2, %1", "%1, %1, %2, %1"),
        ("[ 7, %3 ]", "[ 9, %1 ], [ 9, %1 ]"),
    )
    check_fix(SWITCH, after, "Change to `%4`")


def test_a_phi_that_loses_its_last_entry_goes():
    text = source("""
        define i32 @f(i1 %0) {
          br i1 %0, label %2, label <|>%3
        2:
          ret i32 0
        4: ; preds = %3
          %5 = phi i32 [ 1, %3 ]
          %6 = add i32 %5, 1
          ret i32 %6
        }
    """)
    after = changed(
        text,
        ("i1 %0, label %2, label %3", "label %2"),
        ("preds = %3\n  %5 = phi i32 [ 1, %3 ]", "No predecessors!"),
        ("i32 %5", "i32 poison"),
        ("%6", "%5"),
    )
    check_fix(text, after, "Branch only to `%2` and renumber")


INVOKE = source("""
    declare i32 @g()
    define i32 @f() personality ptr @g {
      %1 = invoke i32 @g()
              to label %2 unwind label <|>%3, !note !{}
    2:
      ret i32 %1
    }
""")


def test_an_invoke_without_its_pad_becomes_a_call():
    after = changed(
        INVOKE,
        ("invoke", "call"),
        ("\n          to label %2 unwind label %3, !note !{}", ", !note !{}\n  br label %2"),
    )
    check_fix(INVOKE, after)


def test_a_block_that_lost_its_landingpad_gets_one():
    text = changed(INVOKE, ("%1\n}", "%1\n<|>3:\n  ret i32 0\n}"))
    check_fix(text, changed(text, ("3:\n", "3:\n  %exception = landingpad { ptr, i32 } cleanup\n")))


@pytest.mark.parametrize(("label", "after"), [("0:\n", "0"), ("", "bb0")])
def test_a_loop_at_the_entry_gets_a_block_before_it(label, after):
    check_fix(
        f"define void @f() {{\n{label}  br label <|>%0\n}}",
        f"define void @f() {{\nentry:\n  br label %{after}\n{after}:\n  br label %{after}\n}}",
    )


def test_blocks_whose_address_is_taken_have_all_names_or_all_numbers():
    text = source("""
        @t = constant [2 x i8*] [i8* blockaddress(@f, %1), i8* blockaddress(@f, %2)]
        define void @f(i8* %p) {
          indirectbr i8* %p, [label %1, label <|>%2]
        1:
          ret void
        }
    """)
    after = changed(
        text, ("%1", "%bb1"), ("%2", "%bb2"), ("1:", "bb1:"), ("}", "bb2:\n  unreachable\n}")
    )
    check_fix(text, after, release=14)
    assert "blockaddress(@f, %bb2)" in printed(after, release=14)
