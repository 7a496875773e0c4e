"""Text that was copied with a terminal's colours."""

import pytest

import ll_lsp

PLAIN = "; ModuleID = 'a'\n@s = constant [1 x i8] c\"a\"\ndefine i8 @f() {\n  ret i8 0\n}\n"
COLOURED = (
    PLAIN.replace("; ModuleID = 'a'", "\x1b[38;5;8m; ModuleID = 'a'\x1b[39m")
    .replace("define", "\x1b[01;31m\x1b[Kdefine\x1b[m\x1b[K")
    .replace("i8", "\x1b[36mi8\x1b[0m")
)


def test_colour_codes_are_the_one_finding_and_can_be_removed():
    (found,) = ll_lsp.check(COLOURED)
    assert (found.code, found.line, found.column) == ("unreadable-file", 1, 1)
    assert "colour codes" in found.message
    assert ll_lsp.fix(COLOURED) == COLOURED
    assert ll_lsp.fix(COLOURED, unsafe=True) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        '@s = constant [4 x i8] c"\x1b[0m" ; \x1b[31m\n/* \x1b[0m */\n',
        "; RUN: split-file %s %t\n;--- a.ll\n@g = global i8 0\n;--- expected.txt\n\x1b[31merror\n",
    ],
    ids=["strings and comments", "another file of a test"],
)
def test_they_are_no_fault_where_llvm_does_not_read_them(text):
    assert ll_lsp.check(text) == []
