"""Fixes that go into one round give what they would give one by one."""

import pytest

from ll_lsp.checking import fixing
from ll_lsp.workspace import checker
from tests.fixture import check_fix, fix_titles, source
from tests.llvm_tools import llvm_as

# It needs renumbering, which makes its blocks %3 and %4.
ADDRESSED = """
    define i32 @g(ptr %0) {
      %1 = load ptr, ptr %0
      indirectbr ptr %1, [label %2, label %3]
    2:
      ret i32 1
    3:
      ret i32 2
    }
"""
CASES = {
    "a cast of a name that is defined twice": (
        """
        declare i64 @id(i64)
        define i64 @f() {
          %a = add i32 0, 1
          %a = add i32 %a, 41
          %r = call i64 @id(i32 %a)
          ret i64 %r
        }
        """,
        "zext i32 %a.1 to i64",
    ),
    "another function's block in a moved instruction": (
        """
        define ptr @f(i1 %c) {
          br i1 %c, label %a, label %b
        a:
          %t = select i1 %c, ptr blockaddress(@g, %3), ptr null
          br label %b
        b:
          ret ptr %t
        }
        """
        + ADDRESSED,
        "blockaddress(@g, %4)",
    ),
    "another function's block in a new entry": (
        """
        define ptr @f(i32 %x) {
          %1 = add i32 %gone, 1
          switch i32 %x, label %2 [ i32 0, label %2 ]
        2:
          %3 = phi ptr [ blockaddress(@g, %2), %0 ]
          ret ptr %3
        }
        """
        + ADDRESSED,
        "%2 = phi ptr [ blockaddress(@g, %3), %0 ], [ blockaddress(@g, %3), %0 ]",
    ),
    "a type with a value's number": (
        """
        %0 = type { i32 }
        %1 = type { i64, i64 }
        %2 = type { i8, i8 }
        declare void @g(ptr, %2, ...)
        define i32 @f(ptr %p) {
          %1 = call i32 (ptr, %2, ...) @g(ptr %p, %2 zeroinitializer)
          %2 = load i32, ptr %p
          ret i32 %2
        }
        """,
        "  call void (ptr, %2, ...) @g(ptr %p, %2 zeroinitializer)\n  %1 = load",
    ),
    "a number in a cast and a removal above it": (
        """
        define i64 @f(ptr %p) {
          %1 = add i32 %gone, 1
          %2 = load i32, ptr %p
          ret i64 %2
        }
        """,
        "zext i32 %1 to i64",
    ),
    "a phi above the branch to its deleted block": (
        """
        define i32 @f(i1 %c) {
          br label %head
        head:
          %i = phi i32 [ 0, %0 ], [ 1, %5 ]
          br i1 %c, label %5, label %out
        out:
          ret i32 %i
        }
        """,
        "[ 0, %0 ]\n  br label %out",
    ),
    "a label that was changed": (
        """
        define i32 @f(i1 %c) {
          br i1 %c, label %then, label %join
        other:
          br label %join
        join: ; preds = %then, %0
          %r = phi i32 [ 7, %then ], [ 0, %0 ]
          ret i32 %r
        }
        """,
        "label %other, label %join\nother:\n  br label %join\njoin: ; preds = %other, %0\n  %r = phi i32 [ 7, %other ]",
    ),
    "a load that is repeated after a store": (
        """
        define i32 @f(ptr %p) {
          %1 = load i32, ptr %p
          store i32 5, ptr %p
          %1 = load i32, ptr %p
          ret i32 %1
        }
        """,
        "%2 = load i32, ptr %p\n  ret i32 %2",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_each_name_keeps_its_meaning(case):
    text, wanted = CASES[case]
    fixed = fixing.fix_all(source(text), None, True, checker.check).text
    assert wanted in fixed
    assert llvm_as(fixed).accepted


@pytest.mark.parametrize(("used", "after"), [("%1", "%deleted.1"), ("%2", "%1"), ("%3", "%2")])
def test_taking_the_number_off_a_void_call_moves_no_use(used, after):
    template = "declare i32 @h()\ndefine i32 @f(ptr %p) {{\n  {}call void %p()\n  call i32 @h()\n  call i32 @h()\n  ret i32 {}\n}}"
    text = template.format("<|>%1 = ", used)
    assert fix_titles(text) == ["Remove `%1 =` and renumber"]
    document_after = template.format("", after)
    only_that = lambda document: [d for d in checker.check(document) if d.code == "named-void"]  # noqa: E731
    assert fixing.fix_all(text.replace("<|>", ""), None, True, only_that).text == document_after


def test_a_hidden_block_leaves_the_comments_of_its_successors():
    check_fix(
        "define void @f() {\n  br label %2\n  <|>br label %2\n2: ; preds = %0, %1\n  ret void\n}",
        "define void @f() {\n  br label %1\n1: ; preds = %0\n  ret void\n}",
    )
