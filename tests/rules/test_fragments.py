"""Functions and instructions that were pasted without their module."""

import os
import random
import re

import pytest

from ll_lsp.analysis.flow import trace
from ll_lsp.checking.finding import Severity
from ll_lsp.checking.selection import Selection
from ll_lsp.edit.printing import applied
from ll_lsp.ide import navigation
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.rename import renamable, rename
from ll_lsp.model import Document, all_functions
from ll_lsp.model.bodies import function_named
from ll_lsp.syntax import Position, Range
from ll_lsp.workspace import checker
from tests.compilers import clang, rustc
from tests.fixture import (
    check_code,
    check_diagnostics,
    check_fix,
    codes,
    findings,
    findings_of,
    source,
)
from tests.ide.sweep import sweep
from tests.llvm_tools import llvm_as

FUNCTIONS_EACH = int(os.environ.get("LL_LSP_PASTES", "3"))

DUMP = """\
define i32 @f(ptr %p) #0 !dbg !10 {
  %q = getelementptr %struct.S, ptr %p, i32 0, i32 1, !dbg !11
  %v = load i32, ptr %q, align 4, !dbg !12, !tbaa !13
  ret i32 %v, !dbg !14
}
"""
JULIA = """\
define void @julia_f(double %x) #0 {
top:
  call void @j_throw_1(ptr @"jl_sym#sqrt.jit", double %x) #13
  unreachable
}
"""
TRIMMED = "define void @f(ptr %p) #3 {\n  store i32 0, ptr %p, !tbaa !12\n  ret void\n}\n"
MESSAGE = "Instruction does not dominate all uses!\n  %a = add i32 %x, 1\n  %b = mul i32 %a, 2\n"
MESSAGES = """\
opt: t.ll: error: input module is broken!
Instruction does not dominate all uses!
  %7 = call i32 @g(i32 %9) #2, !dbg !4
  %3 = phi i32 [ %7, %5 ], [ 0, %loop ]
!4 = !DILocation(line: 1, scope: !5)
Call parameter type does not match function signature!
i64 1
 i32  call void @h(i64 1)
select values cannot have token type
  %7 = call i32 @g(i32 %9) #2, !dbg !4
musttail call must precede a ret with an optional bitcast
  br i1 %c, label %8, label %exit
in function f
LLVM ERROR: Broken function found, compilation aborted!
"""
PASTES = [DUMP, JULIA, TRIMMED, MESSAGE, MESSAGES, MESSAGE + DUMP, "%a = add i32 %x, 1"]


def assert_one_finding_whose_fix_assembles(text, release=22):
    document = Document(text)
    found = findings_of(document)
    assert [each.code for each in found] == ["fragment"], [each.message for each in found]
    assert (found[0].severity is Severity.WARNING) == llvm_as(text, release).accepted
    fixed = applied(document, found[0].fixes()[0].edits, text)
    verdict = llvm_as(fixed, release)
    assert verdict.accepted, verdict.message
    assert codes(fixed) == []


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", PASTES)
def test_a_paste_gets_one_finding(text, line_end):
    assert_one_finding_whose_fix_assembles(text.replace("\n", line_end))


@pytest.mark.parametrize(
    ("compile_", "release"),
    [
        (lambda: clang("guard.cpp", "-O0", "-g"), 22),
        (lambda: clang("tokens.c", "-O2", "-g"), 22),
        (lambda: clang("tokens.c", "-O0", "-g", release=14), 14),
        (lambda: rustc("guard.rs", "-O", "--crate-type=lib"), 22),
    ],
)
def test_functions_cut_from_compiler_output(compile_, release):
    text = compile_()
    functions = re.findall(r"(?:^; Function Attrs.*\n)?^define .*\n(?:.*\n)*?}\n", text, re.M)
    filtered = re.sub(r"^(!|attributes|target|source_filename|declare).*\n", "", text, flags=re.M)
    chosen = random.Random(1).sample(functions, min(FUNCTIONS_EACH, len(functions)))
    for paste in (*chosen, "\n".join(functions), filtered):
        assert_one_finding_whose_fix_assembles(paste, release)


def test_missing_groups_alone_are_a_warning():
    check_diagnostics("""
        define void @f() #0 {
        ;                ^^ warning[fragment] (fix)
          ret void
        }
    """)


def test_the_fix_recovers_attributes_and_guesses_types():
    check_fix(
        """
        ; Function Attrs: noinline memory(argmem: write)
        define void @f(i64 %i) #0 <|>comdat {
          %s = alloca %S
          %e = getelementptr %S, ptr %s, i32 0, i32 1, i64 %i
          store double 1.0, ptr %e
          store i256 0, ptr %s, align 1
          call void @g(ptr @7) #1
          ret void
        }
        """,
        """
        ; These types are guessed from their uses. Their true layouts may differ.
        %S = type { i32, [1 x double], [16 x i8] }
        $f = comdat any

        ; Function Attrs: noinline memory(argmem: write)
        define void @f(i64 %i) noinline memory(argmem: write) comdat {
          %s = alloca %S
          %e = getelementptr %S, ptr %s, i32 0, i32 1, i64 %i
          store double 1.0, ptr %e
          store i256 0, ptr %s, align 1
          call void @g(ptr @unnamed.7)
          ret void
        }

        declare void @g(ptr)
        @unnamed.7 = external global i8
        """,
    )


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("define void @f() {\n  call void @g()\n  ret void\n}", "undefined-global"),
        (JULIA.replace(" #13", " #0") + "attributes #0 = { cold }", "undefined-global"),
        ("declare void @f() #3", "undefined-attribute-group"),
        ("@g = global i8 0\ndefine void @f() #3 {\n  ret void\n}", "undefined-attribute-group"),
        ('source_filename = "a"\n' + TRIMMED.replace(" #3", ""), "undefined-metadata"),
        ("  %a = add i32 1, 1\ndefine void @f() {\n  ret void\n}", "syntax"),
        ("  %a = add i32 1, 1\n  ret void\n}", "syntax"),
    ],
)
def test_a_slip_in_a_module_is_no_fragment(text, code):
    assert set(codes(text)) == {code}


def test_other_faults_in_a_paste_are_found():
    assert codes(DUMP.replace("ret i32 %v", "ret i32 %w")) == ["fragment", "undefined-value"]
    assert codes(MESSAGE + "  %c = zext i32 %b to i8") == ["fragment", "invalid-cast"]
    assert codes(MESSAGE + "  %c = add i32 %b") == ["fragment", "syntax"]


def test_a_pad_in_a_message_is_not_judged_by_its_place():
    text = "Some message.\n  %a = add i32 1, 1\n  %l = landingpad { ptr, i32 }\n          cleanup\n"
    check_code(text, "fragment")
    assert findings(text)[0].fixes() == []


def test_a_message_about_an_instruction_that_does_not_parse_is_still_prose():
    text = "Both operands to a binary operator are not of the same type!\n  %a = add i32 %x, i64 1"
    assert [(each.code, each.span.text) for each in findings(text)] == [("syntax", "i64")]


def reported(text, select=None, ignore="", severity=None):
    chosen = Selection(
        select and frozenset(select.split()), frozenset(ignore.split()), severity or {}
    )
    found = checker.reported(Document(source(text)), chosen)
    return [(d.code, d.severity, d.message.partition("lacks ")[2]) for d in found]


def test_ignoring_a_replaced_code_silences_its_part():
    groups = ("fragment", "warning", "its attribute groups, which LLVM silently takes to be empty")
    assert reported(JULIA, ignore="undefined-global") == [groups]
    assert reported("; ll-lsp: ignore-file[undefined-global]\n" + JULIA) == [groups]
    assert reported(JULIA.replace("#13", "#13 ; ll-lsp: ignore[undefined-global]")) == [groups]
    assert reported(JULIA, ignore="undefined-attribute-group") == [
        ("fragment", "error", "2 globals")
    ]
    assert reported(JULIA, ignore="undefined-attribute-group undefined-global") == []
    assert reported(MESSAGE, ignore="syntax") == []


def test_selecting_and_ignoring_the_fragment():
    assert reported(JULIA, ignore="fragment") == []
    assert reported("; ll-lsp: ignore-file[fragment]\n" + JULIA) == []
    assert reported(JULIA, select="fragment") == reported(JULIA)
    assert reported(JULIA, select="undefined-global") == [("undefined-global", "error", "")] * 2
    assert reported(JULIA, severity={"undefined-global": Severity.HINT})[0][1] == "warning"
    assert reported(JULIA, severity={"fragment": Severity.HINT})[0][1] == "hint"


def test_an_edit_makes_and_unmakes_a_fragment():
    document = Document(JULIA)
    end = Position(document.buffer.line_count - 1, 0)
    before = [each.code for each in checker.check(document)]
    document.edit(Range(end, end), "!0 = !{}")
    assert "fragment" not in [each.code for each in checker.check(document)]
    document.edit(Range(end, Position(end.line, 8)), "")
    assert [each.code for each in checker.check(document)] == before == ["fragment"]


@pytest.mark.parametrize("text", PASTES)
def test_every_feature_anywhere_in_a_paste(text):
    sweep(text, random.Random(text), edits=3, positions=8)


def test_names_in_a_message_lead_to_their_definitions():
    document = Document(MESSAGE)
    (span,) = navigation.definition(cursor_at(document, Position(2, 16)))
    assert document.buffer.range(span).start == Position(1, 2)


def test_names_are_renamed_whether_or_not_they_are_defined():
    for text, position, old in [
        (MESSAGE, Position(1, 3), "%a"),
        (MESSAGE, Position(1, 16), "%x"),
        (DUMP, Position(1, 23), "%struct.S"),
        (JULIA, Position(2, 14), "@j_throw_1"),
    ]:
        at = cursor_at(Document(text), position)
        changes = rename(at.document, at.module, renamable(at)[0], "new")
        assert applied(at.document, changes) == text.replace(old, old[0] + "new")


def test_a_trace_reaches_a_callee_that_is_not_declared():
    (argument,) = function_named(Document(JULIA).modules[0], "@julia_f").arguments
    found = trace(argument.module, argument, backward=False)
    assert (found.declarations, found.complete) == (["@j_throw_1"], True)


def test_a_trace_in_a_message_says_that_it_may_miss_uses():
    module = Document(MESSAGE + "  call void @g(i32 %b)").modules[0]
    (function,) = all_functions(module)
    found = trace(module, function.locals["%a"], backward=False)
    assert (found.declarations, found.complete) == (["@g"], False)


def test_the_missing_data_layout_is_a_part():
    text = DUMP.replace("%struct.S", "{ i32, i64 }")
    assert codes(text, hints=True) == ["fragment"]
    assert "its data layout" in findings(text)[0].message


def test_a_filtered_view_keeps_its_types_and_variables():
    assert_one_finding_whose_fix_assembles("@g = global i8 0\n" + JULIA)


def test_a_guessed_struct_is_as_large_as_a_callee_takes_it_to_be():
    assert_one_finding_whose_fix_assembles(
        "define void @f() #0 {\n  %s = alloca %S\n  call void @g(ptr dereferenceable(68) %s)\n"
        "  ret void\n}"
    )


def test_a_misspelt_intrinsic_is_not_part_of_the_fragment():
    text = "define void @f() #0 {\n  call i8 @llvm.NAME.i8(i8 1), !dbg !1\n  ret void\n}\n"
    assert codes(text.replace("NAME", "ctpopp")) == ["undefined-global", "fragment"]
    assert codes(text.replace("NAME", "julia.own")) == ["fragment"]
