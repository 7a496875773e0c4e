"""Names that mean nothing, or two things."""

import pytest

from tests.fixture import check_code, check_diagnostics, check_fix, findings, fix_titles


def function(*lines, before="", after=""):
    body = "".join(f"{'' if line.endswith(':') else '  '}{line}\n" for line in lines)
    return f"{before}define i32 @f(ptr %p, i32 %amount) {{\n{body}}}{after}\n"


def test_every_slip_is_reported_at_once():
    check_diagnostics("""
        @counter = global %nothing zeroinitializer, comdat($none), !note !7
        ;                 ^^^^^^^^ error[undefined-type]
        ;                                                  ^^^^^ error[undefined-comdat] (fix)
        ;                                                                ^^ error[undefined-metadata] (fix)
        define i32 @bump(i32 %amount) #3 {
          ;                           ^^ warning[undefined-attribute-group] (fix)
          %old = load i32, ptr @countr
          ;                    ^^^^^^^ error[undefined-global] (fix)
          %new = add i32 <badref>, %amuont
          ;              ^^^^^^^^ error[placeholder] (fix)
          ;                        ^^^^^^^ error[undefined-value] (fix)
          br label %finsh
          ;        ^^^^^^ error[undefined-label] (fix)
        finish:
          ret i32 %new
        }
    """)


def test_spellings_of_one_name_are_one_name():
    check_diagnostics(r"""
        @"g" = global ptr @"\66"
        define i32 @f(i32 %"a b", i32 %"1", i32) {
          %x = load i32, ptr @g
          %02 = add i32 %"x", %"a\20b"
          br label %"next"
        next:
          %y = add i32 %"1", %0
          ret i32 %2
        }
    """)


def test_undefined_value_fixes_are_ranked():
    text = function("%sum = add i32 %amount, 1", "%unused = add i32 <|>%amuont, 1", "ret i32 %sum")
    assert fix_titles(text) == [
        "Change to `%amount`",
        "Remove this unused instruction",
        "Use `%sum` instead",
        "Use `poison` instead",
    ]


def test_a_global_written_with_a_locals_sigil():
    globals_ = "@g = global i32 0\ndeclare void @h()\n"
    for use, first in [
        ("store i32 0, ptr <|>%g", "Change to `@g`"),
        ("call void <|>%h()", "Change to `@h`"),
        ("store i32 <|>%g, ptr @g", "Use `%amount` instead"),
    ]:
        assert fix_titles(globals_ + function(use, "ret i32 0"))[0] == first


def test_nearest_name_has_the_right_type_and_dominates():
    text = function(
        "%count = alloca i32",
        "%x = add i32 <|>%coutn, 1",
        "%counts = add i32 %x, 1",
        "ret i32 %counts",
    )
    assert fix_titles(text) == ["Use `%amount` instead", "Use `poison` instead"]


def test_removing_a_dead_user_renumbers():
    check_fix(
        function("%1 = load i32, ptr <|>%gone", "%2 = add i32 %amount, 1", "ret i32 %2"),
        function("%1 = add i32 %amount, 1", "ret i32 %1"),
    )


@pytest.mark.parametrize(
    ("line", "declaration"),
    [
        (
            "call fastcc signext i8 <|>@g(ptr byval(i64) nonnull %p)",
            "declare fastcc signext i8 @g(ptr byval(i64))",
        ),
        ("call void (ptr, ...) <|>@g(ptr %p, i32 1)", "declare void @g(ptr, ...)"),
        ("store i64 1, ptr addrspace(3) <|>@g", "@g = external addrspace(3) global i64"),
        ("%a = getelementptr [4 x i8], ptr <|>@g, i32 0, i32 1", "@g = external global [4 x i8]"),
    ],
)
def test_a_global_is_declared_as_it_is_used(line, declaration):
    after = function(line.replace("<|>", ""), "ret i32 0", after=f"\n\n{declaration}")
    check_fix(function(line, "ret i32 0"), after, "Declare")


def test_an_intrinsic_needs_a_declaration_only_before_18():
    text = "define i32 @f(i32 %x) {\n  %n = call i32 <|>@llvm.ctlz.i32(i32 %x, i1 false)\n  ret i32 %n\n}"
    plain = text.replace("<|>", "")
    check_diagnostics(plain)
    check_fix(text, f"{plain}\n\ndeclare i32 @llvm.ctlz.i32(i32, i1)", release=14)
    check_code(plain.replace("ctlz", "nonsense"), "undefined-global")


def test_an_erased_callee_becomes_the_function_of_the_same_type():
    declared = "declare void @step(ptr)\ndeclare void @step.ol()\n"
    check_fix(
        function("call void <|>@step.old(ptr %p)", "ret i32 0", before=declared),
        function("call void @step(ptr %p)", "ret i32 0", before=declared),
    )


def test_a_missing_block_is_created():
    check_fix(function("br label <|>%fail"), function("br label %fail", "fail:", "unreachable"))


def test_blockaddress_names_a_block():
    check_code(
        function("br label %a", "a:", "ret i32 0", before="@t = global ptr blockaddress(@f, %b)\n"),
        "undefined-label",
    )


def test_dangling_attachment_and_group_are_dropped():
    check_fix(
        function("store i32 0, ptr %p, !tbaa <|>!12 ; kept", "ret i32 0"),
        function("store i32 0, ptr %p ; kept", "ret i32 0"),
    )
    check_fix("declare void @f() <|>#3 nounwind", "declare void @f() nounwind")


FRAGMENT = """
    define void @f(ptr %p) !dbg <|>!4 {
        #dbg_value(ptr %p, !5, !DIExpression(), !6)
      store i32 0, ptr %p, align 4, !dbg !6, !tbaa !7, !nontemporal !1
      ret void, !dbg !8
    }
    !llvm.ident = !{!2}
    !1 = !{i32 1}
    !2 = !{!9}
"""


def test_a_fragment_gets_one_finding_and_a_strip_fix():
    check_code(FRAGMENT.replace("<|>", ""), "undefined-metadata")
    check_fix(
        FRAGMENT,
        """
        define void @f(ptr %p) {
          store i32 0, ptr %p, align 4, !nontemporal !1
          ret void
        }
        !llvm.ident = !{}
        !1 = !{i32 1}
        """,
    )


@pytest.mark.parametrize(
    "text",
    [
        "declare void @f()\ndefine void @f() { ret void }",
        "@f = global i8 0\ndeclare void @f()",
        "%t = type opaque\n%t = type { i8 }",
        "$c = comdat any\n$c = comdat any",
        "!0 = !{}\n!0 = !{}",
        function("%amount = alloca i8", "ret i32 %amount"),
        function("br label %a", "a:", "br label %a", "a:", "ret i32 0"),
    ],
)
def test_redefinition(text):
    check_code(text, "redefinition")


def test_named_metadata_and_attribute_groups_may_repeat():
    check_diagnostics("!a = !{}\n!a = !{}\nattributes #0 = { cold }\nattributes #0 = { nounwind }")


def test_renaming_and_renumbering_bind_each_use_to_the_definition_above():
    check_fix(
        function("%x = add i32 1, 1", "<|>%x = mul i32 %x, 3", "ret i32 %x"),
        function("%x = add i32 1, 1", "%x.1 = mul i32 %x, 3", "ret i32 %x.1"),
    )
    check_fix(
        function(
            "%1 = add i32 1, 1",
            "<|>%1 = mul i32 %1, 3",
            "br label %2",
            "2: ; preds = %0, %2",
            "br label %2",
        ),
        function(
            "%1 = add i32 1, 1",
            "%2 = mul i32 %1, 3",
            "br label %3",
            "3: ; preds = %0, %3",
            "br label %3",
        ),
    )


def test_renumbering_follows_a_block_into_its_blockaddress():
    check_fix(
        "@t = global i8* blockaddress(@f, %5)\ndefine void @f() {\n  br label %5\n<|>5:\n  ret "
        "void\n}",
        "@t = global i8* blockaddress(@f, %1)\ndefine void @f() {\n  br label %1\n1:\n  ret "
        "void\n}",
        release=14,
    )


def test_a_gap_is_an_error_only_before_18():
    text = "define i32 @f() {\n  %5 = add i32 1, 1\n  %6 = add i32 %5, 1\n  ret i32 %6\n}"
    check_diagnostics(text)
    check_code(text, "numbering", release=14)


def test_numbering_names_what_took_the_number():
    (found,) = findings(function("call i32 @f(ptr %p, i32 1)", "%1 = add i32 1, 1", "ret i32 %1"))
    assert [note.span.text for note in found.related] == ["call i32 @f(ptr %p, i32 1)"]


@pytest.mark.parametrize(
    "line",
    [
        "%x = add i64 %amount, 1",
        "store i32 0, ptr %amount",
        "%x = add i32 @f, 1",
        "%x = ptrtoint ptr addrspace(1) @f to i64",
        "call void %amount()",
        "%x = add i32 %0, 1",
    ],
)
def test_type_mismatch(line):
    check_code(function(line, "ret i32 0"), "type-mismatch")


def test_a_phi_operand_is_cast_in_the_block_it_comes_from():
    check_fix(
        function("br label %a", "a:", "%x = phi i8 [ <|>%amount, %0 ]", "ret i32 0"),
        function(
            "%amount.trunc = trunc i32 %amount to i8",
            "br label %a",
            "a:",
            "%x = phi i8 [ %amount.trunc, %0 ]",
            "ret i32 0",
        ),
    )


def test_type_aliases_and_symbolic_address_spaces_are_seen_through():
    check_diagnostics("""
        target datalayout = "A5"
        %byte = type i8
        %pair = type <2 x %byte>
        define <2 x i8> @f(%pair %v) {
          %slot = alloca %byte, addrspace("A")
          store i8 0, ptr addrspace(5) %slot
          ret <2 x i8> %v
        }
    """)


def test_typed_pointers_beside_ptr_are_all_ptr():
    check_diagnostics("define ptr @f(i8* %p) {\n  store i32 0, i32* %p\n  ret i64* %p\n}")


def test_numbers_have_32_bits():
    check_diagnostics("""
        define void @f() {
          %4294967296 = alloca i8
        ; ^^^^^^^^^^^ error[numbering] (fix)
          ret void
        }
        !4294967295 = !{!4294967296} ; !4294967297
          !4294967296 = !{}
        ; ^^^^^^^^^^^ error[numbering]
    """)
