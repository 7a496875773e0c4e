"""Each construct is tried on the releases on both sides of where it came or went."""

import pytest

from ll_lsp.llvm.releases import DEFAULT
from ll_lsp.model.document import Document
from tests.fixture import check_code, check_diagnostics, check_fix, codes, findings


def body(line):
    return f"define void @f(i8* %p, float* %q, i8 %i, float %x) {{\n  {line}\n  ret void\n}}\n"


ADDED = [
    (8, body("fneg float %x")),
    (8, "declare void @f() addrspace(1)"),
    (9, "declare void @f(<vscale x 1 x i8>)"),
    (9, body("select fast i1 true, float %x, float %x")),
    (9, body("atomicrmw fadd float* %q, float %x seq_cst")),
    (9, body("br label %1\n1:")),
    (9, '@g = global i8 0, partition "a"'),
    (10, body("freeze i8 %i")),
    (10, "define void @f(i8 %0) { ret void }"),
    (10, "declare tailcc void @f()"),
    (11, "@g = external global bfloat"),
    (12, "@g = global i8 poison"),
    (12, "declare void @f() mustprogress"),
    (13, "$c = comdat nodeduplicate"),
    (13, body("cmpxchg i8* %p, i8 0, i8 1 seq_cst seq_cst, align 1")),
    (13, body('call void asm unwind "", ""()')),
    (14, "@g = global i8 0\n@h = global i8* no_cfi @g"),
    (15, "declare ptr @f(ptr)"),
    (15, "@g = global i8 0, no_sanitize_address"),
    (16, 'declare void @f(target("a"))'),
    (16, 'declare void @f(i8 addrspace("A")*)'),
    (16, body("atomicrmw uinc_wrap i8* %p, i8 1 seq_cst")),
    (18, body("or disjoint i8 %i, 1")),
    (18, "@g = global <2 x i8> splat (i8 1)"),
    (18, '@g = global i8 0, code_model "large"'),
    (19, body("trunc nuw i8 %i to i1")),
    (19, body("getelementptr nuw i8, i8* %p, i8 1")),
    (19, "@g = global i8* ptrauth (i8* null, i32 0)"),
    (19, "@g = global i8* getelementptr inrange(0, 1) (i8, i8* null, i8 1)"),
    (20, body("icmp samesign eq i8 %i, 1")),
    (20, body("fpext fast float %x to double")),
    (20, "@g = global i8 0 /* zero */"),
    (21, body("atomicrmw fmaximum float* %q, float %x seq_cst")),
    (22, body("ptrtoaddr i8* %p to i64")),
]
REMOVED = [
    (13, "$c = comdat noduplicates"),
    (13, "deplibs = []"),
    (15, "@g = global i8 udiv (i8 1, i8 1)"),
    (17, "@g = global i8 select (i1 true, i8 1, i8 1)"),
    (18, "@g = global i16 zext (i8 1 to i16)"),
    (18, "declare webkit_jscc void @f()"),
    (19, "@g = global i1 icmp eq (i8 1, i8 1)"),
    (20, "declare void @f(x86_mmx)"),
    (21, "@g = global i8 mul (i8 1, i8 1)"),
]


@pytest.mark.parametrize(("release", "text"), ADDED)
def test_added(release, text):
    check_code(text, "unsupported-syntax", release=release - 1)
    assert f"needs LLVM {release}" in findings(text, release - 1)[0].message
    check_diagnostics(text, release=release)
    check_diagnostics(text)


@pytest.mark.parametrize(("release", "text"), REMOVED)
def test_removed(release, text):
    check_diagnostics(text, release=release - 1)
    check_code(text, "unsupported-syntax", release=release)
    check_code(text, "unsupported-syntax", release=DEFAULT)
    assert f"LLVM {release} removed" in findings(text, DEFAULT)[0].message


@pytest.mark.parametrize(("release", "text"), REMOVED)
def test_removed_syntax_shows_an_older_release(release, text):
    assert Document(text).modules[0].release == release - 1
    assert codes(text) == []
    assert codes(text, hints=True) == ["unsupported-syntax"]


def test_syntax_that_no_one_release_reads_is_an_error():
    check_code("@g = global i8 udiv (i8 1, i8 1)\n@p = global ptr null", "unsupported-syntax")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("; RUN: not llvm-as %s", "the `RUN` line expects LLVM to reject this module"),
        (
            "declare void @g(ptr captures(none))",
            "other syntax in this module needs a later release",
        ),
    ],
)
def test_removed_syntax_says_why_no_older_release_is_assumed(line, cause):
    (found,) = findings(f"{line}\ndeclare void @f(x86_mmx)\n")
    assert found.message == f"LLVM 20 removed `x86_mmx`, and {cause}"


def test_typed_pointers_beside_newer_syntax_are_read_as_ptr():
    check_diagnostics(
        "define i32 @f(i8* %p) memory(read) {\n  %v = load i32, i8* %p\n  ret i32 %v\n}"
    )


def test_fixes():
    check_fix(body("or <|>disjoint i8 %i, 1"), body("or i8 %i, 1"), release=14)
    check_fix("$c = comdat <|>noduplicates", "$c = comdat nodeduplicate", release=DEFAULT)


def test_typed_pointers_get_one_hint():
    check_diagnostics(
        """
        declare i8* @f(i32**)
        ;       ^^^ hint[typed-pointers] (fix)
        declare void @g(i8*)
        """,
        hints=True,
    )
    assert codes("declare i8* @f()", release=14, hints=True) == []
