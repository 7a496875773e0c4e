"""Real tools' messages, placed as if ll-lsp had found nothing, and dropped where it has."""

import subprocess

import pytest

from ll_lsp.ide.verifier_messages import placed
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.fixture import source
from tests.llvm_tools import tool

BROKEN = """
    define i32 @sound(ptr %p) {
    top:
      %x = load i32, ptr %p
      ret i32 %x
    }
    define i32 @f(i1 %c, ptr %p) {
      br i1 %c, label %l, label %r
    l:
      %x = load i32, ptr %p ; LLVM prints an alignment here
      br label %r
    r:
      %y   = add i32 %x, 1 ; the use
      %z = load i32, ptr %p, !range !7
      ret i32 %y
    }
    define void @h(i32 noalias %q) {
      ret void
    }
    define void @k() {
    e:
      br label %e
    }
    @c = common global i32 1
    !6 = !{i32 1, i32 2}
    !7 = !{i32 1}
"""


def marked(text, program="llvm-as", with_ours=False):
    document = Document(source(text))
    ours = checker.check(document) if with_ours else []
    found = []
    for module in document.modules:
        done = subprocess.run(
            [tool(program), "-disable-output", "-"],
            input="".join(chunk.text for chunk in module.chunks),
            capture_output=True,
            encoding="utf-8",
        )
        found += placed(document.buffer, module.chunks, done.stderr, done.returncode != 0, ours)
    return [(document.buffer.range(d.span).start.line + 1, d.span.text, d.severity) for d in found]


@pytest.mark.parametrize("program", ["llvm-as", "opt"])
def test_verifier_messages_are_placed_by_the_ir_that_they_print(program):
    assert marked(BROKEN, program) == [
        (12, "%y   = add i32 %x, 1", "error"),
        (25, "!7 = !{i32 1}", "error"),
        (16, "@h", "error"),
        (20, "e", "error"),
        (23, "@c", "error"),
    ]


def test_a_parser_message_counts_bytes_and_its_own_modules_lines():
    text = ';--- a.ll\n@a = global i8 0\n;--- b.ll\n@"é😀" = globl i8 0\n'
    assert marked(text) == [(4, "globl", "error")]


def test_discarded_debug_info_is_a_warning():
    assert marked("""
        define void @f() !dbg !4 {
          call void @f()
          ret void
        }
        !llvm.module.flags = !{!0}
        !llvm.dbg.cu = !{!1}
        !0 = !{i32 2, !"Debug Info Version", i32 3}
        !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
        !2 = !DIFile(filename: "a", directory: "")
        !4 = distinct !DISubprogram(name: "f", unit: !1, spFlags: DISPFlagDefinition)
    """) == [(2, "call void @f()", "warning")]


@pytest.mark.parametrize(
    "text",
    [
        BROKEN,
        "@g = globl i8 0\n",
        "define void @f() {\n  %x = add i8 1,\n\n  ; LLVM blames the next line\n  ret void\n}\n",
        "define i8 @f() {\n  ret i8 %gone\n}\n",
    ],
)
def test_what_we_said_is_not_repeated(text):
    assert marked(text)
    assert marked(text, with_ours=True) == []


def test_a_message_that_names_no_ir_goes_at_the_top():
    document = Document("@g = global i8 0\n")
    (found,) = placed(document.buffer, document.buffer.chunks, "Bad target!\n", True, [])
    assert (found.span.start, found.message) == (0, "Bad target!")
