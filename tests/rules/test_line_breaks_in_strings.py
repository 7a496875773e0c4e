"""A raw line break in a string is one byte or two, and the buffer does not keep which."""

import pytest

from tests.fixture import codes, findings
from tests.llvm_tools import llvm_as


@pytest.mark.parametrize("string", ["a\nb", "a\r\nb", "a\rb", "a\r\nb\nc\r\n"])
def test_each_kind_of_line_end_is_accepted(string):
    text = f'@s = constant [{len(string)} x i8] c"{string}"\r\n'
    assert llvm_as(text, 22).accepted
    assert codes(text) == []


@pytest.mark.parametrize("count", [2, 5])
def test_a_length_that_fits_neither_has_no_fix(count):
    (found,) = findings(f'@s = constant [{count} x i8] c"a\r\nb"\r\n')
    assert found.message.endswith(f"{count} bytes, but this has 3 to 4, depending on its line ends")
    assert found.fixes() == []


def test_no_format_is_read_from_beyond_a_line_break():
    text = (
        '@s = constant [6 x i8] c"\r\n%%d\\00"\n'
        "declare i32 @printf(ptr, ...)\ndefine void @f() {\n"
        "  call i32 (ptr, ...) @printf(ptr getelementptr (i8, ptr @s, i64 2))\n  ret void\n}\n"
    )
    assert codes(text) == []
