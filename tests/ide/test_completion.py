import random

import pytest

from ll_lsp.edit.changes import Edit
from ll_lsp.ide.completion import completions
from ll_lsp.ide.completion.items import MAX_ITEMS
from ll_lsp.ide.signature_help import signature_at
from ll_lsp.llvm import intrinsics
from tests.compilers import clang
from tests.ide.rewrites import applied
from tests.ide.support import cursor
from tests.ide.typing_sweep import sweep
from tests.llvm_tools import llvm_as

DIAMOND = """
%pair = type { i32, i32 }
@count = global i32 0
declare fastcc zeroext i8 @step(ptr byval(%pair) align 8 %from, i32 signext noundef %n)
declare i32 @printf(ptr, ...)
declare void @stop()
define fastcc void @real(i32 signext %n) { ret void }
define ptr @resolver() { ret ptr null }
@aka = alias void (i32), ptr @real
@late = ifunc i64 (i64), ptr @resolver
define i32 @f(i1 %c, i32 %n, ptr %p) {
entry:
  %wide = zext i32 %n to i64
  br i1 %c, label %left, label %right
left:
  %l = add i32 %n, 1
  br label %join
right:
  %r = add i32 %n, 2
  br label %join
join:
  HERE
  %later = add i32 %n, 3
  ret i32 %later
}
"""


def at(line):
    return cursor(DIAMOND.replace("HERE", line))


def labels(place):
    found = completions(place)
    return [item.label for item in found.items] if found else []


def chosen(place, label):
    word, items = completions(place)
    item = next(item for item in items if item.label.startswith(label))
    return applied(place.document, [Edit(word, item.text), *item.also])


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("%x = add i32 %<|>", ["%n", "%wide", "%c", "%p"]),
        ("%x = add nsw i64 1, %<|>", ["%wide", "%c", "%n", "%p"]),
        ("%x = add i32 %<|>n, 1", ["%n", "%wide", "%c", "%p"]),
        ("%x = load i32, ptr %<|>", ["%p", "%wide", "%c", "%n"]),
        ("%y = freeze i32 0\n  store i32 %<|>", ["%y", "%n", "%wide", "%c", "%p"]),
        ("call void @step(ptr byval(%pair) align 8 %<|>)", ["%p", "%wide", "%c", "%n"]),
        ("%x = phi i32 [ %<|>, %right ]", ["%", "%r", "%n", "%wide", "%c", "%p"]),
        ("%x = phi i32 [ 0, %left ], [ 0, %<|>", ["%", "%right", "%left"]),
        ("br label %<|>", ["%", "%left", "%right", "%join"]),
        ("switch i32 %n, label %left [\n i32 0, label %ri<|>", ["%ri", "%right"]),
        ("%x = alloca %<|>", ["%pair"]),
        ("%x = load i32, ptr @c<|>", ["@count"]),
        ("%x = icmp sg<|>", ["sge", "sgt", "samesign"]),
        ("%x = udiv ex<|>", ["exact"]),
        ("%x = store<|>", []),
        ("stor<|>", ["store", "shufflevector"]),
        ("store i32 0, ptr %p, !tb<|>", ["!tbaa"]),
        ("; %<|>", []),
        ("%x = add i32 asm<|>", []),
        ('call void asm "%<|>', []),
    ],
)
def test_offers_what_suits_the_place(line, expected):
    assert labels(at(line)) == expected


@pytest.mark.parametrize(
    ("line", "label", "expected"),
    [
        ("%x = phi i32 <|>", "[", "%x = phi i32 [ %l, %left ], [ %r, %right ]"),
        ("%x = phi <|>", "i32 [", "%x = phi i32 [ %l, %left ], [ %r, %right ]"),
        ("%x = phi ptr [ null, %left ], <|>", "[", "%x = phi ptr [ null, %left ], [ %p, %right ]"),
        *(
            (line, "@step", "%call = call fastcc zeroext i8 @step(ptr byval(%pair) align 8 %p, i32 signext %n)")
            for line in ("@st<|>", "%call = @<|>", "%call = call <|>", "%call = call i32 @s<|>")
        ),
        ("call @pr<|>", "@printf", "call i32 (ptr, ...) @printf(ptr %p)"),
        ("%x = call i32 @sto<|>", "@stop", "call void @stop()"),
        ("call void @sto<|>()", "@stop", "call void @stop()"),
        ("call @ak<|>", "@aka", "call fastcc void @aka(i32 signext %n)"),
        ("call @lat<|>", "@late", "call i64 @late(i64 %wide)"),
        ("call noalias align 8 dereferenceable(8) ptr @reso<|>()", "@resolver", "call noalias align 8 dereferenceable(8) ptr @resolver()"),
        ("call nonnull @reso<|>", "@resolver", "call nonnull ptr @resolver()"),
        ("call nonnull ptr @lat<|>", "@late", "call i64 @late(i64 %wide)"),
        ("call signext range(i8 0, 4) i8 @ste<|>", "@step", "call fastcc range(i8 0, 4) zeroext i8 @step(ptr byval(%pair) align 8 %p, i32 signext %n)"),
        ("call { i64, i1 } @llvm.umul.with<|>", "@llvm.umul.with", "call { i64, i1 } @llvm.umul.with.overflow.i64(i64 %wide, i64 poison)"),
        ("call i32 @llvm.ctpo<|>(i64 1)", "@llvm.ctpop", "call i64 @llvm.ctpop.i64(i64 1)"),
        ("call i64 @llvm.vector.reduce.ad<|>(<2 x i64> poison)", "@llvm.vector.reduce.add", "call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> poison)"),
        ("call void @llvm.memse<|>(ptr %p, i8 0, i32 4, i1 false)", "@llvm.memset.p", "call void @llvm.memset.p0.i32(ptr %p, i8 0, i32 4, i1 false)"),
        ("call @llvm.experimental.constrained.sqr<|>", "@llvm.exp", 'call float @llvm.experimental.constrained.sqrt.f32(float poison, metadata !"round.dynamic", metadata !"fpexcept.strict")'),
        ("store i32 0, <|>", "%p", "store i32 0, ptr %p"),
        ("%x = call i64 @llvm.ctpo<|>", "@llvm.ctpop", "%x = call i64 @llvm.ctpop.i64(i64 %wide)"),
        ("call @memcpy<|>", "@llvm.memcpy.p", "call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr poison, i64 %wide, i1 false)"),
        ("call @llvm.ptrmask<|>", "@llvm.ptrmask", "call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 %wide)"),
        ("call @llvm.vector.reduce.fmax<|>", "@llvm.vector.reduce.fmax.", "call float @llvm.vector.reduce.fmax.v4f32(<4 x float> poison)"),
        ("call @llvm.masked.gather<|>", "@llvm.masked.gather", "call <4 x i32> @llvm.masked.gather.v4i32.v4p0(<4 x ptr> poison, <4 x i1> poison, <4 x i32> poison)"),
        ("%x = call @llvm.fabs.v2f64<|>", "@llvm.fabs", "%x = call <2 x double> @llvm.fabs.v2f64(<2 x double> poison)"),
    ],
)  # fmt: skip
def test_a_choice_gives_valid_ir(line, label, expected):
    text = chosen(at(line), label)
    assert f"\n  {expected}\n" in text
    assert llvm_as(text).accepted
    assert ("@llvm." in expected) == ("}\n\ndeclare " in text)


@pytest.mark.parametrize(
    ("line", "first"),
    [
        ("%x = fadd <|>", "%real"),
        ("%x = add <|>", "%wide"),
        ("%x = ptrtoint <|>", "%p"),
        ("%x = getelementptr i8, ptr %p, <|>", "%wide"),
        ("%x = select i1 %c, i32 0, <|>", "%n"),
        ("call void @st<|>", "@stop"),
    ],
)
def test_what_the_instruction_can_take_comes_first(line, first):
    above = "%real = fneg float 0.0\n  %pair = freeze {} poison\n  "
    assert labels(at(above + line))[0] == first


@pytest.mark.parametrize("release", [14, 22])
def test_every_intrinsic_can_be_asked_for(release):
    pointer = "i8*" if release == 14 else "ptr"
    for start in {name[: name.index(".") + 3] for name in intrinsics.names(release)}:
        place = cursor(f"define void @f({pointer} %p) {{\n  call @{start}<|>\n  ret void\n}}")
        assert all(item.also for item in completions(place).items)


@pytest.mark.parametrize("line", ["declare @llvm.ctpop<|>", "declare void @llvm.ctpop<|>"])
def test_completes_the_declaration_of_an_intrinsic(line):
    assert chosen(cursor(line), "@llvm.ctpop") == "declare i32 @llvm.ctpop.i32(i32)"


def test_an_intrinsic_is_declared_with_typed_pointers_where_the_module_has_them():
    place = cursor("define void @f(i8* %p) {\n  call @llvm.memse<|>\n  ret void\n}")
    text = chosen(place, "@llvm.memset.p")
    assert text.endswith("declare void @llvm.memset.p0i8.i64(i8*, i8, i64, i1)")
    assert llvm_as(text, 14).accepted


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        ("declare void @f(ptr <|>)", "nonnull byval", "nounwind signext"),
        ("declare void @f(i8 noundef <|>)", "signext", "nonnull noundef"),
        ("declare <|>", "fastcc noalias dso_local i32", "nounwind byval"),
        ("declare void @f() <|>", "nounwind memory unnamed_addr", "nonnull internal"),
        ("attributes #0 = { cold <|> }", "nounwind", "cold nonnull"),
        ("attributes #0 = { cold }\ndeclare void @f() #<|>", "#0", "cold"),
        ("!0 = !DILocation(line: 1, <|>, column: 2)", "scope inlinedAt", "line column name"),
        ("!0 = !DIBasicType(encoding: <|>", "DW_ATE_signed", "DW_TAG_member"),
        ("!0 = !DIDerivedType(flags: DIFlagPublic | <|>", "DIFlagVirtual", "name"),
        ("!0 = !DIExpression(<|>)", "DW_OP_deref", "name"),
        ("!0 = !{}\n!1 = !{!<|>}", "!0 !DILocation", "!dbg"),
        ("declare void @f() memory(<|>)", "read argmem", "nounwind"),
        ("declare void @f() memory(argmem: <|>)", "read none", "argmem"),
        ("declare void @f() memory(argmem: read, <|>)", "inaccessiblemem", "argmem read"),
        ("declare void @f(ptr captures(<|>))", "address ret", "nonnull"),
        ("declare void @f(float nofpclass(nan <|>))", "inf", "nan"),
        ("@g = global i32 0, <|>", "section comdat", "personality gc"),
        ("<|>", "define declare", "add"),
    ],
)
def test_offers_only_legal_words(text, present, absent):
    found = set(labels(cursor(text)))
    assert found >= set(present.split())
    assert not found & set(absent.split())


def test_a_long_list_is_cut_after_matching():
    many = "".join(f"@g{n} = global i32 0\n" for n in range(3 * MAX_ITEMS))
    assert len(labels(cursor(many + "@p = global ptr @<|>"))) == MAX_ITEMS
    assert labels(cursor(many + "@p = global ptr @g599<|>")) == ["@g599"]


@pytest.mark.parametrize(
    ("line", "head", "active"),
    [
        ("call i8 @step(<|>", "fastcc zeroext i8 @step", 0),
        ("call i8 @step(ptr getelementptr (i8, ptr null, <|>", "fastcc zeroext i8 @step", 0),
        ("call i8 @step(ptr byval({ i8, i8 }) %p,\n  i32 <|>%n)", "fastcc zeroext i8 @step", 1),
        ("call i32 (ptr, ...) @printf(ptr %p, i32 1, i32 <|>", "i32 @printf", 1),
        ("call void @aka(<|>", "fastcc void @real", 0),
        ("call i64 @late(<|>", "i64 @late", 0),
        ("call i32 @llvm.smax.i32(i32 1, <|>", "i32 @llvm.smax.i32", 1),
    ],
)
def test_signature_help(line, head, active):
    found = signature_at(at(line))
    assert (found.head, found.active) == (head, active)


def test_no_signature_outside_the_arguments():
    assert signature_at(at("call void @stop() <|>")) is None


@pytest.mark.parametrize("program", ["tokens.c", "shapes.cpp"])
def test_every_request_anywhere_in_half_typed_compiler_output(program):
    sweep(clang(program, "-O1", "-g"), random.Random(program))
