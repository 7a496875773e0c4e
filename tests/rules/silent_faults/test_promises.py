"""Arguments that break what their parameters promise, and other values that are ruled out."""

import pytest

from tests.fixture import codes
from tests.rules.silent_faults.support import (
    assert_marked,
    assert_quiet,
    body,
    fixed,
    optimised,
    status,
    twins,
)


def test_one_object_for_two_parameters_changes_the_result():
    text = """
        define i32 @f(ptr noalias %out, ptr %in) noinline {
          %before = load i32, ptr %in
          store i32 42, ptr %out
          %after = load i32, ptr %in
          %sum = add i32 %before, %after
          ret i32 %sum
        }
        define i32 @main() {
          %one = alloca i32
          %two = alloca i32
          store i32 1, ptr %one
          store i32 1, ptr %two
          %r = call i32 @f(ptr %one, ptr «%one|%two») ; <-
          ret i32 %r
        }
    """
    faulty, mended = twins(text, "broken-promise")
    assert status(faulty) != status(optimised(faulty))
    assert status(mended) == status(optimised(mended))


def aliasing(callee, caller="call void @g(ptr %p, ptr %p)", linkage=""):
    callee, caller = (lines.replace(" / ", "\n  ") for lines in (callee, caller))
    return f"""
define void @copy(ptr %to, ptr %from) {{
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}}
define {linkage} void @g(ptr noalias %out, ptr %in) {{
  {callee}
  ret void
}}
define void @f(ptr %p) {{
  {caller} ; <-
  ret void
}}
"""


COPY = "%v = load i32, ptr %in / store i32 %v, ptr %out"
NEXT = "%b = getelementptr i32, ptr %in, i64 1 / %v = load i32, ptr %b / store i32 %v, ptr %out"
SHIFTED = "%q = getelementptr i32, ptr %p, i64 1 / call void @g(ptr %q, ptr %p)"
LOOP = (
    "br label %l / l: / %i = phi i64 [ 0, %0 ], [ %j, %l ] / %j = add i64 %i, 1 / "
    "%a = getelementptr [2 x i8], ptr %in, i64 %i, i64 FIELD / %v = load i8, ptr %a / "
    "%b = getelementptr [2 x i8], ptr %out, i64 %i / store i8 %v, ptr %b / "
    "%t = icmp ne i8 %v, 0 / br i1 %t, label %l, label %z / z:"
)
EITHER = "%t = freeze i1 poison / br i1 %t, label %a, label %z / a: / {} / ret void / z: / {}"
SWEEP = LOOP.replace("[2 x i8]", "i32").replace(", i64 FIELD", "").replace("i8", "i32")


@pytest.mark.parametrize(
    "parts",
    [
        ["store i32 1, ptr %in / load i32, ptr %out"],
        ["store i32 1, ptr %in / store i32 2, ptr %out"],
        ["call void @copy(ptr %out, ptr %in)"],
        [LOOP.replace("FIELD", "0")],
        [NEXT, SHIFTED],
        ["load i8, ptr %in / " + EITHER.format("store i32 0, ptr %out", "")],
        [SWEEP, SHIFTED],
        [
            COPY,
            "%s = alloca ptr / store ptr %p, ptr %s / %a = load ptr, ptr %s / "
            "%b = load ptr, ptr %s / call void @g(ptr %a, ptr %b)",
        ],
    ],
)
def test_aliased_arguments(parts):
    assert_marked(aliasing(*parts), "broken-promise")


@pytest.mark.parametrize(
    "parts",
    [
        ["load i32, ptr %in / load i32, ptr %out"],
        ["store i32 1, ptr %out"],
        [NEXT],
        [COPY, SHIFTED],
        [EITHER.format("store i8 0, ptr %out", "load i8, ptr %in")],
        [SWEEP, SHIFTED.replace("i64 1", "i64 8")],
        [LOOP.replace("FIELD", "1")],
        [
            f"%t = icmp eq ptr %in, %out / br i1 %t, label %z, label %a / a: / {COPY} / ret void / z:"
        ],
        [COPY, "call void @g(ptr %p, ptr %p)", "weak"],
    ],
)
def test_arguments_that_may_share_an_object(parts):
    assert_quiet(aliasing(*parts))


def test_a_callee_without_a_body_gets_a_hint():
    text = "declare void @g(ptr noalias, ptr)\n"
    text += "define void @f(ptr %p) { call void @g(ptr %p, ptr %p) ret void }"
    assert (codes(text), codes(text, hints=True)) == ([], ["broken-promise"])


@pytest.mark.parametrize(
    ("parameter", "argument", "test"),
    [
        ("i32 range(i32 0, 10)", "i32 «10|9»", "%t = icmp ult i32 %x, 10"),
        ("i32 range(i32 -4, 4)", "i32 «-5|-4»", "%t = icmp sge i32 %x, -4"),
        (
            "double nofpclass(nan)",
            "double «0x7FF8000000000000|1.0»",
            "%t = fcmp ord double %x, 0.0",
        ),
        (
            "ptr align 16",
            "ptr getelementptr (i8, ptr @all, i64 «4|16»)",
            "%n = ptrtoint ptr %x to i64\n%m = and i64 %n, 15\n%t = icmp eq i64 %m, 0",
        ),
    ],
)
def test_the_callee_takes_a_bound_for_granted(parameter, argument, test):
    text = f"""
@all = global [32 x i8] zeroinitializer, align 16
define i1 @g({parameter} %x) noinline {{
  {test}
  ret i1 %t
}}
define i32 @main() {{
  %t = call i1 @g({argument}) ; <-
  %r = zext i1 %t to i32
  ret i32 %r
}}
"""
    faulty, mended = twins(text, "broken-promise")
    assert (status(faulty), status(optimised(faulty, "instcombine<no-verify-fixpoint>"))) == (0, 1)
    assert status(mended) == 1


def test_a_result_outside_its_range():
    twins("define range(i8 0, 2) i8 @f() {\n  ret i8 «2|1» ; <-\n}", "broken-promise")


def test_a_load_is_hoisted_past_the_end_of_a_small_object():
    text = """
        @small = global i32 0, align 8
        define i64 @g(ptr align 8 dereferenceable(«8|4») %p, i1 %is_wide) nofree nosync {
          br i1 %is_wide, label %wide, label %done
        wide:
          %v = load i64, ptr %p, align 8
          br label %done
        done:
          %r = phi i64 [ %v, %wide ], [ 0, %0 ]
          ret i64 %r
        }
        define i64 @f() {
          %r = call i64 @g(ptr @small, i1 false) ; <-
          ret i64 %r
        }
    """
    faulty, mended = twins(text, "broken-promise")
    assert "br " not in body(optimised(faulty, "simplifycfg"), "@g")
    assert "br " in body(optimised(mended, "simplifycfg"), "@g")


def test_a_recursive_function_loses_its_global():
    text = """
        @last = internal global i32 0
        define i32 @f(i32 %n)« norecurse|» {
          store i32 %n, ptr @last
          %more = icmp ult i32 %n, 42
          br i1 %more, label %again, label %done
        again:
          call i32 @f(i32 42) ; <-
          br label %done
        done:
          %r = load i32, ptr @last
          ret i32 %r
        }
        define i32 @main() {
          %r = call i32 @f(i32 1)
          ret i32 %r
        }
    """
    faulty, mended = twins(text, "broken-promise")
    assert [status(optimised(each, "globalopt")) for each in (faulty, mended)] == [1, 42]
    assert fixed(faulty) == mended


def test_a_fixed_point_division_by_zero():
    text = """
        define i32 @main(i32 %n) {
          %r = call i32 @llvm.udiv.fix.i32(i32 42, i32 «0|2», i32 1) ; <-
          ret i32 %r
        }
    """
    faulty, mended = twins(text, "undefined-operation")
    assert status(faulty) != status(mended) == 42


def test_an_atomic_copy_of_part_of_an_element_is_deleted():
    text = """
        define void @f(ptr %p) {
          call void @llvm.memset.element.unordered.atomic.p0.i32(
            ptr align 4 %p, i8 1, i32 «18|20», i32 4) ; <-
          ret void
        }
    """
    faulty, mended = twins(text, "undefined-operation")
    assert "memset" not in body(optimised(faulty))
    assert "memset" in body(optimised(mended))


@pytest.mark.parametrize(
    ("declaration", "triple", "count"),
    [
        ("void @g({ i64, i64, i64 })", "", 1),
        ("%Big @g(%Big)", "x86_64-linux", 2),
        ("void @g({ double, double, double })", "x86_64-linux", 1),
        ("{ double, double, double } @g()", "aarch64-linux", 0),
        ("{ x86_fp80, x86_fp80 } @g()", "x86_64-linux", 0),
        ("void @g({ i64, i64 })", "", 0),
        ("fastcc void @g(%Big)", "", 0),
        ("void @lang.draw(%Big)", "", 0),
        ("void @g(%Big)", "nvptx64", 0),
    ],
)
def test_structs_by_value(declaration, triple, count):
    text = f'target triple = "{triple}"\n%Big = type {{ [5 x i32] }}\ndeclare {declaration}'
    assert codes(text, hints=True) == ["struct-by-value"] * count


def test_one_object_for_both_parameters_of_an_empty_copy():
    text = """
        define void @copy(ptr noalias %to, ptr %from, i64 %n) {
          call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %n, i1 false)
          ret void
        }
        define void @f(ptr %p) {
          call void @copy(ptr %p, ptr %p, i64 «8|0») ; <-
          ret void
        }
    """
    twins(text, "broken-promise")
