import re

import pytest

from ll_lsp.ide.formatting import formatted
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from tests.compilers import clang
from tests.fixture import source
from tests.ide.rewrites import applied, format_text

_STRING_COMMENT_OR_GAP = re.compile(r'("[^"]*"|;.*\n)|(, |\n +| = |[()])')


@pytest.mark.parametrize(
    ("program", "flags"), [("tokens.c", ["-O2", "-g"]), ("shapes.cpp", ["-O1"]), ("kernel.c", [])]
)
def test_leaves_llvms_output_alone_and_restores_it(program, flags):
    text = clang(program, *flags)
    assert list(formatted(Document(text))) == []
    spread = _STRING_COMMENT_OR_GAP.sub(lambda m: m[1] or f"{m[2]}\t ", text)
    assert spread != text
    assert format_text(spread) == text


def test_keeps_comments_and_broken_lines():
    before = source("""
        define i32 @f(i32%n){entry: switch i32 %n,label %a[i32 0,label %a] ; why
           ;   CHECK:  this
        a: ; preds = %entry
        %x=add i32 %n,  ; first
              1
             %y  =  add  i32
        ret   i32 %x}
        declare void@g( )""")
    after = source("""
        define i32 @f(i32 %n) {
        entry:
          switch i32 %n, label %a [
            i32 0, label %a
          ] ; why
           ;   CHECK:  this
        a:                                                ; preds = %entry
          %x = add i32 %n,  ; first
              1
             %y  =  add  i32
          ret i32 %x
        }

        declare void @g()
    """)
    assert format_text(before) == after == format_text(after)


def test_indents_a_line_that_follows_a_comment_in_a_statement():
    after = source("""
        define void @f(i32 %n) personality ptr null {
          switch i32 %n, label %b [ ; cases
            i32 0, label %b ; zero
            i32 1, label %b /* one */
         ; two
            i32 2, label %b ; last
          ]

        b:
          invoke void @f(i32 0) ; again
                  to label %b unwind label %c

        c:
          %e = landingpad i32 ; any
                  cleanup
          ret void
        }
    """)
    for indent in ("", "\t", " " * 7):
        before = re.sub(r"(?m)^  +", indent, after)
        assert format_text(before) == after
    assert list(formatted(Document(after))) == []


def test_a_range_changes_only_its_lines():
    document = Document("@a  = global i32 0\n @b  = global i32 0\n @c  = global i32 0\n")
    edits = formatted(document, Range(Position(1, 3), Position(2, 0)))
    assert (
        applied(document, edits) == "@a  = global i32 0\n@b = global i32 0\n @c  = global i32 0\n"
    )


def test_leaves_a_part_that_is_not_ir():
    text = (
        "; RUN: split-file %s %t\n;--- a.ll\n@a  = global i32 0\n;--- b.txt\n@b  = global i32 0\n"
    )
    assert format_text(text) == text.replace("@a  =", "@a =")


def test_leaves_the_prose_of_a_verifiers_message_alone():
    prose = "opt: t.ll: error: input module is broken!\n"
    text = f"{prose}Instruction does not dominate all uses!\n  %a = add i32 %x, 1\n{prose}"
    assert format_text(text.replace("%x, 1", "%x,1")) == text
