"""Calls against their callees."""

import pytest

from tests.fixture import check_code, check_diagnostics, check_fix, codes, findings, fix_titles


def caller(declaration, *lines):
    body = "".join(f"  {line}\n" for line in lines)
    return f"{declaration}\ndefine void @caller(ptr %p, i32 %n) {{\n{body}  ret void\n}}\n"


def check_call_fix(declaration, before, *after, title=None, declared_after=None):
    check_fix(caller(declaration, before), caller(declared_after or declaration, *after), title)


def test_convention_is_marked_on_the_callee_or_on_the_wrong_keyword():
    check_diagnostics("""
        declare fastcc void @f()
        define void @caller() {
          call void @f()
          ;         ^^ warning[convention-mismatch] (fix)
          call coldcc void @f()
          ;    ^^^^^^ warning[convention-mismatch] (fix)
          call cc8 void @f()
          ret void
        }
    """)


def test_convention_finding_points_at_the_callee_and_says_what_happens():
    (found,) = findings(caller("define fastcc void @f() { ret void }", "call void @f()"))
    assert "`unreachable`" in found.message
    assert [note.span.text for note in found.related] == ["fastcc"]
    assert found.fixes()[0].safe


def test_callee_is_found_through_aliases_and_casts():
    check_diagnostics("""
        @other = alias void (), ptr @f
        define coldcc void @f() { ret void }
        define void @caller() personality ptr @f {
          call addrspace(1) void addrspacecast (ptr @f to ptr addrspace(1))()
          ;                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ warning[convention-mismatch] (fix)
          invoke void @other() to label %done unwind label %pad
          ;           ^^^^^^ warning[convention-mismatch] (fix)
        pad:
          %e = landingpad i32 cleanup
          br label %done
        done:
          ret void
        }
    """)


def test_convention_fixes():
    declared = "declare fastcc i8 @f()"
    check_call_fix(
        declared,
        "%r = tail call noundef i8 <|>@f() ; why",
        "%r = tail call fastcc noundef i8 @f() ; why",
    )
    check_call_fix("declare i8 @f()", "call <|>coldcc i8 @f()", "call i8 @f()")
    check_call_fix(
        declared,
        "call i8 <|>@f()",
        "call i8 @f()",
        title="Change",
        declared_after="declare i8 @f()",
    )
    check_fix(
        caller(declared, "call i8 <|>@f()", "call coldcc i8 @f()", "call fastcc i8 @f()"),
        caller(declared, *["call fastcc i8 @f()"] * 3),
        "Make all 2",
    )


def test_no_fix_writes_a_call_to_a_kernel():
    titles = fix_titles(caller("declare amdgpu_kernel void @f()", "call void <|>@f()"))
    assert titles == ["Change `@f` to use the C convention"]


@pytest.mark.parametrize(
    ("declaration", "call", "code"),
    [
        ("declare void @f(ptr, i32)", "call void @f(ptr %p)", "argument-count"),
        ("declare void @f(ptr, ...)", "call void @f()", "argument-count"),
        ("declare void @f()", "call void @f(ptr %p)", "argument-count"),
        ("declare void @f(ptr)", "call void (ptr) @f()", "argument-count"),
        ("declare void @f(i64)", "call void @f(i32 %n)", "argument-type"),
        ("declare void @f(i64, ...)", "call void (i64, ...) @f(i32 %n)", "argument-type"),
        ("declare void @f(ptr addrspace(1))", "call void @f(ptr %p)", "argument-type"),
        ("declare i32 @llvm.ctpop.i32(i32)", "call i32 @llvm.ctpop.i32(ptr %p)", "argument-type"),
        ("declare i64 @f()", "call void @f()", "return-type"),
        ("declare i32 @f(...)", "call i8 (...) @f(i32 %n)", "return-type"),
        ("declare void @llvm.mine(ptr sret(i8))", "call void @llvm.mine(ptr %p)", "abi-mismatch"),
        ("declare void @f(ptr, ...)", "call void @f(ptr %p)", "variadic-mismatch"),
        (
            "declare void @f(ptr, ...)",
            "call void (ptr, i32, ...) @f(ptr %p, i32 1)",
            "variadic-mismatch",
        ),
        ("declare void @f(ptr byval(i128))", "call void @f(ptr byval(i8) %p)", "abi-mismatch"),
        ("declare void @f(i32 inreg)", "call void @f(i32 %n)", "abi-mismatch"),
        ("declare void @f(i32 signext)", "call void @f(i32 zeroext %n)", "abi-mismatch"),
        ("declare signext i8 @f()", "call zeroext i8 @f()", "abi-mismatch"),
        ("define i8 @f() { ret i8 0 }", "call zeroext i8 @f()", "abi-mismatch"),
        ("define void @f(ptr %o) { ret void }", "call void @f(ptr sret(i128) %p)", "abi-mismatch"),
    ],
)
def test_one_finding_for_each_mismatch(declaration, call, code):
    check_code(caller(declaration, call), code)


@pytest.mark.parametrize(
    ("declaration", "call", "hints"),
    [
        ("declare signext i32 @f(i32 signext)", "call i32 @f(i32 %n)", ["abi-mismatch"] * 2),
        ("declare void @f(ptr)", "call void @f(ptr sret(i128) %p)", ["abi-mismatch"]),
        ("declare void @f(i32)", "call void (i32, ...) @f(i32 %n)", ["variadic-mismatch"]),
        (
            "declare x86_stdcallcc void @_CxxThrowException()",
            "call void @_CxxThrowException()",
            ["convention-mismatch"],
        ),
        ("declare i32 @f(...)", "call i32 (i32, ...) @f(i32 %n)", []),
        ("declare ptr @objc_msgSend(ptr, ...)", "call void @objc_msgSend(ptr %p, i32 %n)", []),
        ("declare void @_Z1f1S()", "call void @_Z1f1S(ptr %p)", []),
        ("declare void @f(ptr byval({i32, i32}))", "call void @f(ptr byval(i64) %p)", []),
        ("", "call fastcc void %p(i32 1)", []),
    ],
)
def test_what_compilers_write_is_at_most_a_hint(declaration, call, hints):
    check_diagnostics(caller(declaration, call))
    assert codes(caller(declaration, call), hints=True) == hints


TYPED = """
    declare void @f(i8*)
    define void @caller(i32* %p) {{
      {}
      ret void
    }}
"""


@pytest.mark.parametrize(("release", "severity"), [(14, ["error"]), (None, ["warning"]), (22, [])])
def test_a_pointee_mismatch_is_judged_by_the_release(release, severity):
    assert [
        d.severity for d in findings(TYPED.format("call void @f(i32* %p)"), release)
    ] == severity


def test_a_cast_of_the_callee_may_change_pointees_but_not_the_count():
    check_diagnostics(
        TYPED.format("call void bitcast (void (i8*)* @f to void (i32*)*)(i32* %p)"), 14
    )
    check_fix(
        TYPED.format("call void bitcast (void (i8*)* @f to void ()*)<|>()"),
        TYPED.format("call void @f(i8* poison)"),
        release=14,
    )


def test_typed_pointer_argument_is_cast():
    after = "%p.bitcast = bitcast i32* %p to i8*\n      call void @f(i8* %p.bitcast)"
    check_fix(TYPED.format("call void @f(<|>i32* %p)"), TYPED.format(after), release=14)


def test_missing_argument_prefers_the_like_named_parameter_and_puts_poison_last():
    text = """
        declare void @step(ptr %cell, ptr %tracker)
        define void @kernel(ptr %cell, ptr %tracker, ptr %other) {
          call void @step<|>(ptr %cell)
          ret void
        }
    """
    assert fix_titles(text) == ["Pass `%tracker`", "Pass `%other`", "Pass `%cell`", "Pass `poison`"]


def test_missing_arguments_go_where_they_belong():
    check_call_fix(
        "declare void @f(i32 signext, ptr)",
        "call void @f<|>(ptr %p)",
        "call void @f(i32 signext %n, ptr %p)",
    )
    check_call_fix(
        "declare void @f(ptr %q, ptr %p)",
        "call void @f<|>(ptr %p)",
        "call void @f(ptr poison, ptr %p)",
        title="Pass `poison`",
    )
    check_call_fix(
        "declare void @f(i32, double)", "call void @f<|>()", "call void @f(i32 %n, double poison)"
    )


def test_surplus_argument_is_dropped_or_becomes_a_parameter():
    check_call_fix(
        "declare void @f(i32)", "call void @f(<|>ptr %p, i32 %n)", "call void @f(i32 %n)"
    )
    check_call_fix(
        "define void @f(i32 %0) { ret void }",
        "call void @f(i32 %n, <|>ptr %p)",
        "call void @f(i32 %n, ptr %p)",
        title="Add",
        declared_after="define void @f(i32 %0, ptr %p) { ret void }",
    )


def test_argument_is_cast_as_its_parameter_extends():
    check_call_fix("declare void @f(i64)", "call void @f(<|>i32 7)", "call void @f(i64 7)")
    check_call_fix(
        "declare void @f(i64 signext)",
        "call void @f(<|>i32 %n)",
        "%n.sext = sext i32 %n to i64",
        "call void @f(i64 signext %n.sext)",
    )


def test_result_is_cast_for_its_uses_without_shifting_numbers():
    check_fix(
        caller("declare i64 @f()", "%1 = call <|>i32 @f()", "%2 = add i32 %1, 1"),
        caller(
            "declare i64 @f()",
            "%raw1 = call i64 @f()",
            "%1 = trunc i64 %raw1 to i32",
            "%2 = add i32 %1, 1",
        ),
    )


def test_a_result_that_appears_or_goes_keeps_the_numbering_whole():
    for result, before, after in [
        (
            "void",
            ["%1 = call <|>i32 @f()", "%2 = add i32 %n, 1"],
            ["call void @f()", "%1 = add i32 %n, 1"],
        ),
        (
            "i32",
            ["call <|>void @f()", "%1 = add i32 %n, 1"],
            ["%unused = call i32 @f()", "%1 = add i32 %n, 1"],
        ),
    ]:
        check_fix(
            caller(f"declare {result} @f()", *before), caller(f"declare {result} @f()", *after)
        )


def test_variadic_type_is_written_out():
    check_call_fix(
        "declare i32 @f(ptr, ...)",
        "call <|>i32 @f(ptr %p, i32 %n)",
        "call i32 (ptr, ...) @f(ptr %p, i32 %n)",
    )


def test_abi_attribute_fixes():
    declared = "declare void @f(ptr sret(i128))"
    check_call_fix(
        declared, "call void @f(<|>ptr align 8 %p)", "call void @f(ptr sret(i128) align 8 %p)"
    )
    check_call_fix(
        declared,
        "call void @f(<|>ptr %p)",
        "call void @f(ptr %p)",
        title="Change",
        declared_after="declare void @f(ptr)",
    )
    check_fix(
        caller(declared, "call void @f(<|>ptr %p)", "call void @f(ptr %p)"),
        caller(declared, "call void @f(ptr sret(i128) %p)", "call void @f(ptr sret(i128) %p)"),
        "Match `@f` in all 2",
    )
