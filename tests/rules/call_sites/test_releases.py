"""Checks that LLVM added or dropped: the same module, on each side of the change."""

import pytest

from tests.fixture import check_code, check_diagnostics
from tests.rules.call_sites.modules import body, check_accepted, check_rejected

LIFETIME = body("%a = alloca i8", "call void @llvm.lifetime.start.p0(ptr %a)")


@pytest.mark.parametrize(
    ("accepting", "rejecting", "code", "text"),
    [
        (11, 12, "attribute-argument", "declare void @f(i8* byval)"),
        (15, 14, "attribute-argument", "declare void @f() uwtable(sync)"),
        (14, 13, "attribute-argument", "declare void @f(i8* align 1073741824)"),
        (21, 20, "attribute-argument", "declare void @f() memory(errnomem: write)"),
        (16, 17, "attribute-argument", "declare void @f() vscale_range(3, 4)"),
        (10, 9, "misplaced-attribute", "declare void @f(i8* nofree)"),
        (11, 12, "attribute-type", "declare align 8 i32 @f()"),
        (17, 14, "attribute-type", "declare void @f(i8* byval(i32))"),
        (20, 19, "attribute-type", "declare void @f({ float, float } nofpclass(nan))"),
        (16, 15, "attribute-conflict", "declare void @f() readonly writeonly"),
        (22, 21, "string-attribute-value", 'declare void @f() "unsafe-fp-math"="yes"'),
        (19, 18, "string-attribute-value", 'declare void @f() "frame-pointer"="reserved"'),
        (21, 22, "string-attribute-value", 'declare void @f() "target-features"="sse2"'),
        (11, 12, "convention-limit", "declare x86_intrcc void @f(i8*)"),
        (20, 21, "convention-limit", body("call spir_kernel void %p()")),
        (19, 20, "naked-parameter", body("load i8, ptr %p", header="void @f(ptr %p) naked")),
        (13, 14, "inline-asm", body('call void asm "", "*m"(i8* null)', header="void @f()")),
        (22, 21, "intrinsic-signature", LIFETIME),
        (18, 19, "intrinsic-context", body("call void @llvm.va_start(ptr %p)")),
        (17, 18, "intrinsic-operand", body("call ptr @llvm.ptrmask.p0.i32(ptr %p, i32 1)")),
    ],
)
def test_both_sides(accepting, rejecting, code, text):
    check_accepted(text, accepting)
    check_rejected(text, code, rejecting)


def test_a_typed_pointer_without_its_attribute_shows_an_older_file():
    text = """
        define void @f(i32* byval %p) {
          call void asm "", "*m"(i32* %p)
          ret void
        }
    """
    check_diagnostics(text, judge=False)
    check_accepted(text, 11)


def test_a_literal_that_the_newest_release_does_not_need_is_only_a_warning():
    check_diagnostics("""
        declare void @llvm.memcpy.inline.p0i8.p0i8.i64(i8*, i8*, i64, i1)
        define void @f(i8* %p, i64 %n) {
          call void @llvm.memcpy.inline.p0i8.p0i8.i64(i8* %p, i8* %p, i64 %n, i1 false)
          ;                                                               ^^ warning[immediate-argument]
          ret void
        }
    """)


def test_an_old_form_that_is_wrong_before_and_after_its_upgrade_is_an_error():
    load = "<4 x i8> @llvm.masked.load.v4i8.p0v4i8(<4 x i8>* {}, i32 {}, <2 x i1> {}, <4 x i8> {})"
    call = load.format("null", 1, "undef", "undef")
    text = f"declare {load.format(*[''] * 4)}\ndefine void @f() {{\n  call {call}\n  ret void\n}}"
    check_code(text, "intrinsic-signature")


@pytest.mark.parametrize(
    "call",
    [
        "call i32 @llvm.ctlz.i32(i32 %n)",
        "call i32 @llvm.experimental.vector.reduce.add.v2i32(<2 x i32> undef)",
        "call <4 x float> @llvm.x86.sse.sqrt.ps(<4 x float> undef)",
    ],
)
def test_only_the_newest_release_declares_an_old_intrinsic_itself(call):
    text = f"define void @f(i32 %n) {{\n  {call}\n  ret void\n}}"
    check_accepted(text)
    check_accepted(text, 22)
    check_rejected(text, "undefined-global", 19)
    check_rejected(text, "undefined-global", 21)


@pytest.mark.parametrize(
    "call",
    [
        "call i32 @llvm.ctlz.i32(i32 nonnull %n)",
        "call <4 x float> @llvm.x86.sse.sqrt.ps(<4 x float> nonnull undef)",
        "call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 1, i32 nonnull 1, i1 false)",
    ],
)
def test_an_attribute_that_an_upgrade_drops_is_not_judged(call):
    check_accepted(body(call))


@pytest.mark.parametrize(
    "call",
    [
        "call i32 @llvm.ctpop.i32(i32 nonnull %n)",
        "call i32 @llvm.experimental.vector.reduce.add.v2i32(<2 x i32> nonnull undef)",
        "call void @llvm.memset.p0.i64(ptr signext %p, i8 0, i64 1, i32 1, i1 false)",
    ],
)
def test_an_attribute_that_an_upgrade_keeps_is_judged(call):
    check_rejected(body(call), "attribute-type")
