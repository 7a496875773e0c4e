import random
import struct

import pytest

from ll_lsp.llvm import glossary, intrinsics, keywords, opcodes, types
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.float_values import in_decimal
from ll_lsp.llvm.glossary import Kind
from ll_lsp.llvm.releases import DEFAULT
from tests.ide.support import markdown_hover, plain_hover

WORDS = {
    Kind.INSTRUCTION: opcodes.OPCODES,
    Kind.FLAG: keywords.FLAGS | keywords.TAIL_MARKERS,
    Kind.INTEGER_PREDICATE: keywords.INTEGER_PREDICATES,
    Kind.FLOAT_PREDICATE: keywords.FLOAT_PREDICATES,
    Kind.ORDERING: keywords.ORDERINGS,
    Kind.ATOMIC_OPERATION: keywords.ATOMIC_OPERATIONS,
    Kind.ATTRIBUTE: ATTRIBUTES,
    Kind.LINKAGE: keywords.LINKAGES,
    Kind.CONVENTION: CONVENTIONS,
    Kind.CONSTANT: keywords.CONSTANTS,
    Kind.DEBUG_RECORD: keywords.DEBUG_RECORDS,
    Kind.KEYWORD: (keywords.MODIFIERS - keywords.LINKAGES)
    | keywords.THREAD_LOCAL_MODELS
    | keywords.COMDAT_KINDS
    | keywords.SANITIZER_OPTIONS,
}


@pytest.mark.parametrize("kind", WORDS)
def test_no_word_is_missing(kind):
    assert [word for word in WORDS[kind] if not glossary.meaning(word, kind)] == []


def test_every_documented_intrinsic_exists():
    known = " ".join(f"{name}." for name in intrinsics.names(DEFAULT))
    documented = [word for kind, word in glossary.entries() if kind is Kind.INTRINSIC]
    assert len(documented) > 100
    assert [word for word in documented if f"{word}." not in known] == []


def in_body(line):
    return f"define void @f(ptr %p) {{\n  {line}\n  ret void\n}}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (in_body("%x = a<|>dd i8 1, 2"), "add (instruction)"),
        (in_body("%x = a<|>dd i8 1,"), "add (instruction)"),
        (in_body("%x = add n<|>sw i8 1, 2"), "nsw (flag)"),
        (in_body("atomicrmw a<|>dd ptr %p, i8 1 seq_cst"), "add (atomic operation)"),
        (in_body("fence seq<|>_cst"), "seq_cst (ordering)"),
        (in_body("icmp u<|>lt i8 1, 2"), "ult (integer predicate)"),
        (in_body("fcmp u<|>lt half 1.0, 2.0"), "ult (floating-point predicate)"),
        (in_body("fcmp u<|>lt half"), "ult (floating-point predicate)"),
        (in_body("fcmp tr<|>ue half 1.0, 2.0"), "true (floating-point predicate)"),
        (in_body("store i1 tr<|>ue, ptr %p"), "true (constant)"),
        (in_body("store i1 true, ptr %p, al<|>ign 1"), "align (keyword)"),
        (in_body("cmpxchg we<|>ak ptr %p, i8 0, i8 1 acquire acquire"), "weak (flag)"),
        (in_body("call void @llvm.mem<|>set.p0.i8(ptr %p, i8 0, i8 1, i1 0)"), "llvm.memset (intrinsic)"),
        (in_body("load i8, ptr %p, !tb<|>aa !0"), "!tbaa (attachment)"),
        (in_body("load i8, ptr %p, !ra<|>nge"), "!range (attachment)"),
        (in_body("load ptr, ptr %p, !al<|>ign !{i64 8}"), "!align (attachment)"),
        (in_body("br label %0, !llvm.lo<|>op !0"), "!llvm.loop (attachment)"),
        ("@g = global i8 0, !ty<|>pe !0", "!type (attachment)"),
        ("declare !call<|>back !0 void @f(ptr)", "!callback (attachment)"),
        ("@g = we<|>ak global i8 0", "weak (linkage)"),
        ("declare void @f(ptr al<|>ign 8)", "align (attribute)"),
        ("attributes #0 = { memory(no<|>ne) }", "memory (attribute)"),
        ("declare c<|>c 8 void @f()", "fastcc (calling convention)"),
        ("declare c<|>c 999 void @f()", "cc (calling convention)"),
    ],
)  # fmt: skip
def test_a_word_is_explained_for_its_place(text, expected):
    assert plain_hover(text).startswith(expected)


def test_words_that_only_look_like_keywords():
    assert "attachment" not in plain_hover("!ra<|>nge = !{}")
    assert plain_hover("!0 = !DIBasicType(al<|>ign: 8)") is None
    assert "instruction)" not in plain_hover("define void @f() {\na<|>dd:\n ret void\n}")


def test_link_to_the_langref():
    assert markdown_hover(in_body("z<|>ext i8 1 to i16")).endswith(
        "[LangRef](https://llvm.org/docs/LangRef.html#zext-to-instruction)"
    )
    assert "#tbaa-struct-metadata)" in markdown_hover(in_body("call void @f(), !tb<|>aa.struct !0"))


@pytest.mark.parametrize(
    ("line", "section"),
    [
        ("trunc nuw n<|>sw i16 1 to i8", "trunc-to-instruction"),
        ("trunc nuw n<|>sw i16", "trunc-to-instruction"),
        ("getelementptr n<|>uw i8, ptr %p, i8 1", "getelementptr-instruction"),
        ("load i8, ptr getelementptr n<|>uw (i8, ptr null, i8 1)", "getelementptr-instruction"),
        ("ashr ex<|>act i8 2, 1", "ashr-instruction"),
        ("uitofp nn<|>eg i8 1 to half", "uitofp-to-instruction"),
        ("store i8 0, ptr %p, al<|>ign 1", "store-instruction"),
        ("fadd nn<|>an half 1.0, 1.0", "fast-math-flags"),
    ],
)
def test_a_flag_links_to_its_own_instruction(line, section):
    assert f"LangRef.html#{section})" in markdown_hover(in_body(line))


@pytest.mark.parametrize(
    ("literal", "number"),
    [
        ("double 0x400921FB54442D18", "3.141592653589793"),
        ("float 0x3FB99999A0000000", "0.1"),
        ("double 0x3FB99999A0000000", "0.10000000149011612"),
        ("double 0xFFF0000000000000", "-infinity"),
        ("double 0x7FF8000000000000", "a quiet NaN"),
        ("double 0x8000000000000000", "-0"),
        ("half 0xH7BFF", "65504"),
        ("bfloat 0xRBFC0", "-1.5"),
        ("x86_fp80 0xK4000C90FDAA22168C235", "3.1415926535897932385"),
        ("fp128 0xL00000000000000003FFF800000000000", "1.5"),
        ("ppc_fp128 0xM3FF80000000000000000000000000000", "1.5"),
    ],
)
def test_hexadecimal_floats(literal, number):
    assert plain_hover(f"@g = global {literal}<|>").endswith(f" is {number}")


def test_a_decoded_double_reads_back():
    generator = random.Random(1)
    for bits in [1, 1 << 52, *(generator.randrange(0x7FF << 52) for _ in range(200))]:
        decimal = in_decimal(f"0x{bits:016X}", types.DOUBLE)
        assert struct.pack(">d", float(decimal)) == bits.to_bytes(8)


def test_strings():
    text = '@s = constant [9 x i8] c"a\\0A\\C3\\A9\\FF```\\00"'
    decoded = "A string of 9 bytes, with a final zero\n\n````text\na\né\\xff```\n````"
    assert markdown_hover(text.replace("0A", "0<|>A")) == decoded
    assert decoded in markdown_hover(text.replace("@s", "@<|>s"))


def test_data_layout():
    shown = plain_hover('target datalayout = "e-m:e-p<|>7:160:256:256:32-i8:8:32-n32:64-A5-?"')
    assert shown.splitlines()[1:] == [
        "  e: little-endian",
        "  m:e: symbols are named as on ELF",
        "  p7:160:256:256:32: pointers in address space 7 have 160 bits, aligned to 256, and are indexed with 32 bits",
        "  i8:8:32: 8-bit integers are aligned to 8 (32 preferred)",
        "  n32:64: the processor's integers have 32, 64 bits",
        "  A5: allocas are in address space 5",
        "  ?: not understood",
    ]
