"""Buffers that hold several modules."""

from tests.fixture import codes, findings

MODULE = "define void @f() {\n  ret void\n}\n"


def test_an_offload_bundle_is_several_modules():
    marker = "; __CLANG_OFFLOAD_BUNDLE____{}__ {}\n"
    text = "".join(
        marker.format("START", t) + MODULE + marker.format("END", t) for t in ("hip", "host")
    )
    assert codes(text) == []
    assert codes(text + "@p = global ptr @f\n") == ["undefined-global"]


def test_a_split_file_test_is_several_modules_and_other_files():
    text = f"; RUN: split-file %s %t\n;--- a.ll\n{MODULE};--- notes.txt\nnot IR\n;--- b\n{MODULE}"
    assert codes(text) == []


def test_a_comment_that_looks_like_a_part_splits_nothing():
    assert codes(f"{MODULE};--- data\n@p = global ptr @f\n") == []


def test_a_lit_test_that_expects_rejection_is_not_taken_for_an_old_file():
    for old in ("declare void @f(i8* byval)\n", "@g = global i64 zext (i8 1 to i64)\n"):
        assert codes(old) == []
        assert [d.severity for d in findings("; RUN: not llvm-as < %s\n" + old)] == ["error"]
