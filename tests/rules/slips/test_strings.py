"""Strings that are written as in C."""

import pytest

from tests.fixture import codes
from tests.llvm_tools import llvm_as
from tests.rules.slips.mending import first_fix, mended


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r'[4 x i8] c"a\t\n\0"', r'[4 x i8] c"a\09\0A\00"'),
        (r'[9 x i8] c"a\n\00"', r'[3 x i8] c"a\0A\00"'),
        (r'[3 x i8] c"\r\n"', r'[3 x i8] c"\0D\0A\00"'),
        (r'[3 x i8] c"\\n\x7"', r'[3 x i8] c"\\n\07"'),
        (r'[4 x i8] c"\033[m\00"', r'[4 x i8] c"\1B[m\00"'),
        (r'[3 x i8] c"\012\n"', r'[3 x i8] c"\012\0A"'),
        (r'[3 x i8] c"\"a\"", align 1', r'[3 x i8] c"\22a\22", align 1'),
        (r'[3 x i8] c"a\"b"', r'[3 x i8] c"a\22b"'),
        (r'[4 x i8] c"a\";b"', r'[4 x i8] c"a\22;b"'),
        (r'[3 x i8] c"hi"', r'[3 x i8] c"hi\00"'),
        (r'[9 x i8] c"hi"', r'[2 x i8] c"hi"'),
    ],
)
def test_escapes_and_length(written, meant):
    _, fixed = first_fix(f"@s = constant {written}\n@t = global ptr @s\n")
    assert fixed == f"@s = constant {meant}\n@t = global ptr @s\n"
    assert llvm_as(fixed).accepted


@pytest.mark.parametrize(
    ("string", "hints"),
    [
        (r'[2 x i8] c"\\n"', []),
        (r'[2 x i8] c"\5Cn"', []),
        (r'[2 x i8] c"a\"', []),
        (r'[2 x i8] c"\d"', []),
        (r'[2 x i8] c"\033"', []),
        (r'[6 x i8] c"C:\new"', ["c-escape"]),
    ],
)
def test_valid_backslashes_are_no_fault(string, hints):
    text = f"@s = constant {string}"
    assert llvm_as(text).accepted
    assert (codes(text), codes(text, hints=True)) == ([], hints)


def greeting(string, call):
    return f"@s = constant {string}\ndefine void @f() {{\n  call i32 {call}\n  ret void\n}}\n"


def test_a_length_that_is_right_by_accident():
    text = greeting(r'[4 x i8] c"hi\n"', "@puts(ptr @s)")
    assert r'[4 x i8] c"hi\0A\00"' in mended(text)


def test_typed_pointers_follow_the_length():
    call = "@puts(i8* getelementptr ([2 x i8], [2 x i8]* @s, i32 0, i32 0))"
    fixed = mended(greeting('[2 x i8] c"hi"', call), 14)
    assert fixed.startswith(greeting(r'[3 x i8] c"hi\00"', call.replace("2 x", "3 x")))


@pytest.mark.parametrize(
    ("string", "call"),
    [
        (r'[3 x i8] c"a\00b"', "@puts(ptr @s)"),
        ('[2 x i8] c"hi"', "@strncmp(ptr @s, ptr @s, i64 2)"),
        ('[2 x i8] c"1;"', "@atoi(ptr @s)"),
    ],
)
def test_a_string_that_need_not_end_with_zero(string, call):
    assert string in mended(greeting(string, call))


@pytest.mark.parametrize(
    ("prelude", "argument", "release"),
    [("", '"hi\\n"', 22), ("", 'ptr c"hi\\0A\\00"', 22), ("@p = global i8* null\n", '"hi\\n"', 14)],
)
def test_a_string_as_an_argument_moves_to_a_global(prelude, argument, release):
    text = f"{prelude}define void @f() {{\n  call i32 @puts({argument})\n  ret void\n}}\n"
    assert '@f.str = private constant [4 x i8] c"hi\\0A\\00"\ndefine' in mended(text, release)
