"""Unusual but sound IR, of kinds that compilers write."""

import pytest

from ll_lsp.ide.rename import renamable, rename
from ll_lsp.model import Document
from tests.cli.command import ll_lsp, write
from tests.fixture import check_code, check_diagnostics, check_fix, codes, source
from tests.ide.rewrites import applied
from tests.ide.support import cursor


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_quoted_name_may_span_lines(newline):
    text = """
        $"c~" = comdat any
        %"t~" = type { i8 }
        define ptr @"f~~x"(%"t~" %"a~b") comdat($"c~") {
          %"v~" = extractvalue %"t~" %"a~b", 0
          br label %"next~"
        "next~":
          store i8 %"v~", ptr @".const.~"
          ret ptr @"f~~x"
        }
        @".const.~" = global i8 0
    """
    check_diagnostics(source(text).replace("~", "\n").replace("\n", newline))


def test_a_raw_newline_in_a_name_is_the_escaped_one():
    check_diagnostics('@"a\n" = global i8 0\n@p = global ptr @"a\\0A"')
    check_code('@"a\n" = global i8 0\n@p = global ptr @"b\n"', "undefined-global")


def test_a_name_that_spans_lines_can_be_renamed():
    at = cursor('@"a\n" = global i8 0\n@p = global ptr <|>@"a\n"\n')
    changes = rename(at.document, at.module, renamable(at)[0], "b")
    assert applied(at.document, changes) == "@b = global i8 0\n@p = global ptr @b\n"


NAMED = 'target datalayout = "e-p1(global):64:64"\n'


def test_a_named_address_space_is_its_number():
    variable = '@g = addrspace("global") global i8 0\n'
    check_diagnostics(NAMED + variable + "@p = global ptr addrspace(1) @g")
    check_code(NAMED + variable + "@p = global ptr @g", "type-mismatch")
    assert "unsupported-syntax" in codes(NAMED + variable, release=21)


def test_an_address_space_that_the_layout_does_not_name():
    check_code('@g = addrspace("global") global i8 0', "invalid-type")
    text = NAMED + '@g = <|>addrspace("globl") global i8 0'
    check_fix(text, NAMED + '@g = addrspace("global") global i8 0')


@pytest.mark.parametrize(("attribute", "found"), [("naked", []), ("", ["argument-count"])])
def test_a_naked_function_takes_any_arguments(attribute, found):
    text = f"""
        define i64 @clone() {attribute} {{
          call void asm sideeffect "movq %rdi, %rax; ret", ""()
          unreachable
        }}
        define i64 @f(i64 %x) {{
          %r = call i64 @clone(i64 %x)
          ret i64 %r
        }}
    """
    assert codes(text) == found


@pytest.mark.parametrize(
    ("object_", "length", "found"),
    [
        ("[200 x i8]", "i8 -56", []),
        ("[199 x i8]", "i8 -56", ["invalid-access"]),
        ("i8, i8 -56", "i8 200", []),
        ("i8, i8 -57", "i8 200", ["invalid-access"]),
    ],
)
def test_lengths_and_counts_are_unsigned(object_, length, found):
    text = f"""
        define void @f() {{
          %a = alloca {object_}
          call void @llvm.memset.p0.i8(ptr %a, i8 0, {length}, i1 false)
          ret void
        }}
    """
    assert codes(text) == found


HUGE = "9" * 5000


@pytest.mark.parametrize("number", [HUGE, f"-{HUGE}", "u0x" + "F" * 4500])
def test_a_huge_integer_in_a_type_that_holds_it(number):
    text = f"""
        @g = global <2 x i20000> <i20000 {number}, i20000 1>
        define i20000 @f(i20000 %x, <2 x i8> %v) {{
          %a = alloca i8, i20000 {number}
          %p = getelementptr i8, ptr %a, i20000 {number}
          %e = extractelement <2 x i8> %v, i20000 {number}
          %q = udiv i20000 %x, {number}
          %s = shl i20000 %q, {number}
          store i8 %e, ptr %p
          call void @llvm.memset.p0.i20000(ptr @g, i8 0, i20000 {number}, i1 false)
          switch i20000 %s, label %end [ i20000 {number}, label %end ]
        end:
          ret i20000 {number}
        }}
    """
    assert set(codes(text)) <= {"invalid-access", "undefined-operation"}


def test_huge_integers_keep_their_values():
    text = "define void @f(i20000 %x) {{\nswitch i20000 %x, label %b [{}]\nb: ret void\n}}"
    cases = "i20000 {}, label %b\ni20000 {}, label %b"
    check_diagnostics(text.format(cases.format(HUGE, HUGE[1:] + "8")))
    assert len(codes(text.format(cases.format(HUGE, f"u0x{10**5000 - 1:X}")))) == 1


def test_a_huge_number_that_is_no_value_is_refused():
    assert codes(f"@g = global i20000 0, align {HUGE}") == ["syntax"]


@pytest.mark.parametrize(
    ("opening", "argument", "release"),
    [('; ModuleID = "m"\n', "%p", 22), ("", '%".1"', 22), ("; ModuleID = 'm'\n", "%p", 14)],
)
def test_the_typed_pointers_of_llvmlite_show_no_age(opening, argument, release):
    text = f'{opening}define i8 @"f"(i32* {argument})\n{{\n%v = load i8, i8* {argument}\n'
    text += "ret i8 %v\n}"
    assert Document(text).modules[0].release == release
    assert codes(text) == ([] if release == 22 else ["type-mismatch"])


UNUSED = "define void @f(i8 %x) {\n  %a = add i8 %x, 1\n  %b = add i8 %x, 2\n  ret void\n}\n"


def test_the_text_format_only_counts_unused_values():
    run = ll_lsp("check", "-", stdin=UNUSED)
    assert (run.status, run.out) == (0, "")
    assert run.err.splitlines() == [
        "Checked 1 file: 2 hints found.",
        "Not shown: 2 `unused-value` hints; see `--select unused-value`.",
    ]
    listed = ll_lsp("check", "--format=json", "-", stdin=UNUSED).json
    assert [bool(entry["fixes"]) for entry in listed] == [True, True]


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        (["--select=unused-value"], ""),
        ([], 'select = ["unused-value"]'),
        ([], 'severity = { unused-value = "info" }'),
    ],
)
def test_unused_values_are_shown_on_request(tmp_path, flags, settings):
    write(tmp_path, {"a.ll": UNUSED, "ll-lsp.toml": settings})
    run = ll_lsp("check", *flags, "a.ll", cwd=tmp_path)
    assert run.out.count("[unused-value]") == 2
    assert "Not shown" not in run.err


@pytest.mark.parametrize(
    ("layout", "type_", "alignment"),
    [
        ("e", "i16", 2),
        ("i16:16:32", "i16", 4),
        ("i8:8:32", "[3 x i8]", 4),
        ("f32:32:128", "float", 16),
        ("p:64:64:128", "ptr", 16),
        ("a:0:256", "{ i8 }", 32),
    ],
)
def test_an_object_without_align_has_the_preferred_alignment(layout, type_, alignment):
    text = f'target datalayout = "{layout}"\ndefine void @f() {{\n%a = alloca {type_}\n'
    text += "store i8 1, ptr %a, align ALIGN\nret void\n}"
    assert codes(text.replace("ALIGN", str(alignment))) == []
    assert codes(text.replace("ALIGN", str(alignment * 2))) == ["invalid-access"]


@pytest.mark.parametrize(
    ("name", "is_llvms"),
    [
        *((name, True) for name in ("__dfsan_arg_tls", "__sancov_gen_.1", "__llvm_gcov_ctr")),
        ('"__profc_a.c:f"', True),
        ("__my_counter", False),
    ],
)
def test_a_sanitizers_own_accesses_break_no_promise(name, is_llvms):
    text = f"""
        @{name} = external global i64
        define void @f() memory(none) {{
          store i64 1, ptr @{name}
          ret void
        }}
    """
    assert codes(text, hints=True) == ([] if is_llvms else ["broken-promise"])
