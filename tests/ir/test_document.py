"""Buffers that hold several modules."""

from tests.fixture import codes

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
