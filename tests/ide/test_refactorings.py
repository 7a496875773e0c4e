import random

import pytest

from ll_lsp.ide.actions.refactorings import actions
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.model.bodies import function_named
from ll_lsp.model.document import Document
from ll_lsp.store import read_ahead
from ll_lsp.syntax.buffer import Range
from tests.compilers import clang
from tests.fixture import source, with_cursor
from tests.ide.rewrites import applied, printed, rewrites
from tests.ide.support import cursor
from tests.llvm_tools import llvm_as


def offered(text):
    text, position = with_cursor(text)
    document = Document(text)
    return document, {a.title: a for a in actions(document, Range(position, position))}


def after(text, title):
    document, found = offered(text)
    changed = applied(document, found[title].edits())
    assert llvm_as(changed) == (True, "")
    return changed


CHAIN = """
    define void @leaf(i32 %0, ...) {
      store i32 %0, ptr %<|>out
      ret void
    }
    define void @middle() {
      call void (i32, ...) @leaf(i32 1, i8 2)
      ret void
    }
    define void @main() {
      call void @middle()
      ret void
    }
"""


def test_threads_a_parameter_up_to_main():
    title = "Add parameter `ptr %out` to @leaf"
    assert "(i32 1, ptr poison, i8 2)" in after(CHAIN, title)
    assert after(CHAIN, f"{title} and thread it through the callers") == source("""
        define void @leaf(i32 %0, ptr %out, ...) {
          store i32 %0, ptr %out
          ret void
        }
        define void @middle(ptr %out) {
          call void (i32, ptr, ...) @leaf(i32 1, ptr %out, i8 2)
          ret void
        }
        define void @main() {
          call void @middle(ptr poison)
          ret void
        }
    """)


def test_removes_a_parameter_and_renumbers():
    before = """
        define i32 @f(i32 <|>%0, i32 %1) {
          %3 = call i32 @f(i32 %1, i32 %0)
          ret i32 %3
        }
    """
    title = "Remove parameter %0 here and at every call, leaving `poison` in its uses, and renumber"
    expected = "define i32 @f(i32 %0) {\n  %2 = call i32 @f(i32 poison)\n  ret i32 %2\n}\n"
    assert after(before, title) == expected


@pytest.mark.parametrize("parameters", ["<|>i8, i32", "i32, <|>i8"])
def test_removes_a_parameter_whose_number_is_implied(parameters):
    text = f"define void @f({parameters}) {{\n  ret void\n}}\n"
    (title,) = (title for title in offered(text)[1] if title.startswith("Remove"))
    assert after(text, title) == "define void @f(i32) {\n  ret void\n}\n"


CALLED = "declare void @<|>f()\ndefine void @g() {\n  call coldcc void @f()\n  ret void\n}\n"


def test_changes_a_convention_everywhere():
    assert after(CALLED, "Change @f and its calls to `fastcc`").count("fastcc void @f()") == 2


@pytest.mark.parametrize(
    "text", [CALLED + "@p = global ptr @f", CALLED.replace("call coldcc", "musttail call")]
)
def test_leaves_a_function_whose_calls_cannot_all_change(text):
    assert not [title for title in offered(text)[1] if "@f" in title]


def test_names_and_renumbers():
    text = "define i32 @<|>f(i32, i32 %v7) {\n  %7 = add i32 %0, 1\n  ret i32 %7\n}\n"
    assert after(text, "Renumber @f") == text.replace("<|>", "").replace("%7", "%2")
    assert after(text, "Name the unnamed values of @f") == (
        "define i32 @f(i32 %arg0, i32 %v7) {\nbb1:\n  %v7.1 = add i32 %arg0, 1\n  ret i32 %v7.1\n}\n"
    )


def test_a_result_that_a_later_release_drops_stays_unnamed():
    before = """
        declare i1 @llvm.coro.end(i8*, i1)
        define void @<|>f(i8* %0) {
          %2 = call i1 @llvm.coro.end(i8* %0, i1 false)
          ret void
        }
    """
    text = after(before, "Name the unnamed values of @f")
    assert "%0 = call i1 @llvm.coro.end(i8* %arg0" in text
    assert llvm_as(text, 14).accepted


def test_extraction_keeps_the_function_whose_frame_is_recovered():
    at = cursor("""
        define void @parent() {
          %slot = alloca i32
          call void (...) @llvm.localescape(ptr %slot)
          ret void
        }
        define void @<|>filter(ptr %frame) {
          %slot = call ptr @llvm.localrecover(ptr @parent, ptr %frame, i32 0)
          ret void
        }
    """)
    assert llvm_as(extracted(at.function)) == (True, "")


@pytest.mark.parametrize("release", [14, 22])
def test_strips_debug_info_and_nothing_else(release):
    text = after("<|>" + clang("tokens.c", "-O1", "-g", release=release), "Strip debug info")
    assert "!DI" not in text
    assert "dbg" not in text
    assert "!tbaa" in text
    assert "llvm.loop.mustprogress" in text


def test_extraction_takes_comments_along():
    at = cursor("""
        ;--- a.ll
        ; ModuleID = 'a.c'
        source_filename = "a.c"
        ; About @other.
        @other = global i32 0 ; unused
        ; Counts calls.
        @g = global i32 0 ; counter
        ; Apart.

        ; REQUIRES: asserts
        ; Clears it,
        ; RUN: opt -S %s
        /* for good. */
        define void @<|>f() { ; start
          store i32 0, ptr @g
          ret void
        } ; end
        ; Below.
    """)
    assert extracted(at.function) == source("""
        source_filename = "a.c"

        ; Counts calls.
        @g = global i32 0 ; counter

        ; Clears it,
        /* for good. */
        define void @f() { ; start
          store i32 0, ptr @g
          ret void
        } ; end
    """)


def test_extracts_what_a_function_needs():
    at = cursor("""
        %used = type { i32 }
        %unused = type { i8 }
        @0 = global %unused zeroinitializer
        @1 = global %used zeroinitializer
        define void @shared() section "s" {
          store i8 0, ptr @0
          ret void
        }
        define internal void @own() #0 {
          store i32 0, ptr @1
          ret void
        }
        define void @<|>f() {
          call void @shared()
          call void @own()
          ret void
        }
        attributes #0 = { cold }
    """)
    assert extracted(at.function) == source("""
        %used = type { i32 }

        @0 = global %used zeroinitializer

        declare void @shared()

        define internal void @own() #0 {
          store i32 0, ptr @0
          ret void
        }

        define void @f() {
          call void @shared()
          call void @own()
          ret void
        }

        attributes #0 = { cold }
    """)


@pytest.mark.parametrize(
    ("program", "release"), [("tokens.c", 22), ("shapes.cpp", 22), ("relay.c", 14)]
)
def test_llvm_accepts_every_rewrite_of_compiler_output(program, release):
    text = clang(program, "-O1", "-g", release=release)
    kinds = set()
    for title, changed in rewrites(text, random.Random(program), functions=50):
        assert llvm_as(changed, release) == (True, ""), title
        kinds.add(title.split()[0])
        if title.startswith("Renumber"):
            assert printed(changed, release) == printed(text, release)
    assert kinds >= {"Rename", "Name", "Renumber", "Strip", "Extract", "Add", "Change"}


def test_extraction_from_a_skimmed_module_has_each_node_once(monkeypatch):
    nodes = "".join(f"!{n} = distinct !{{!{max(n - 1, 0)}, !{n // 2}}}\n" for n in range(3000))
    text = "define void @f() {\n  ret void, !a !2999\n}\n" + nodes
    whole = extracted(function_named(Document(text).modules[0], "@f"))
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)
    assert extracted(function_named(Document(text).modules[0], "@f")) == whole
