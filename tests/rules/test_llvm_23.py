"""LLVM 23. Its `llvm-as` confirms each verdict where it is installed: see `find_tool`."""

import pytest

from ll_lsp.llvm.types import IntType, VectorType
from ll_lsp.model import Document
from ll_lsp.model.sizes import size_of
from tests.fixture import check_code, check_diagnostics, codes, findings
from tests.llvm_tools import llvm_as


def body(*lines):
    header = "define void @f(ptr %p, i8 %i, <2 x i8> %v) {"
    return "\n".join([header, *lines, "ret void", "}"])


SHOWN = "declare void @new() noipa\n"
ADDED = [
    '@g = global [2 x b8] c"ab"',
    "@g = global float f0x3F800000",
    "@g = global x86_fp80 f0x3FFF8000000000000000",
    "@g = global float 0x1.8p1",
    "@g = global <2 x float> <float +inf, float -qnan>",
    "define void @f() align 4 prefalign(16) { ret void }",
    "define void @f() #0 { ret void }\nattributes #0 = { noipa flatten nooutline }",
    "declare void @f() denormal_fpenv(ieee|dynamic, float: preservesign)",
    "declare void @f() denormal_fpenv(float: positivezero|ieee)",
    "declare void @f(ptr dead_on_return(8))",
    "declare void @f() memory(argmem: read, target_mem: read, target_mem0: write)",
    'target datalayout = "e-ve-i64:64"',
    'target datalayout = "po:64:64-puz2(a):32:32"',
    'module asm(target_features: "+c") "nop"',
    'module asm\n  "nop"\n  "nop"',
    "define ptr @f(b64 %b) {\n  %p = bitcast b64 %b to ptr\n  ret ptr %p\n}",
    body("sitofp nsz i8 %i to float"),
    body("atomicrmw fmaximumnum ptr %p, float 1.0 seq_cst"),
    body("atomicrmw elementwise add ptr %p, <2 x i8> %v monotonic"),
]


@pytest.mark.parametrize("text", ADDED)
def test_new_syntax_shows_the_release(text):
    check_diagnostics(text, release=23)
    assert not llvm_as(text, 22).accepted
    assert set(codes(text, release=22)) == {"unsupported-syntax"}
    assert "needs LLVM 23" in findings(text, 22)[0].message
    assert Document(text).modules[0].release == 23
    assert codes(text + "\n@tenth = global float 0.1") == []


def test_one_hint_names_the_release():
    text = SHOWN + "".join(f"@g{n} = global float f0x3F80000{n}\n" for n in range(9))
    (found,) = findings(text, hints=True)
    assert found.message == "`noipa` needs LLVM 23, which judges this module"
    assert findings(text, 23, hints=True) == []


def test_an_inexact_decimal_alone_does_not_show_the_release():
    check_code("@g = global float 0.1", "invalid-constant")
    assert Document("@g = global float 0.1").modules[0].release == 22


def test_an_inexact_decimal_in_a_dump_of_xla_shows_the_release():
    opening = "; ModuleID = '__compute_module_add'\n"
    (found,) = findings(opening + "@a = global float 0.1\n@b = global half 0.1", hints=True)
    assert found.message == "an inexact decimal needs LLVM 23, which judges this module"
    assert Document(opening + "@a = global float 0.5").modules[0].release == 22


def test_a_pass_is_not_blamed_for_a_rounded_decimal():
    dump = "; *** IR Dump After {} on f ***\ndefine float @f() {{\n  ret float {}\n}}\n"
    before = dump.format("SROAPass", "1.000000e+00")
    assert codes(before + dump.format("InstCombinePass", "1.000000e-01")) == []
    assert codes(before + dump.format("InstCombinePass", "0x3FB999999999999A")) != []


def test_a_subprogram_retains_its_types_and_static_variables():
    text = """
        define void @f() !dbg !3 { ret void }
        !llvm.dbg.cu = !{!1}
        !llvm.module.flags = !{!0}
        !0 = !{i32 2, !"Debug Info Version", i32 3}
        !1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
        !2 = !DIFile(filename: "a.c", directory: "")
        !3 = distinct !DISubprogram(unit: !1, type: !7, retainedNodes: !{!4, !5})
        !4 = !DICompositeType(tag: DW_TAG_structure_type, scope: !3)
        !5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
        !6 = distinct !DIGlobalVariable(name: "n", scope: !3, type: !4)
        !7 = !DISubroutineType(types: !{null})
    """
    check_diagnostics(text, release=23)
    assert set(codes(text, release=22)) == {"invalid-debug-info"}


def test_removed_syntax_beside_the_newest_is_the_error():
    (found,) = findings(SHOWN + "declare void @f(x86_mmx)")
    assert found.message.startswith("LLVM 20 removed `x86_mmx`")


@pytest.mark.parametrize(
    "text",
    [
        *(f"@g = global {type_} 0.1" for type_ in ("half", "float", "x86_fp80", "fp128")),
        "@g = global float 1.0e-40",
        "@g = global float -0.0e-999",
        "@g = global bfloat 0xH3C00",
        body("atomicrmw add ptr %p, <2 x i8> %v monotonic"),
        'declare void @f() "denormal-fp-math"="any" "no-nans-fp-math"="any"',
        body("call <2 x i8> @llvm.vector.splice.left.v2i8(<2 x i8> %v, <2 x i8> %v, i32 7)"),
        body(
            "%s = call elementtype(i32) ptr @llvm.structured.alloca.p0()",
            "call void @llvm.lifetime.start.p0(ptr %s)",
        ),
        body("call void %p(), !callee_type !{!0}") + '\n!0 = !{!"_ZTSFvvE.generalized"}',
        body("%b = load atomic b8, ptr %p seq_cst, align 1", "select i1 true, b8 %b, b8 0"),
        body("call ptr @llvm.returnaddress.p0(i32 0)"),
        body("call i32 @llvm.pdep.i32(i32 1, i32 1)"),
        body("call i32 @llvm.x86.bmi.pdep.32(i32 1, i32 1)"),
        body('call target("wasm.externref") @llvm.wasm.ref.null.extern()'),
    ],
)
def test_accepted(text):
    check_diagnostics(text, release=23)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("@g = global half 1.0e10", "invalid-constant"),
        ("@g = global float 1.0e-50", "invalid-constant"),
        ("@g = global double 1.0e400", "invalid-constant"),
        ("@g = global float 0x1.0p200", "invalid-constant"),
        ("@g = global float 0x3FB999999999999A", "invalid-constant"),
        ("@g = global double f0x3F800000", "invalid-constant"),
        ('target datalayout = "pzo1:64:64"', "invalid-directive"),
        ('target datalayout = "ve:8"', "invalid-directive"),
        ("declare void @f(ptr dead_on_return(0))", "attribute-argument"),
        ("declare void @f() denormal_fpenv", "attribute-argument"),
        ("declare void @f() denormal_fpenv(dynamc)", "attribute-argument"),
        ("declare void @f() denormal_fpenv(ieee float: ieee)", "attribute-argument"),
        ("declare void @f() memory(target_mem0: read, target_mem: none)", "attribute-argument"),
        (body("atomicrmw elementwise add ptr %p, <2 x i8> %v seq_cst"), "invalid-atomic"),
        (body("atomicrmw elementwise add ptr %p, i8 1 monotonic"), "invalid-atomic"),
        ('target triple = "amdgpu9.42-amd-amdhsa"\n' + body("alloca i8"), "invalid-operand"),
        (body("add b8 1, 1"), "invalid-operand"),
        (body("getelementptr i8, ptr %p, b8 1"), "invalid-operand"),
        (body("zext b8 1 to i16"), "invalid-cast"),
        (body('call void @llvm.assume(i1 true) ["noalias"(ptr %p)]'), "assumption-bundle"),
        (
            "define ptr @f() {\n%a = musttail call ptr @f()\n%b = bitcast ptr %a to ptr\n"
            "ret ptr %b\n}",
            "musttail",
        ),
        ('!0 = distinct !DISubprogram(name: "a")', "invalid-metadata"),
    ],
)
def test_rejected(text, code):
    check_code(text, code, release=23)


def test_an_amdgpu_triple_shows_the_release_and_any_release_reads_it():
    text = 'target triple = "amdgpu9.42-amd-amdhsa"\n'
    assert Document(text).modules[0].release == 23
    check_diagnostics(text + body("alloca i8"), release=22)


@pytest.mark.parametrize(("layout", "alignment"), [("e", 32), ("ve", 4), ("ve-v256:128", 16)])
def test_vectors_may_be_aligned_as_their_elements(layout, alignment):
    (module,) = Document(f'target datalayout = "{layout}"').modules
    assert size_of(module, VectorType(8, IntType(32), False)).alignment == alignment


def test_a_signature_that_needs_the_release_is_a_hint():
    name = "<4 x i1> @llvm.loop.dependence.war.mask.v4i1.i64"
    text = f"declare {name}(i64, i64, i64)\n" + body(f"call {name}(i64 0, i64 8, i64 4)")
    assert codes(text) == []
    assert "intrinsic-signature" in codes(text, hints=True)
    check_code(text, "intrinsic-signature", release=22)
    check_diagnostics(text, release=23)


@pytest.mark.parametrize("release", [None, 23])
@pytest.mark.parametrize(
    ("template", "newer", "misspelt", "code"),
    [
        ("declare void @f() {} cold", "nospill(a: 1)", "nounwnd", "unknown-attribute"),
        ("declare void @f(ptr {})", "nofreeobj", "noalais", "unknown-attribute"),
        ("attributes #0 = {{ {} }}", "sanitize_fuel", "sanitize_adres", "unknown-attribute"),
        ("declare void @f() memory({}: read)", "fpenv", "argmen", "attribute-argument"),
        (body("call i8 @llvm.X.i8(i8 1)"), "smulh", "ctpopp", "undefined-global"),
    ],
)
def test_a_module_that_shows_the_release_may_be_ahead_of_it(
    template, newer, misspelt, code, release
):
    def text(word):
        return template.replace("X", word) if "X" in template else template.format(word)

    assert codes(SHOWN + text(newer), release) == []
    assert code in codes(SHOWN + text(newer), release, hints=True)
    assert codes(SHOWN + text(misspelt), release) == [code]
    assert codes(text(newer), release) == [code]


@pytest.mark.parametrize(
    ("bits", "found"), [("7F800000", ["contradictory-flag"]), ("7F000000", [])]
)
def test_an_infinity_written_as_bits(bits, found):
    assert codes(body("%x = load float, ptr %p", f"fcmp ninf oeq float %x, f0x{bits}")) == found


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("%x = bitextract i8, b32 %b, i32 8\nstore i8 %x, ptr %p", []),
        ("%x = bitinsert b32 %b, i8 %i, i32 8\nstore b32 %x, ptr %p", []),
        ("%x = bitextract i8, b32 %b, i32 8\nstore b32 %x, ptr %p", ["type-mismatch"]),
        ("bitextract i1, i8 %i, i32 0", ["invalid-operand"]),
        ("bitextract { i8 }, b32 %b, i32 0", ["invalid-operand"]),
        ("bitinsert b32 %b, i8 %i, i64 0", ["invalid-operand"]),
    ],
)
def test_bit_ranges_of_the_main_branch(line, found):
    text = body("%b = load b32, ptr %p", line)
    assert codes(text) == found
    assert "unsupported-syntax" in codes(text, release=22)
