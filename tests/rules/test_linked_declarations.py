import subprocess
import sys

import pytest

from ll_lsp.ir.document import Document
from ll_lsp.rules import fixing
from ll_lsp.rules.linked_declarations import check_declarations, interfaces
from tests.fixture import codes


def compare(declaration, *definitions):
    document = Document(declaration)
    bodies = [text + " { unreachable }" * ("define" in text) for text in definitions]
    others = [interfaces(Document(text)) for text in bodies]
    found = check_declarations(document, lambda n: [("b.ll", o[n]) for o in others if n in o])
    return document, list(found)


@pytest.mark.parametrize(
    ("declaration", "definition", "marked", "words"),
    [
        ("declare void @f()", "define fastcc void @f()", "@f", "`ccc`, but b.ll defines it with `fastcc`"),
        ("declare coldcc i32 @f(...)", "define i32 @f(i8 %x)", "coldcc", "convention"),
        ("declare void @f(i32)", "define void @f(i32 %a, ptr %b)", "(i32)", "`(i32, ptr)`"),
        ("declare void @f(i32)", "define void @f(i32 %a, ...)", "(i32)", "`(i32, ...)`"),
        ("declare i32 @f()", "define i64 @f()", "i32", "`i32` for the result"),
        ("declare void @f(ptr)", "define void @f(ptr byval(i64) %p)", "ptr", "no `byval` on parameter 1"),
        ("declare void @f(ptr byval(i8))", "define void @f(ptr byval(i64) %p)", "ptr byval(i8)", "8 bytes"),
        ("declare void @f(i8 zeroext)", "define void @f(i8 signext %x)", "i8 zeroext", "`signext`"),
        ("@f = external global i32", "@f = global i64 0", "i32", "`i64`"),
    ],
)  # fmt: skip
def test_disagreements_and_their_fix(declaration, definition, marked, words):
    document, (found,) = compare(declaration, definition)
    assert (found.severity, found.span.text) == ("warning", marked)
    assert words in found.message
    fixed = fixing.apply(declaration, fixing.text_edits(document, found.fixes()[0]))
    assert codes(fixed) == []
    assert compare(fixed, definition)[1] == []


def test_structs_are_compared_by_their_contents():
    declaration = "%S = type { i32 }\ndeclare %S @f()"
    assert compare(declaration, "%S.1 = type { i32 }\ndefine %S.1 @f()")[1] == []
    _, (found,) = compare(declaration, "%S = type { i64 }\ndefine %S @f()")
    assert "`{ i32 }` for the result, but b.ll defines it with `{ i64 }`" in found.message
    assert found.fixes() == []


@pytest.mark.parametrize(
    ("declaration", "definition"),
    [
        ("declare void @f(i8*)", "define void @f(i32* nonnull %p)"),
        ("declare i32 @f(...)", "define i32 @f(i32 %x)"),
        ("declare void @_Z1f1S()", "define i32 @_Z1f1S(i64 %x)"),
        ("declare void @f()", "define internal i32 @f()"),
        ("declare void @f()", "define arm_aapcscc void @f()"),
        ("%S = type opaque\ndeclare void @f(%S)", "define void @f({ i8 } %s)"),
        ("%S = type { %S }\ndeclare void @f(%S)", "define void @f({ i8 } %s)"),
        ("@f = external global [0 x i32]", "@f = global [4 x i32] zeroinitializer"),
        ("@f = external global i8", "@f = global i32 0"),
        ("declare void @f()", "@f = global i32 0"),
    ],
)
def test_silent(declaration, definition):
    assert compare(declaration, definition)[1] == []


def test_an_extension_on_one_side_is_a_hint():
    _, (found,) = compare("declare void @f(i8)", "define void @f(i8 signext %x)")
    assert found.severity == "hint"


def test_one_agreeing_definition_is_enough():
    assert compare("declare void @f()", "define weak i8 @f()", "define void @f()")[1] == []


def test_the_command_line_compares_only_linked_files(tmp_path):
    (tmp_path / "a.ll").write_text("declare void @f()\n")
    (tmp_path / "b.ll").write_text("define fastcc void @f() { ret void }\n")

    def check(configuration):
        (tmp_path / "ll-lsp.toml").write_text(configuration)
        command = [sys.executable, "-m", "ll_lsp", "check", "a.ll"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert check('linked = [["a.ll"], ["b.ll"]]').returncode == 0
    result = check('linked = [["*.ll"]]')
    assert result.returncode == 1
    assert "declaration-mismatch" in result.stdout
    assert "expected lists of patterns" in check('linked = ["*.ll"]').stderr
