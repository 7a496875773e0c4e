"""What the reading view leaves out, and above all what it does not."""

import re

import pytest

from ll_lsp.ide.reading.choosing import functions_called
from ll_lsp.ide.reading.noise import noise_in
from ll_lsp.ide.reading.view import View, pieces
from ll_lsp.model import Document, all_functions
from ll_lsp.syntax import Position, Range, ast
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.reading_samples import NOISY, QUIET


def view_of(document, checks=True):
    return View(pieces(document, checker.check(document) if checks else []))


def shown(text, checks=True):
    return view_of(Document(text), checks).text


@pytest.mark.parametrize("text", [NOISY, NOISY.replace("\n", "\r\n"), NOISY.rstrip()])
@pytest.mark.parametrize("skims", [False, True])
def test_noise_goes_and_names_are_short(text, skims):
    assert view_of(Document(text, skims=skims)).text.rstrip() == QUIET.rstrip()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("%x, 1, !dbg !8", "%x 1, !dbg !8"),
        ("%x, 1, !dbg !8", "%x, 1, !dbg"),
        ("!DIExpression(), !7)", "!DIExpression(), !7"),
        ("{ nounwind }", "{ nounwind"),
        ("(line: 3,", "(line 3,"),
        ("#0 !dbg !4 {", "#0 !dbg !4 ) {"),
    ],
)
def test_a_line_that_does_not_parse_stays_whole_without_any_check(old, new):
    text = NOISY.replace(old, new, 1)
    [line] = [line for line in text.split("\n") if line not in NOISY.split("\n")]
    lines = shown(text, checks=False).split("\n")
    assert line in lines
    assert "  ret i32 %r" in lines


@pytest.mark.parametrize(
    ("old", "new"),
    [("%x, 1, !dbg !8", "%x, 1, !dbg !99"), ("#dbg_value(i32 %x", "#dbg_value(i32 %gone")],
)
def test_a_line_with_an_error_stays_whole(old, new):
    assert new not in shown(NOISY.replace(old, new), checks=False)
    assert new in shown(NOISY.replace(old, new))


def test_what_only_looks_like_noise_stays():
    text = """@s = constant [12 x i8] c"#0, !dbg !1\\00" ; !dbg !1
@_Z1s = constant [7 x i8] c"@_Z1fv\\00"
module asm "
!0 = nothing"
declare void @llvm.dbg.other(metadata)
define void @f() {
  call void @llvm.dbg.other(metadata !{})
  ret void
}
"""
    assert shown(text, checks=False) == text


def test_an_instruction_that_shares_a_line_with_noise_stays():
    text = "!0 = !{} define void @f() #0 { ret void, !a !0 } attributes #0 = { cold } ; why\n"
    assert shown(text).split() == ["define", "void", "@f()", "{", "ret", "void", "}", ";", "why"]


def test_a_blank_line_between_two_kinds_of_noise_stays():
    text = "@g = global i8 0, !a !{}\n\n; Function Attrs: cold\ndeclare void @f()\n"
    assert shown(text) == "@g = global i8 0\n\ndeclare void @f()\n"


def test_pasted_instructions():
    text = "  %a = add i8 %x, 1, !dbg !4\n  ret i8 %a, !dbg !5\n"
    assert shown(text, checks=False) == "  %a = add i8 %x, 1\n  ret i8 %a\n"


def test_each_module_of_a_bundle_is_shown_and_other_parts_are_left_alone():
    parts = f"; RUN: split-file %s %t\n;--- a.ll\n{NOISY};--- notes.txt\n!0 = !{{}}\n;--- b.ll\n"
    text = shown(parts + NOISY)
    assert text.count(QUIET.rstrip()) == 2
    assert ";--- notes.txt\n!0 = !{}\n" in text


def test_a_log_keeps_its_banners_and_a_paste_tells_its_callees_apart():
    body = "define void @g() #0 {\n  call void @_Z1fi(i32 1), !a !1\n  call void @_Z1fl(i64 1)\n"
    body += "  ret void\n}\n"
    banner = "; *** IR Dump After DCEPass on g ***\n"
    quiet = shown(body, checks=False)
    assert re.findall('@"(.*)"', quiet) == ["f(int)", "f(long)"]
    assert shown((banner + body) * 2) == (banner + quiet) * 2


@pytest.mark.parametrize(("release", "level"), [(22, "-O0"), (22, "-O2"), (14, "-O1")])
def test_every_instruction_of_real_output_is_shown_and_leads_back(release, level):
    document = Document(clang("guard.cpp", "-g", level, release=release))
    buffer, view = document.buffer, view_of(document, checks=False)
    lines = view.text.split("\n")
    code = [
        each
        for function in all_functions(document.modules[0])
        for each in function.statements
        if isinstance(each.node, ast.Instruction) and "@llvm.dbg." not in each.callee_name
    ]
    assert code
    for each in code:
        line = buffer.range(each.span()).start.line
        at = view.line_for(buffer, line)
        assert each.node.keyword.text in lines[at]
        assert view.original(buffer, Position(at, 0)) == (line, 0)
    assert not re.search(r"!dbg|#dbg|call void @llvm.dbg|#[0-9]+\b(?!\")|!DI|@_Z", view.text)


def test_a_column_after_a_short_name_leads_to_the_same_word():
    document = Document(NOISY)
    view = view_of(document)
    line, text = next(each for each in enumerate(view.text.split("\n")) if "= call" in each[1])
    for word, original in ("%sum", "%sum"), ("twice", "@_ZN4"):
        found = view.original(document.buffer, Position(line, text.index(word)))
        assert document.buffer.line(found.line)[found.column :].startswith(original)


def test_a_view_survives_an_edit_elsewhere_and_refuses_an_edited_part():
    document = Document(NOISY)
    view = view_of(document)
    at = Position(QUIET.split("\n").index("  ret i32 %r"), 0)
    document.edit(Range(Position(0, 0), Position(0, 0)), "; one\n; two\n")
    found = view.original(document.buffer, at)
    assert "ret i32 %r" in document.buffer.line(found.line)
    document.edit(Range(found, found), " ")
    assert view.original(document.buffer, at) is None


def test_noise_by_range():
    document = Document(NOISY)

    def on(text):
        line = Position(NOISY[: NOISY.index(text)].count("\n"), 0)
        return [span.text for span in noise_in(document, Range(line, line))]

    assert on("define") == ["#0", "!dbg !4"]
    assert on("%sum = ") == [", !dbg !8"]
    assert on("Function Attrs") == ["; Function Attrs: nounwind"]
    assert on("!3 = ") == ["!3 = !DISubroutineType(types: !{})"]
    assert on("entry:") == []


NAMES = ["_ZN4shop4Cart3addEi", "_ZN4shop4Cart3addEl", "_ZNSt6vectorIiSaIiEE4sizeEv", "size", "0"]


@pytest.mark.parametrize(
    ("typed", "chosen"),
    [
        ("_ZN4shop4Cart3addEi", [0]),
        ("@_ZN4shop4Cart3addEl", [1]),
        ("Cart::add", [0, 1]),
        ("add", [0, 1]),
        ("shop::Cart::add", [0, 1]),
        ("Cart::add(long)", [1]),
        ('@"Cart::add(int)"', [0]),
        ("vector<…>::size", [2]),
        ("vector<...>::size", [2]),
        ("std::vector::size", [2]),
        ("size", [3]),
        ("@0", [4]),
        ("dd", []),
        ("", []),
    ],
)
def test_choosing_a_function(typed, chosen):
    lines = [f"declare void @{name}()" for name in NAMES]
    found = functions_called(Document("\n".join(lines)), typed)
    assert [span.text for span in found] == [lines[index] for index in chosen]
