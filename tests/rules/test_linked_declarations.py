import subprocess
import sys

import pytest

from ll_lsp.analysis.interfaces import interfaces
from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.rules.lint.declaration_mismatch import check_declarations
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
        ("declare void @f(i64)", "define void @f(ptr byval([3 x i64]) %p)", "i64", "`ptr byval([3 x i64])`"),
        ("declare void @f(i64, i64)", "define void @f(ptr byval([3 x i64]) %p)", "(i64, i64)", "`(ptr byval([3 x i64]))`"),
        ("declare i64 @f()", "define void @f(ptr sret([3 x i64]) %p)", "i64", "through `ptr sret([3 x i64])`"),
        ("declare void @f(ptr sret(i128))", "define i64 @f()", "void", "through `ptr sret(i128)`, but b.ll defines it to return `i64`"),
        ("declare void @f(i8 zeroext)", "define void @f(i8 signext %x)", "i8 zeroext", "`signext`"),
        ("@f = external global i32", "@f = global i64 0", "i32", "`i64`"),
        ("declare void @f(i64)", "@f = alias void (), ptr @g\ndefine fastcc void @g()", "@f", "`fastcc`"),
        ("declare void @f(i64)", "@f = alias void (), ptr @a\n@a = alias void (), ptr @g\ndefine internal void @g()", "(i64)", "with `()`"),
    ],
)  # fmt: skip
def test_disagreements_and_their_fix(declaration, definition, marked, words):
    document, (found,) = compare(declaration, definition)
    assert (found.severity, found.span.text) == ("warning", marked)
    assert words in found.message
    fixed = applied(document, found.fixes()[0].edits, declaration)
    assert codes(fixed) == []
    assert compare(fixed, definition)[1] == []


CALLED = "declare void @f()\ndefine void @user() {\n  call void @f()\n  ret void\n}"


def used(type_, use):
    return f"@f = external global {type_}\ndefine void @user(ptr %p) {{\n  {use}\n  ret void\n}}"


@pytest.mark.parametrize(
    ("declaration", "definition", "marked", "words"),
    [
        ("@f = external global i32", "@f = thread_local global i32 0", "@f", "without `thread_local`, but b.ll defines it with it"),
        ("@f = external thread_local(localexec) global i32", "@f = global i32 0", "thread_local(localexec)", "defines it without it"),
        ("@f = external global i32", "@f = thread_local alias i32, ptr @g\n@g = thread_local global i32 0", "@f", "without `thread_local`"),
        (CALLED, "@f = global ptr null", "@f", "called as a function, but b.ll defines it as a variable"),
        (used("ptr", "load ptr, ptr @f"), "define void @f()", "@f", "used as a variable, but b.ll defines it as a function"),
        (used("i32", "store i32 0, ptr @f"), "define void @f()", "@f", "as a function"),
    ],
)  # fmt: skip
def test_disagreements_about_storage(declaration, definition, marked, words):
    _, (found,) = compare(declaration, definition)
    assert (found.severity, found.span.text, found.fixes()) == ("warning", marked, [])
    assert words in found.message


def test_structs_are_compared_by_their_contents():
    declaration = "%S = type { i32 }\ndeclare %S @f()"
    assert compare(declaration, "%S.1 = type { i32 }\ndefine %S.1 @f()")[1] == []
    document, (found,) = compare(declaration, "%S = type { i64 }\ndefine %S @f()")
    assert "`{ i32 }` for the result, but b.ll defines it with `{ i64 }`" in found.message
    fixed = applied(document, found.fixes()[0].edits)
    assert fixed == "%S = type { i32 }\n%S.1 = type { i64 }\ndeclare %S.1 @f()"


@pytest.mark.parametrize(
    ("declaration", "definition"),
    [
        ("declare void @f(i8*)", "define void @f(i32* nonnull %p)"),
        ("declare i32 @f(...)", "define i32 @f(i32 %x)"),
        ("declare void @f(ptr sret(i128), ...)", "define void @f(ptr sret(i128) %p, i32 %x)"),
        ("declare void @_Z1f1S()", "define i32 @_Z1f1S(i64 %x)"),
        ("declare void @f()", "define internal i32 @f()"),
        ("declare void @f()", "define arm_aapcscc void @f()"),
        ("%S = type opaque\ndeclare void @f(%S)", "define void @f({ i8 } %s)"),
        ("%S = type { %S }\ndeclare void @f(%S)", "define void @f({ i8 } %s)"),
        ("@f = external global [0 x i32]", "@f = global [4 x i32] zeroinitializer"),
        ("@f = external global i8", "@f = global i32 0"),
        ("declare void @f()", "@f = global i32 0"),
        (CALLED, '@f = constant [1 x i8] c"\\C3", section ".text"'),
        (CALLED, "@f = ifunc void (), ptr @g\ndefine fastcc ptr @g()"),
        (CALLED, "@f = alias void (), getelementptr (i8, ptr @g, i64 4)\ndefine i8 @g()"),
        (CALLED, "@f = alias void (), ptr @f"),
        ("declare void @f(i64)", "@f = alias void (i64), ptr @g\ndefine void @g(ptr %p)"),
        (used("i32", "store ptr @f, ptr %p"), "define void @f()"),
        (used("i8", "load i8, ptr @f"), "define void @f()"),
        (used("[0 x i32]", "load i32, ptr @f"), "define void @f()"),
        ("@f = external thread_local(initialexec) global i32", "@f = thread_local global i32 0"),
        ("@f = external global i32", "@f = alias i32, ptr @g\n@g = thread_local global i32 0"),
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


def test_fixing_a_definition_reports_the_linked_files_that_it_leaves(tmp_path):
    (tmp_path / "ll-lsp.toml").write_text('linked = [["*.ll"]]')
    (tmp_path / "a.ll").write_text("declare void @f()\n")
    (tmp_path / "b.ll").write_text(
        "define void @f() { ret void }\n"
        "define fastcc void @g() {\n  musttail call fastcc void @f()\n  ret void\n}\n"
    )
    command = [sys.executable, "-m", "ll_lsp", "check", "b.ll", "--fix", "--unsafe-fixes"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert "define fastcc void @f" in (tmp_path / "b.ll").read_text()
    assert result.returncode == 1
    assert "a.ll:1:14" in result.stdout
    assert "b.ll defines it with `fastcc`" in result.stdout
