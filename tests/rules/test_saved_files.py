"""Files that are not IR, and characters that cannot be seen."""

import gzip
import subprocess

import pytest

from ll_lsp.checking import fixing
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from ll_lsp.workspace.settings import Settings
from tests.fixture import check_code, codes, findings
from tests.llvm_tools import llvm_as, tool

SOUND = "define i8 @f(ptr %p) {\n  %v = load i8, ptr %p\n  ret i8 %v\n}\n"
OLD_ADDRESS = "getelementptr inbounds ([2 x i8]* @s, i32 0, i32 0)"
HELLO = f"""@s = constant [2 x i8] c"a\\00"
declare i32 @printf(i8*, ...)
define i32 @main() {{
  %1 = call i32 (i8*, ...)* @printf(i8* {OLD_ADDRESS})
  ret i32 0
}}
"""
FLEX = '%{\n#define N 1\n%}\n%option noyywrap\n%%\n[a-z]+ { return N; }\n"@" ;\n%%\n'


def only_message(text):
    (found,) = checker.check(Document(text))
    assert found.code == "unreadable-file"
    return found.message


@pytest.mark.parametrize("triple", ["x86_64-linux-gnu", "arm64-apple-macosx"])
@pytest.mark.parametrize(
    "decoding", [("utf-8", "surrogateescape"), ("utf-8", "replace"), ("latin-1",)]
)
def test_bitcode_names_the_command_to_run(triple, decoding):
    text = f'target triple = "{triple}"\n{SOUND}'.encode()
    bitcode = subprocess.run([tool("llvm-as")], input=text, capture_output=True, check=True).stdout
    assert "llvm-dis" in only_message(bitcode.decode(*decoding))


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings(encoding):
    assert "UTF-16 or UTF-32" in only_message(
        SOUND.encode(encoding).decode("utf-8", "surrogateescape")
    )


def test_gzip():
    packed = gzip.compress(SOUND.encode())
    assert "compressed data" in only_message(packed.decode("utf-8", "surrogateescape"))


def test_a_flex_scanner():
    assert "flex" in only_message(FLEX)
    assert "flex" in only_message("D [0-9]\n%% /* rules */\n{D}+ return 1;\n")
    assert codes(f"/*\n%%\n*/\n{SOUND}") == []


@pytest.mark.parametrize(
    "text",
    [
        "define i8 @f(i8** %p) {\n  %q = load i8** %p, align 8\n  %v = load i8* %q\n  ret i8 %v\n}\n",
        "define void @f([2 x i8]* %p) {\n  %q = getelementptr inbounds [2 x i8]* %p, i32 0, i32 1\n  ret void\n}\n",
        '!0 = metadata !{metadata !"a"}\n!1 = metadata !{metadata !0}\n',
        HELLO,
    ],
)
def test_llvm_3(text):
    assert "LLVM 3" in only_message(text)


def test_one_old_line_among_modern_ones_is_a_slip():
    check_code(
        "define void @f(i8* %p) {\n  %a = load i8* %p\n  %b = load i8, i8* %p\n  ret void\n}\n",
        "syntax",
    )


def test_an_old_constant_beside_a_modern_one_is_a_slip():
    modern = "@p = global i8* getelementptr ([2 x i8], [2 x i8]* @s, i32 0, i32 1)\n"
    assert codes(HELLO + modern) == ["syntax"]


@pytest.mark.parametrize("line", ["; CHECK: {}", "/*\n{}\n*/", '!0 = !{{!"{}"}}'])
def test_an_old_constant_in_a_comment_or_a_string_dates_nothing(line):
    text = f"@s = global i8 0\n{line.format(OLD_ADDRESS)}\n"
    assert llvm_as(text).accepted
    assert codes(text) == []


def test_selecting_other_rules_does_not_make_such_a_file_look_clean():
    selection = Settings(select=frozenset({"syntax"})).selection
    assert [found.code for found in checker.reported(Document(FLEX), selection)] == [
        "unreadable-file"
    ]


def test_invisible_characters_get_one_finding_of_each_kind_and_the_rest_is_checked():
    text = "\ufeff" + SOUND.replace(" ", "\xa0").replace("%v\n", "%w\n")
    mark, spaces, undefined = findings(text)
    assert "byte-order mark" in mark.message
    assert "no-break space" in spaces.message
    assert undefined.code == "undefined-value"


def test_their_fixes_are_safe_and_spare_strings_and_comments():
    kept = '@"a\xa0b" = constant [2 x i8] c"\xa0" ; \xa0\ufeff\n'
    text = "\ufeff" + SOUND.replace(" ", "\u202f") + "\ufeff" + kept
    assert not llvm_as(text).accepted
    assert fixing.fix_all(text, None, False, checker.check).text == SOUND + kept
    assert llvm_as(SOUND + kept).accepted


@pytest.mark.parametrize(
    ("plain", "saved", "named"),
    [
        ("  ", "\udca0\udca0", "no-break space (the Latin-1 byte A0)"),
        ("  ", "\u3000\u3000", "ideographic space (U+3000)"),
        ("load ", "load\u200b ", "zero-width space (U+200B)"),
        ("load ", "load\u200b", "zero-width space (U+200B)"),
    ],
    ids=ascii,
)
def test_other_spaces_are_named_and_safely_fixed(plain, saved, named):
    kept = f'!0 = !{{!"{saved}"}} ; {saved}\n'
    assert checker.check(Document(SOUND + kept)) == []
    text = SOUND.replace(plain, saved) + kept
    (found,) = checker.check(Document(text))
    assert named in found.message
    assert fixing.fix_all(text, None, False, checker.check).text == SOUND + kept
