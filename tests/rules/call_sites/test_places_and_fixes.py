"""Where the findings on attributes, calls and intrinsics go, and what their fixes do."""

import pytest

from ll_lsp.checking.finding import Severity
from tests.fixture import CURSOR, check_diagnostics, check_fix, findings, fix_titles
from tests.rules.call_sites.modules import body


def test_a_fault_in_a_group_is_reported_once_and_only_if_it_is_used():
    check_diagnostics("""
        declare void @f() #0
        declare void @g() #0
        attributes #0 = { nounwind optnone }
        ;                          ^^^^^^^ error[attribute-conflict] (fix)
        attributes #1 = { noinline alwaysinline }
    """)


def test_a_group_that_does_not_suit_one_user_is_reported_there():
    check_diagnostics("""
        declare ptr @fine(i64) #0
        declare ptr @f(ptr) #0
        ;                   ^^ error[attribute-type]
        attributes #0 = { allocsize(0) }
    """)


def test_a_misspelt_attribute_is_one_finding():
    check_diagnostics("""
        declare void @f() optnone noinlin
        ;                         ^^^^^^^ error[unknown-attribute] (fix)
    """)


def test_a_wrong_intrinsic_is_reported_at_its_declaration_not_at_each_call():
    check_diagnostics("""
        declare i32 @llvm.ctlz.i32(i32, i8)
        ;                               ^^ error[intrinsic-signature] (fix)
        define void @f() {
          %a = call i32 @llvm.ctlz.i32(i32 1, i8 0)
          %b = call i32 @llvm.ctlz.i32(i32 2, i8 0)
          ret void
        }
    """)


def test_an_uncalled_wrong_intrinsic_gets_a_hint():
    check_diagnostics(
        """
        declare i32 @llvm.trap()
        ;       ^^^ hint[intrinsic-signature] (fix)
        """,
        hints=True,
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("declare void @f() <|>nounwnd", "declare void @f() nounwind"),
        ("declare <|>fastc void @f()", "declare fastcc void @f()"),
        ("declare void @f(i32 <|>lhs)", "declare void @f(i32 %lhs)"),
        ("declare void @f() memory(argmem: <|>reed)", "declare void @f() memory(argmem: read)"),
        ("declare void @f(ptr align <|>12)", "declare void @f(ptr align 4)"),
        ("attributes #0 = { <|>alignstack(8) }", "attributes #0 = { alignstack=8 }"),
        ("declare void @f(i32 <|>nonnull, i8)", "declare void @f(i32, i8)"),
        ("declare <|>nounwind i8 @f()", "declare i8 @f()"),
        ("declare void @f(i32 range(<|>i8 0, 2))", "declare void @f(i32 range(i32 0, 2))"),
        ("declare void @f() <|>optnone", "declare void @f() noinline optnone"),
        (
            'declare void @f() <|>"frame-pointer"="nonleaf"',
            'declare void @f() "frame-pointer"="non-leaf"',
        ),
        ("declare void @f(ptr <|>nocapture)", "declare void @f(ptr captures(none))"),
        ("declare void @f() <|>readnone", "declare void @f() memory(none)"),
        (
            "declare void @f() <|>readonly cold argmemonly",
            "declare void @f() memory(argmem: read) cold",
        ),
        (
            "attributes #0 = { <|>inaccessiblemem_or_argmemonly }",
            "attributes #0 = { memory(argmem: readwrite, inaccessiblemem: readwrite) }",
        ),
        ("declare i32 @llvm.ctpop.i32(<|>i64)", "declare i32 @llvm.ctpop.i32(i32)"),
        ("declare <|>fastcc void @f(...)", "declare ccc void @f(...)"),
    ],
)
def test_one_line_fixes(before, after):
    check_fix(before, after)


def test_a_typed_pointer_supplies_the_attributes_type():
    check_fix("declare void @f(i32* <|>sret)", "declare void @f(i32* sret(i32))", release=14)
    text = body('call void asm "", "*m"(<|>i8* null)', header="void @f()")
    check_fix(text, text.replace("<|>i8*", "i8* elementtype(i8)"), release=14)


@pytest.mark.parametrize(
    ("lines", "before", "after"),
    [
        (["{} call void %p(ptr %p)"], "musttail", "tail"),
        (['call void %p() [ "deopt"(){} ]'], ', "deopt"(i8 1)', ""),
        (["call void @llvm.assume(i1 true) [ {}(ptr %p) ]"], '"nonul"', '"nonnull"'),
        (
            ["call float @llvm.experimental.constrained.ceil.f32(float 1.0, metadata {})"],
            '!"fpexcept.strct"',
            '!"fpexcept.strict"',
        ),
        (["%e = alloca {}ptr", "call void %p(ptr swifterror %e)"], "", "swifterror "),
        (["%a = alloca {}i8", "call void %p(ptr inalloca(i8) %a)"], "", "inalloca "),
        (["call void (i1, ...) @llvm.experimental.guard(i1 true){}"], "", ' [ "deopt"() ]'),
    ],
)
def test_fixes_in_a_body(lines, before, after):
    broken, mended = (
        body(*(line.replace("{}", text) for line in lines)) for text in (before, after)
    )
    [finding] = [d for d in findings(broken) if d.severity is Severity.ERROR]
    cursor = finding.span.chunk.text[finding.span.start :]
    check_fix(broken.replace(cursor, CURSOR + cursor), mended)


def test_an_old_name_is_changed_everywhere():
    text = body("call i32 @llvm.experimental.vector.reduce.add.v4i32(<4 x i32> undef)")
    check_fix(text.replace("@llvm", "<|>@llvm", 1), text.replace("experimental.", ""))


def test_a_renamed_declaration_gives_way_to_an_existing_one():
    check_fix(
        "declare void <|>@llvm.va_end(ptr)\ndeclare void @llvm.va_end.p0(ptr)\n",
        "declare void @llvm.va_end.p0(ptr)\n",
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("void @llvm.lifetime.start.p0(i64 1, ptr %a)", "void @llvm.lifetime.start.p0(ptr %a)"),
        (
            "void @llvm.memcpy.p0.p0.i32(ptr %a, ptr %p, i32 1, i32 4, i1 false)",
            "void @llvm.memcpy.p0.p0.i32(ptr align 4 %a, ptr align 4 %p, i32 1, i1 false)",
        ),
        (
            "void @llvm.masked.store.v2i8.p0(<2 x i8> undef, ptr %p, i32 2, <2 x i1> undef)",
            "void @llvm.masked.store.v2i8.p0(<2 x i8> undef, ptr align 2 %p, <2 x i1> undef)",
        ),
    ],
)
def test_an_old_parameter_is_dropped(old, new):
    before, after = (body("%a = alloca i64", f"call {call}") for call in (old, new))
    check_fix(before.replace("@llvm", "<|>@llvm", 1), after)


def test_a_lifetime_marker_of_another_pointer_has_no_modern_form():
    text = body("call void @llvm.lifetime.start.p0(i64 1, ptr %p)")
    assert fix_titles(text.replace("@llvm", "<|>@llvm", 1)) == []
