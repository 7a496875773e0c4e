"""Flags that defeat their instruction, narrow indices and alignment."""

import pytest

from tests.fixture import codes
from tests.rules.silent_faults.support import (
    COMPILED,
    X86,
    assert_marked,
    assert_quiet,
    body,
    fixed,
    optimised,
    output,
    status,
    twins,
)

INFINITY = "0x7FF0000000000000"


def function(parameters, lines, result="void", above=""):
    body = "\n  ".join(lines.split(" / "))
    last = "ret void" if result == "void" else f"ret {result} %r"
    return f"{X86}{above}\ndefine {result} @f({parameters}) {{\n  {body} ; <-\n  {last}\n}}\n"


@pytest.mark.parametrize(
    "lines",
    [
        "%r = fcmp «nnan |»uno double %x, 0.0",
        "%r = fcmp «fast|reassoc ninf nsz arcp contract afn» ord double %x, %y",
        "%r = fcmp «nnan |»une double %x, %x",
        f"%r = fcmp «ninf |»oeq double %x, {INFINITY}",
        "%q = fdiv «nnan |»double %x, %y / %r = fcmp uno double %q, %q",
        "%q = fmul «ninf |»double %x, %y / %a = call double @llvm.fabs.f64(double %q) / "
        f"%r = fcmp oeq double %a, {INFINITY}",
        "%q = fdiv «nnan |»double %x, %y / %r = call i1 @llvm.is.fpclass.f64(double %q, i32 3)",
    ],
)
def test_a_test_folds_to_a_constant(lines):
    text = function("double %x, double %y", lines, "i1")
    faulty, mended = twins(text, "contradictory-flag")
    assert "%" not in body(optimised(faulty))
    assert "%x" in body(optimised(mended))
    assert fixed(faulty) == mended


@pytest.mark.parametrize(
    "lines",
    [
        "%a = load float, ptr %p / %b = load float, ptr %p / fcmp fast une float %a, %b",
        "%q = fdiv fast float 1.0, 0.0 / call i1 @llvm.is.fpclass.f32(float %q, i32 504)",
        "fcmp ninf olt <2 x half> zeroinitializer, splat (half 0xH7C00)",
    ],
)
def test_other_tests(lines):
    assert_marked(function("ptr %p", lines), "contradictory-flag")


@pytest.mark.parametrize(
    "lines",
    [
        "fcmp fast une double %x, %y",
        "fcmp ninf uno double %x, %x",
        "%q = fdiv nnan double %x, %y / call i1 @llvm.is.fpclass.f64(double %q, i32 504)",
        f"fcmp nnan oeq double %x, {INFINITY}",
        "%q = fdiv nnan double %x, %y / fcmp uno double %q, %y",
        "%q = fdiv nnan double %x, %y / call i1 @llvm.is.fpclass.f64(double %q, i32 99)",
    ],
)
def test_flags_that_leave_a_test_alone(lines):
    assert_quiet(function("double %x, double %y", lines))


def test_a_compiler_may_have_inlined_the_test():
    lines = "%q = fdiv fast double %x, %x / fcmp uno double %q, 0.0"
    assert_quiet(function("double %x", lines) + COMPILED)


@pytest.mark.parametrize(
    "lines",
    [
        "%a = getelementptr inbounds i8, ptr null, i64 %n / %r = load i32, ptr %a",
        "%m = trunc i64 %n to i32 / %a = getelementptr inbounds [4 x i32], ptr null, i64 1, i32 %m"
        " / %r = load i32, ptr %a",
        "%r = load i32, ptr getelementptr inbounds (i8, ptr null, i64 65536)",
    ],
)
def test_offsets_from_null(lines):
    text = function("i64 %n", lines, "i32")
    assert_marked(text, "invalid-access")
    assert "inttoptr" in fixed(text)
    assert_quiet(text.replace("%n) {", "%n) null_pointer_is_valid {"))


def test_a_load_at_an_offset_from_null_is_deleted():
    lines = "%a = getelementptr inbounds i8, ptr null, i64 %n / %r = load i32, ptr %a"
    text = function("i64 %n", lines, "i32")
    assert "load" not in body(optimised(text))
    assert "load" in body(optimised(fixed(text)))


def test_the_fixed_address_is_the_same_number():
    lines = "%a = getelementptr inbounds [4 x i32], ptr null, i64 1, i16 %n / load i8, ptr %a"
    text = fixed(function("i16 %n", lines)).replace(
        "load i8, ptr %a", "%r = ptrtoint ptr %a to i32"
    )
    text = text.replace("void @f", "i32 @f").replace("ret void", "ret i32 %r")
    assert status(text + "define i32 @main() { %r = call i32 @f(i16 -3) ret i32 %r }") == 16 - 12


def test_a_narrow_index_reads_before_its_array():
    text = """
        @tables = global [2 x [256 x i8]] zeroinitializer
        define i8 @f(ptr %table, i8 %byte) {
          «|%byte.ext = zext i8 %byte to i64
          »%at = getelementptr [256 x i8], ptr %table, i64 0, «i8 %byte|i64 %byte.ext» ; <-
          %r = load i8, ptr %at
          ret i8 %r
        }
        define i8 @main() {
          store i8 42, ptr getelementptr (i8, ptr @tables, i64 456)
          %r = call i8 @f(ptr getelementptr (i8, ptr @tables, i64 256), i8 200)
          ret i8 %r
        }
    """
    faulty, mended = twins(text, "narrow-index")
    assert (status(faulty), status(mended)) == (0, 42)
    assert fixed(faulty) == mended


TABLE = "@table = global [256 x i32] zeroinitializer"
LOOK_UP = "getelementptr [256 x i32], ptr @table, i64 0, i8 %i"
COUNT = (
    "br label %a / a: / %i = phi i8 [ 0, %0 ], [ %j, %b ] / br label %c / b: / %j = add i8 %i, 1"
)
COUNT += " / %t = icmp TEST / br i1 %t, label %a, label %z / z: / ret void / c: / "


def counting(test):
    text = function("", COUNT.replace("TEST", test) + LOOK_UP, above=TABLE)
    return text.replace("; <-\n  ret void", "; <-\n  br label %b")


@pytest.mark.parametrize(
    "lines",
    [
        "getelementptr i32, ptr @table, i8 %n",
        "getelementptr [256 x i8], ptr %p, i64 0, i8 200",
        "getelementptr [2 x i8], ptr %p, i64 0, i1 true",
        "getelementptr { i8, [200 x i8] }, ptr %p, i32 0, i32 1, i8 %n",
        "%i = icmp eq i8 %n, 0 / getelementptr [2 x ptr], ptr %p, i64 0, i1 %i",
        "%i = load i16, ptr %p / getelementptr [65536 x i8], ptr %p, i64 0, i16 %i",
        f"%i = trunc i32 %w to i8 / {LOOK_UP}",
        f"%h = lshr i32 %w, 24 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%i = xor i8 %n, 5 / {LOOK_UP}",
        f"%z = zext i8 %n to i32 / %h = xor i32 %z, 5 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%h = add nsw i32 %w, 1 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%i = and i8 %n, -16 / {LOOK_UP}",
    ],
)
def test_narrow_indices(lines):
    text = function("ptr %p, i8 %n, i32 %w", lines, above=TABLE)
    assert_marked(text, "narrow-index")
    fixed(text)


@pytest.mark.parametrize(
    "lines",
    [
        "getelementptr [128 x i32], ptr %p, i64 0, i8 %n",
        "getelementptr i32, ptr %p, i8 %n",
        "getelementptr [4 x i8], ptr %p, i64 1, i8 -1",
        "getelementptr i32, ptr getelementptr (i32, ptr @table, i64 128), i8 %n",
        f"%i = and i8 %n, 127 / {LOOK_UP}",
        f"%i = lshr i8 %n, 1 / {LOOK_UP}",
        f"%h = srem i32 %w, 10 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%h = call i32 @llvm.ctpop.i32(i32 %w) / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%h = select i1 true, i32 1, i32 2 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%g = and i32 %w, 3 / %h = or i32 %g, 4 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%i = urem i8 %n, 100 / {LOOK_UP}",
        f"%h = and i8 %n, 15 / %i = add i8 %h, 48 / {LOOK_UP}",
        f"%h = and i32 %w, 63 / %i = trunc i32 %h to i8 / {LOOK_UP}",
        f"%i = load i8, ptr %p, !range !{{i8 0, i8 9}} / {LOOK_UP}",
        f"%i = load i8, ptr %p / %t = icmp sge i8 %i, 0 / call void @llvm.assume(i1 %t) / {LOOK_UP}",
    ],
)
def test_indices_that_stay_small(lines):
    assert_quiet(function("ptr %p, i8 %n, i32 %w", lines, above=TABLE))


def test_a_counter_is_judged_by_its_bound():
    assert_marked(counting("ne i8 %j, 0"), "narrow-index")
    assert_marked(counting("ult i8 %j, 200"), "narrow-index")
    assert_quiet(counting("ult i8 %j, 100"))
    assert_quiet(counting("ne i8 %j, 100"))


def test_an_aligned_load_through_an_index_crashes():
    text = f"""{X86}
@pad = global i32 1, section "numbers", align 16
@all = global [8 x <4 x i32>] zeroinitializer, section "numbers", align «4|16»
define i32 @main(i32 %count) {{
  %at = getelementptr [8 x <4 x i32>], ptr @all, i64 0, i32 %count
  %one = load volatile <4 x i32>, ptr %at, align 16 ; <-
  ret i32 0
}}
"""
    faulty, mended = twins(text, "invalid-access")
    assert "movaps" in output("llc", faulty)
    assert status(faulty) < 0
    assert status(mended) == status(fixed(faulty)) == 0


SLOT = "%s = alloca [64 x i32], align"
ELEMENT = "%a = getelementptr i32, ptr %s, i64 %i"


@pytest.mark.parametrize(
    "lines",
    [
        f"{SLOT} 4 / {ELEMENT} / load <4 x i32>, ptr %a",
        f"{SLOT} 16 / {ELEMENT} / store i32 0, ptr %a, align 16",
        f"{SLOT} 16 / %a = getelementptr [4 x i32], ptr %s, i64 %i, i64 1 / load i64, ptr %a",
        f"{SLOT} 16 / %n = shl i64 %i, 4 / %a = getelementptr i8, ptr %s, i64 %n / "
        "%b = getelementptr i8, ptr %a, i64 2 / load i32, ptr %b",
        "%s = call ptr @malloc(i64 64) / store <8 x i32> zeroinitializer, ptr %s",
        "load <4 x i32>, ptr %copy",
    ],
)
def test_alignment_that_the_object_lacks(lines):
    parameters = "i64 %i, ptr byval([4 x i32]) align 4 %copy"
    text = function(parameters, lines, above="declare ptr @malloc(i64)")
    assert_marked(text, "invalid-access")
    fixed(text)


@pytest.mark.parametrize(
    "lines",
    [
        f"{SLOT} 16 / {ELEMENT} / load <4 x i32>, ptr %a",
        f"{SLOT} 16 / %n = shl i64 %i, 2 / %a = getelementptr i32, ptr %s, i64 %n / "
        "load i32, ptr %a, align 16",
        f"{SLOT} 4 / %n = ptrtoint ptr %s to i64 / %m = sub i64 0, %n / %k = and i64 %m, 15 / "
        "%a = getelementptr i8, ptr %s, i64 %k / load <4 x i32>, ptr %a",
        f"{SLOT} 4 / %b = getelementptr i8, ptr %s, i64 15 / "
        "%a = call ptr @llvm.ptrmask.p0.i64(ptr %b, i64 -16) / load <4 x i32>, ptr %a",
        "%s = call align 32 ptr @malloc(i64 64) / store <8 x i32> zeroinitializer, ptr %s",
    ],
)
def test_alignment_that_the_address_may_have(lines):
    assert_quiet(function("i64 %i", lines, above="declare ptr @malloc(i64)"))


def test_a_branch_to_a_block_that_is_not_listed():
    text = """
        define i32 @f() {
          indirectbr ptr blockaddress(@f, %b), [label %a«|, label %b»] ; <-
        a:
          ret i32 1
        b:
          ret i32 2
        }
    """
    faulty, mended = twins(text, "invalid-access")
    assert "ret i32 2" not in optimised(faulty)
    assert "ret i32 2" in optimised(mended)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("getelementptr { i32, i64 }, ptr %p, i32 0, i32 1", 1),
        ("getelementptr { i64, i32 }, ptr %p, i64 1 / getelementptr { i8, i64 }, ptr %p, i64 2", 1),
        ("getelementptr { i64, i32 }, ptr %p, i32 0, i32 1", 0),
        ("getelementptr { i32, double }, ptr %p, i32 1, i32 1", 0),
    ],
)
def test_offsets_that_depend_on_the_layout(text, count):
    text = function("ptr %p", text)
    assert codes(text.replace(X86, ""), hints=True).count("missing-data-layout") == count
    assert "missing-data-layout" not in codes(text, hints=True)


def test_the_default_layout_moves_a_field():
    text = function("ptr %p", "%r = getelementptr { i32, i64 }, ptr %p, i32 0, i32 1", "ptr")
    assert "i64 4" in optimised(text.replace(X86, ""))
    assert "i64 8" in optimised(text)
