import re

import pytest

from ll_lsp.edit.refusal import Refusal
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.ide.rename import renamable, rename
from tests.compilers import clang
from tests.fixture import source
from tests.ide.rewrites import applied
from tests.ide.support import cursor, places
from tests.llvm_tools import llvm_as


def name_at(at):
    return check_name_at(at.document, at.document.buffer.position(at.chunk, at.offset))


def renamed(text, wanted):
    at = cursor(text)
    return applied(at.document, rename(at.document, at.module, renamable(at)[0], wanted))


NUMBERED = """
    @target = global ptr blockaddress(@f, %3)
    define i32 @f(i32) {
      %2 = add i32 %0, 1
      br label %3
    3: ; preds = %1
      %4 = phi i32 [ %2, %<|>1 ]
      ret i32 %4
    }
"""


def test_a_number_that_gains_a_name_closes_the_gap():
    text = renamed(NUMBERED, "the start")
    assert text == source("""
        @target = global ptr blockaddress(@f, %2)
        define i32 @f(i32) {
        "the start":
          %1 = add i32 %0, 1
          br label %2
        2: ; preds = %"the start"
          %3 = phi i32 [ %1, %"the start" ]
          ret i32 %3
        }
    """)
    assert llvm_as(text).accepted
    back = renamed(text.replace('%"the', '%<|>"the', 1), "1")
    assert back == source(NUMBERED).replace("<|>", "").replace("{\n", "{\n1:\n")


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("@<|>0 = global ptr @1\n@1 = global ptr @0", "@a", "@a = global ptr @0\n@0 = global ptr @a"),
        ("%<|>t = type {}\ndeclare void @f(%t %t)", "u", "%u = type {}\ndeclare void @f(%u %t)"),
        ("$<|>g = comdat any\n@g = global i8 0, comdat", "h", "$h = comdat any\n@g = global i8 0, comdat($h)"),
        ("$g = comdat any\n@<|>g = global i8 0, comdat", "h", "$h = comdat any\n@h = global i8 0, comdat"),
        ("!<|>a = !{!1}\n!1 = !{}", "b c", "!b\\20c = !{!1}\n!1 = !{}"),
        ('!a = !{!<|>1}\n!1 = !{!"!1"}', "7", '!a = !{!7}\n!7 = !{!"!1"}'),
        ("declare void @f() #<|>0\nattributes #0 = { cold }", "#2", "declare void @f() #2\nattributes #2 = { cold }"),
        ('@<|>a = global ptr @"a"', 'q"', '@"q\\22" = global ptr @"q\\22"'),
    ],
)  # fmt: skip
def test_every_kind_of_name(before, wanted, after):
    assert renamed(before, wanted) == after
    assert llvm_as(after).accepted


def test_reaches_broken_lines():
    text = "define void @f(i32 %<|>n) {\n  %x = add i32 %n,\n  ret void\n}"
    assert renamed(text, "m") == text.replace("<|>", "").replace("%n", "%m")


@pytest.mark.parametrize(
    ("text", "wanted", "reason"),
    [
        ("declare void @f(i8 %<|>a, i8 %b)", "b", "defined already"),
        ("define void @f(i8 %<|>a) {\nb:\n  ret void\n}", "b", "defined already"),
        ("define void @f(i8 %<|>a) {\n  ret void\n}", "5", "is `%0`"),
        ("declare void @<|>f()\ndeclare void @g()", '"g"', "defined already"),
        ("declare void @<|>f()", "llvm.f", "reserved"),
        ("declare void @<|>llvm.trap()", "f", "reserved"),
        ("declare void @<|>f()", " ", "empty"),
        pytest.param("declare void @f(i8 %<|>a)", "é" * 513, "1,024 bytes", id="too long"),
        ("!<|>0 = !{}", "name", "another number"),
    ],
)
def test_refuses(text, wanted, reason):
    with pytest.raises(Refusal, match=reason):
        renamed(text, wanted)


def test_refuses_a_runtime_function_that_a_bundle_names():
    text = """
        declare ptr @<|>objc_retainAutoreleasedReturnValue(ptr)
        define void @f(ptr %g) {
          call ptr %g() [ "clang.arc.attachedcall"(ptr @objc_retainAutoreleasedReturnValue) ]
          ret void
        }
    """
    with pytest.raises(Refusal, match="reserved"):
        renamed(text, "retain")


LIT_TEST = """
    ; RUN: opt -S %s | FileCheck %s --check-prefixes=CHECK,FAST
    ; CHECK-LABEL: @f(
    ; CHECK: ret i32 NAME
    define i32 @f(i32 NAME) {
    ; FAST-NEXT: [[X:%x.*]] = add i32 NAME, %x.1 {{%x}}
    ; NOTE: %x is prose
    ; FAST: ret i32 [[X]]
      ret i32 NAME
    }
    ; CHECK-LABEL: @g(
    ; CHECK: [[X:%.*]] = add i32 %x, [[#N:]]
    ; CHECK: ret i32 [[X]], [[#N+1]]
    define i32 @g(i32 %x) {
      ret i32 %x
    }
"""


def test_updates_only_that_functions_check_lines():
    before = LIT_TEST.replace("(i32 NAME", "(i32 %<|>x").replace("NAME", "%x")
    assert renamed(before, "y") == source(LIT_TEST.replace("NAME", "%y"))


def test_a_global_is_updated_in_all_check_lines():
    text = source(LIT_TEST.replace("NAME", "%x"))
    assert renamed(text.replace("i32 @g", "i32 @<|>g"), "h") == text.replace("@g", "@h")


@pytest.mark.parametrize(
    ("use", "expected"),
    [("[[<|>X]]\n", ["5:X", "7:X"]), ("[[<|>X]],", ["11:X", "12:X"]), ("<|>N+1", ["11:N", "12:N"])],
)
def test_a_variable_goes_with_the_definition_above_it(use, expected):
    at = cursor(LIT_TEST.replace(use.replace("<|>", ""), use))
    found = name_at(at).mentions
    assert places(at, [variable.span for variable in found]) == expected
    assert [variable.defines for variable in found] == [True, False]


def test_renames_a_variable_unless_that_would_hide_another():
    at = cursor(LIT_TEST.replace("[[X]],", "[[<|>X]],"))
    name = name_at(at)
    text = applied(at.document, name.renamed("SUM"))
    assert (text.count("[[SUM"), text.count("[[X")) == (2, 2)
    for wanted, reason in (("N", "in use"), ("a.b", "only letters")):
        with pytest.raises(Refusal, match=reason):
            name.renamed(wanted)


def test_a_module_summary_follows():
    text = clang("tokens.c", "-O1", "-flto=thin")
    after = renamed(text.replace(" @main(", " @<|>main(", 1), "start")
    assert 'gv: (name: "start"' in after
    assert llvm_as(after).accepted


def two_functions(before_f="", between="", after_g="", command="opt -S"):
    """`NAME` stands where renaming the parameter of `@g` must reach."""
    f = "define i32 @f(i32 %x) {\n  ret i32 %x\n}\n"
    g = f.replace("@f", "@g").replace("%x", "NAME")
    return f"; RUN: {command} %s | FileCheck %s\n\n{before_f}{f}{between}{g}{after_g}"


OF_F = "; CHECK-LABEL: @f(\n; CHECK: ret i32 %x\n"
OF_G = "; CHECK-LABEL: @g(\n; CHECK: ret i32 NAME\n"


@pytest.mark.parametrize(
    "text",
    [
        two_functions(between=OF_F, after_g=OF_G),
        two_functions(OF_F, OF_G + "\n"),
        two_functions(OF_F + OF_G),
        two_functions(OF_F, after_g="\n" + OF_G),
        two_functions(OF_F, OF_G + "declare void @h()\n"),
        two_functions(OF_F, "; CHECK: ret i32 NAME\n"),
        two_functions(between=OF_F, after_g="; CHECK: ret i32 NAME\n"),
        two_functions(OF_F, "; CHECK: define i32 @g.clone(i32 NAME)\n"),
        two_functions(OF_F.replace("@f(", "f"), after_g="\n" + OF_G.replace("@g(", "g")),
        two_functions(between="; CHECK-LABEL: g:\n; CHECK: mov %x\n", command="llc"),
    ],
)
def test_a_head_says_whose_check_lines_follow(text):
    before = text.replace("g(i32 NAME) {", "g(i32 %<|>x) {").replace("NAME", "%x")
    assert renamed(before, "y") == text.replace("NAME", "%y")


ASSEMBLY = """
    ; RUN: llc < %s | FileCheck %s
    ; CHECK-LABEL: ADD: # @ADD
    ; CHECK: # %BLOCK
    ; CHECK: %0:gr32 = COPY $edi
    ; CHECK: add %eax, 1
    ; CHECK: callq _ADD@PLT
    define void @ADD(i32 VALUE) {
    BLOCK:
      ret void
    }
"""


@pytest.mark.parametrize(
    ("at", "hole", "new"),
    [("void @", "ADD", "sum"), ("(i32 %", "VALUE", "%n"), ("{\n    ", "BLOCK", "start")],
)
def test_assembly_has_symbols_and_block_comments_but_no_values(at, hole, new):
    def filled(text):
        return text.replace("ADD", "add").replace("VALUE", "%0").replace("BLOCK", "entry")

    before = filled(ASSEMBLY).replace(at, at + "<|>")
    assert renamed(before, new) == source(filled(ASSEMBLY.replace(hole, new)))


@pytest.mark.parametrize(
    ("at", "hole", "wanted", "printed"),
    [("(ptr %", "VALUE", "p", "%p"), ("\n%", "TYPE", "T", "%T"), ("(ptr %", "VALUE", "é", r'%"\C3\A9"')],
)  # fmt: skip
def test_a_check_line_tells_a_type_from_a_value_and_spells_as_llvm_prints(
    at, hole, wanted, printed
):
    check = "; CHECK: load TYPE, ptr VALUE"
    text = f"; A test\n%x = type {{}}\ndefine void @f(ptr %x) {{\n{check}\n  ret void\n}}"
    after = renamed(re.sub("TYPE|VALUE", "%x", text).replace(at, at + "<|>"), wanted)
    assert re.sub("TYPE|VALUE", "%x", check.replace(hole, printed)) in after


def test_a_variable_goes_with_its_definition_in_each_run():
    at = cursor("""
        ; RUN: opt -S %s | FileCheck %s \\
        ; RUN:   --check-prefixes=CHECK,A
        ; RUN: opt -S %s | FileCheck %s --check-prefix=CHECK --check-prefix=B
        ; RUN: opt -S %s | FileCheck %s --check-prefix=C
        ; CHECK: [[X:%.*]] = mul
        ; A: [[X:%.*]] = add
        ; B: [[X:%.*]] = sub
        ; C: [[X:%.*]] = xor
        ; CHECK: ret i32 [[<|>X]]
        ; C: ret i32 [[X]]
    """)
    assert places(at, [variable.span for variable in name_at(at).mentions]) == ["6:X", "7:X", "9:X"]
