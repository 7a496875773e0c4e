"""Constant strings without their terminator."""

import pytest

from tests.rules.silent_faults.support import assert_marked, assert_quiet, fixed, output, twins

DECLARATIONS = r"""
@bare = private constant [2 x i8] c"12"
@whole = private constant [3 x i8] c"12\00"
@other = private constant [2 x i8] c"x\00"
@split = private constant [4 x i8] c"a\00bc"
@listed = private constant [2 x i8] [i8 104, i8 105]
@wrapped = private constant <{ [2 x i8] }> <{ [2 x i8] c"hi" }>
@variable = internal global [2 x i8] c"hi"
@exported = global [2 x i8] c"hi"
@weak = weak constant [2 x i8] c"hi"
@"%*d%%%s" = private constant [8 x i8] c"%*d%%%s\00"
@"%.*s" = private constant [5 x i8] c"%.*s\00"
declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)
declare i32 @atoi(ptr)
declare i32 @strcmp(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare ptr @strstr(ptr, ptr)
declare i64 @write(i32, ptr, i64)
declare void @fill(ptr)
"""
FILLED = '%s = alloca [2 x i8]; store [2 x i8] c"hi", ptr %s'


def module(lines):
    body = "\n  ".join(lines.split("; "))
    return f"{DECLARATIONS}define void @f(ptr %p, i1 %c) {{\n  {body} ; <-\n  ret void\n}}\n"


def test_printf_goes_on_into_the_next_variable():
    text = r"""
        @format = constant [«2|3» x i8] c"hi«|\00»", section "strings", align 1
        @secret = constant [7 x i8] c"secret\00", section "strings", align 1
        declare i32 @printf(ptr, ...)
        define i32 @main() {
          call i32 (ptr, ...) @printf(ptr @format) ; <-
          ret i32 0
        }
    """
    faulty, mended = twins(text, "unterminated-string")
    assert [output("lli", each) for each in (faulty, mended)] == ["hisecret", "hi"]
    assert fixed(faulty) == mended


def test_an_array_of_numbers_gets_its_zero():
    assert "[3 x i8] [i8 104, i8 105, i8 0]" in fixed(module("call i32 @puts(ptr @listed)"))


@pytest.mark.parametrize(
    "lines",
    [
        "call i32 @puts(ptr @listed)",
        "call i32 @puts(ptr @wrapped)",
        "call i32 @puts(ptr @variable)",
        "%s = getelementptr i8, ptr @variable, i64 1; call i32 @puts(ptr %s)",
        "call i32 @puts(ptr getelementptr (i8, ptr @split, i64 2))",
        "%s = select i1 %c, ptr @whole, ptr @bare; call i32 @puts(ptr %s)",
        'call i32 (ptr, ...) @printf(ptr @"%*d%%%s", i32 1, i32 2, ptr @bare)',
        "call i32 @atoi(ptr @bare)",
        "call i32 @strcmp(ptr %p, ptr @bare)",
        "call i32 @strcmp(ptr @bare, ptr @whole)",
        "call ptr @strchr(ptr @bare, i32 51)",
        "call ptr @strstr(ptr @whole, ptr @bare)",
        f"{FILLED}; call i32 @puts(ptr %s)",
        "%s = alloca [2 x i8]; call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr @bare, i64 2, i1 0); "
        "call i32 @puts(ptr %s)",
    ],
)
def test_reported(lines):
    assert_marked(module(lines), "unterminated-string")


@pytest.mark.parametrize(
    "lines",
    [
        "call i32 @puts(ptr @split)",
        "call i32 @puts(ptr @weak)",
        "call i32 @puts(ptr @exported)",
        "call void @fill(ptr @variable); call i32 @puts(ptr @variable)",
        "store i8 0, ptr getelementptr (i8, ptr @variable, i64 1); call i32 @puts(ptr @variable)",
        "%s = select i1 %c, ptr %p, ptr @variable; store i8 0, ptr %s; "
        "call i32 @puts(ptr @variable)",
        'call i32 (ptr, ...) @printf(ptr @"%.*s", i32 2, ptr @bare)',
        "call i64 @write(i32 1, ptr @bare, i64 2)",
        "call i32 @atoi(ptr @listed)",
        "call i32 @strcmp(ptr @bare, ptr @other)",
        "call ptr @strchr(ptr @bare, i32 50)",
        f"{FILLED}; %e = getelementptr i8, ptr %s, i64 1; store i8 0, ptr %e; "
        "call i32 @puts(ptr %s)",
        '%s = alloca [3 x i8]; store [2 x i8] c"hi", ptr %s; call i32 @puts(ptr %s)',
    ],
)
def test_quiet(lines):
    assert_quiet(module(lines))


@pytest.mark.parametrize(
    ("declared", "call"),
    [
        ("ptr @dlsym(ptr, ptr)", "ptr @dlsym(ptr null, ptr @s)"),
        ("ptr @opendir(ptr)", "ptr @opendir(ptr @s)"),
    ],
)
def test_posix_functions(declared, call):
    text = '@s = constant «[2 x i8] c"hi"|[3 x i8] c"hi\\00"»\n'
    text += f"declare {declared}\ndefine void @f() {{\n  call {call} ; <-\n  ret void\n}}\n"
    twins(text, "unterminated-string")
