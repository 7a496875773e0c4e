"""A test still passes under lit after a rename, or the rename says where it may not."""

import pytest

from ll_lsp.edit import Refusal
from ll_lsp.edit.printing import applied
from ll_lsp.ide.filecheck.leftovers import left_behind
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.ide.rename import renamable, rename, spelled
from ll_lsp.model import Document
from tests.cli.command import write
from tests.fixture import CURSOR, source, with_cursor
from tests.ide.support import cursor
from tests.lit.real_lit import INPUTS, passing

TWO_PARTS = source("""
    ; RUN: split-file %s %t
    ; RUN: opt -S %t/a.ll | FileCheck %s --check-prefix=A
    ; RUN: opt -S %t/b.ll -o %t/b.out
    ; RUN: FileCheck %t/checks.txt < %t/b.out
    ; A: @f(i32 %x)
    ;--- a.ll
    define void @f(i32 %x) {
      ret void
    }
    ;--- b.ll
    define i32 @f(i32 %x) {
      ret i32 %x
    }
    ;--- checks.txt
    CHECK: @f(
    CHECK: ret i32 %x
""")
FLAGS = source("""
    ; DEFINE: %{check} = FileCheck %s -DTYPE=i32
    ; RUN: llvm-extract -bb 'f:body' -S %s | %{check} --implicit-check-not='call [[TYPE]] @f('
    ; CHECK: define {{.*}}([[TYPE]]
    ; CHECK: body:
    define i32 @f(i32 %x) {
      br label %body
    body:
      %y = add i32 %x, 1
      br label %done
    done:
      ret i32 %y
    }
""")
SLOT = source("""
    ; RUN: llc -mtriple=x86_64 -O0 -stop-after=finalize-isel %s -o - | FileCheck %s
    define void @f(i32, ptr) {
    ; CHECK-LABEL: name: f
    ; CHECK: bb.{{[0-9]+}} (%ir-block.2):
    ; CHECK: %stack.0.slot, {{.*}} into %ir.slot)
    ; CHECK: into %ir.1)
      %slot = alloca i32
      store volatile i32 1, ptr %slot
      store volatile i32 1, ptr %1
      ret void
    }
""")


COMDAT = source("""
    ; RUN: opt -S %s | FileCheck %s
    ; CHECK: $f = comdat any
    ; CHECK: !list = !{}
    $f = comdat any
    define void @f() comdat {
      ret void
    }
    !list = !{}
""")
OPERAND = source("""
    ; RUN: llc -mtriple=x86_64 < %s | FileCheck %s
    ; CHECK: v(%rip), %eax
    @v = dso_local global i32 0
    define i32 @f() {
      %a = load i32, ptr @v
      ret i32 %a
    }
""")
LATER_DEFINITION = source("""
    ; RUN: opt -S %s | FileCheck %s
    ; CHECK: define [[A:i32]]
    ; CHECK-NOT: [[A]] %
    ; CHECK: ret i32 [[A:%y]]
    define i32 @f(i32 %y) {
      ret i32 %y
    }
""")


def given(name):
    return (INPUTS / f"{name}.ll").read_text()


def at(text, before):
    """With the cursor after the last occurrence of some text."""
    head, found, tail = text.rpartition(before)
    assert found
    return head + found + CURSOR + tail


def renamed(text, wanted="other"):
    """The new text, and the lines that are said to be left."""
    plain, position = with_cursor(text)
    document = Document(plain)
    if name := check_name_at(document, position):
        changes, left = name.renamed(wanted), name.left_behind
    else:
        here = cursor(text)
        document, symbol = here.document, renamable(here)[0]
        changes = rename(document, here.module, symbol, wanted)
        left = left_behind(document, here.module, symbol, spelled(symbol.name, wanted), changes)
    lines = {document.buffer.range(span).start.line + 1 for span in left}
    return applied(document, changes), sorted(lines)


def test_tests_pass_after_each_rename(tmp_path):
    cases = [
        *(at(given(name), "define void @") for name in ("rename-run", "rename-split")),
        *(at(given("rename-mir"), word) for word in ("define void @", "ptr %", "\nent")),
        at(given("fix-breaks-test"), "define void @"),
        *(at(given("sed-ixlen"), word) for word in ("iXLen @", "add iXLen %", "ret iXLen %")),
        *(at(TWO_PARTS, word) for word in ("void @", "void @f(i32 %", "i32 @", "i32 @f(i32 %")),
        *(at(TWO_PARTS, word) for word in ("prefix=", "\nCHE")),
        *(at(FLAGS, word) for word in ("i32 @", "\nbo", "-DTY", "; CHE")),
        *(at(COMDAT, word) for word in ("void @", "\n!l")),
        at(OPERAND, "ptr @"),
        at(LATER_DEFINITION, "i32 [[A"),
        *(at(SLOT, word) for word in ("ptr %s", "1, ptr %")),
        *(at(given("assembly"), word) for word in ("; X6", "prefixes=A", "i32 @")),
    ]
    tests = {}
    for number, case in enumerate(cases):
        text, left = renamed(case)
        assert "other" in text
        assert not left or "%ir-block" in text, text
        if not left:
            tests[f"{number}.ll"] = text
    write(tmp_path, tests)
    assert passing(tmp_path) == tests.keys()


def small(*lines, command="opt -S %s"):
    checks = "".join(f"; CHECK: {line}\n" for line in lines)
    body = "define i32 @main(i32 %add) {\nentry:\n  ret i32 %add\n}\n@main.count = global i8 0\n"
    return f"; RUN: {command} | FileCheck %s\n{checks}{body}"


CALLER = "define i32 @g(i32 %add) {\n  %r = call i32 @main(i32 %add)\n  ret i32 %r\n}\n"


@pytest.mark.parametrize(
    ("text", "before", "left"),
    [
        (small("i32 @ma", "ain(", "@m{{.*}}(", "@{{.*}}(", "@ma(", "i32"), "i32 @", [2, 3, 4]),
        (small("ret i32 [[V:%[a-d]+]]", "[[V:%.*]]", "%{{[[:alpha:]]+}}"), "ret i32 %", [2]),
        (small("%{{[0-9]+}}", "%[[#N:]]", "i32 [[#N]]").replace("%add", "%0"), "ret i32 %", [2, 3]),
        (small("%{{(a*)*b}}", "%{{[[a]}}", "%{{a.*.*.*.*z}}"), "ret i32 %", []),
        (small("a") + "; CHECK-NOT: other\n; CHECK-NOT: @other.x\n", "i32 @", [8]),
        (small("a").replace("%s\n", "%s --implicit-check-not=other\n"), "i32 @", [1]),
        (small("%[[V]]").replace("%s\n", "%s -DV=add\n"), "ret i32 %", [1]),
        (small("a", command="grep 'add)' %s"), "ret i32 %", [1]),
        (small("a", command="opt -passes='internalize<preserve-gv=main>' %s"), "i32 @", [1]),
        (small("a", command="opt -passes=main,x<main> %s"), "i32 @", []),
        (small("a", command="llvm-extract -rfunc=^ma %s"), "i32 @", [1]),
        (small("a", command="llvm-link %s %p/Inputs/b.ll"), "i32 @", [1]),
        (small("a", command="llvm-link %s %p/Inputs/b.ll"), "ret i32 %", []),
        (small("main", command="llc"), "i32 @", [2]),
        (small("define i32 @g(", "%add.i = ") + CALLER, "entry:\n  ret i32 %", [3]),
        (small("(i32 %add)", "call i32 @main(i32 %add)") + CALLER, "@g(i32 %", [2, 3]),
        (small("define i32 @main(i32 %add)") + CALLER, "@g(i32 %", []),
        (small("@main.count", "@{{main|f}}(", "@main.cold", "for 'main'"), "i32 @", [3, 4, 5]),
        (small("add i32 %add", "[[add:%.*]]", "%add.i", "[[X:%add]]"), "ret i32 %", [4, 5]),
        (small("entry:", "entry.split:", "entry => exit"), "\nen", [3, 4]),
        (small("a", command="tool --only=main %s"), "i32 @", [1]),
        (small("main:", '.ascii "main"', "DEBUG_VALUE: main:x", command="llc"), "i32 @", [3, 4]),
        (small("a", command="lli %s"), "i32 @", [1]),
        (small("a", command="grep CHECK %s"), "; CH", [1]),
        (small("a").replace("FileCheck %s", "FileCheck %S/checks"), "i32 @", [1]),
        (SLOT.replace("  %slot =", "3:\n  %slot =").replace("block.2", "block.3"), "\n3", [4]),
        (TWO_PARTS.replace("opt -S %t/a.ll", "llvm-link -S %t/a.ll %t/b.ll"), "void @", [2]),
        (TWO_PARTS.replace("%t/checks.txt", "%s --check-prefix=A"), "void @", [5]),
    ],
)
def test_says_where_a_mention_is_left(text, before, left):
    assert renamed(at(text, before))[1] == left


@pytest.mark.parametrize(
    ("wanted", "reason"),
    [
        ("X86", "a prefix already"),
        ("a b", "only letters"),
        ("MY-RUN", "has a meaning"),
        ("COM", "has a meaning"),
        ("ALLOW_RETRIES", "has a meaning"),
        ("Remark", "other lines"),
    ],
)
def test_refuses_a_prefix_that_would_change_the_test(wanted, reason):
    with pytest.raises(Refusal, match=reason):
        renamed(at(given("assembly") + "; Remark: prose\n", "; X6"), wanted)


def test_a_name_that_assembly_would_quote_is_left_to_the_user():
    assert renamed(at(small("main:", command="llc"), "i32 @"), "a-b")[1] == [2]


def test_refuses_one_name_for_a_string_and_a_numeric_variable():
    with pytest.raises(Refusal, match="numeric"):
        renamed(at(small("i[[#A:]]", "[[B:%.*]]"), "[[B"), "A")
