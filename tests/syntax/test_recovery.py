"""Any text gives statements, and damage stays local."""

import random
import re

import pytest

from ll_lsp.model.document import Document
from tests.compilers import clang
from tests.fixture import check_code, check_diagnostics, check_fix, codes, findings


def test_layout_is_free():
    check_diagnostics("""
        @s = constant [3 x i8] c"a
        b" @t = global i64
          add (i64 1, i64 2) %pair = type {
          i32, ; first
          i32
        }
        /* define void @commented() {
        declare */
        define i32 @"all on; one line"(i32 %"a b")
        { %x = add i32 %"a b", 1 br label %"2 b" "2 b": ret
          i32
          %x }
        define void @g(ptr %p) { entry: %v =
          load i32,
          ptr %p
          , align 4
          tail
          call void @g(ptr %p)
          nounwind
          ret void } declare void @h()
        !0 = !DIFile(
          filename: "a",
          directory: "b"
        )
    """)


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_tabs_and_stray_bytes_change_nothing(line_end):
    text = "define i32 @f() { ; caf\udce9 \x0c\x01\u2028\n\tret\ti32\t%x\n}"
    document = Document(text.replace("\n", line_end))
    (found,) = findings(text.replace("\n", line_end))
    assert (found.code, found.span.text) == ("undefined-value", "%x")
    assert document.buffer.line(1) == "\tret\ti32\t%x"


@pytest.mark.parametrize(
    ("line", "culprit", "message"),
    [
        ("%x = add i32 %a,", ",", "expected a value after `,`"),
        ("%x = add %a, 1", "%a", "`%a` needs its type in front of it"),
        ("%x = load i32 ptr %p", "ptr", "expected `,`, found `ptr`"),
        ("%x = icmp i32 %a, 1", "i32", "expected a predicate such as `eq` or `olt`, found `i32`"),
        ("%x = zext i32 %a i64", "i64", "expected `to`, found `i64`"),
        ("%x = ad i32 %a, 1", "ad", "expected an instruction, found `ad`"),
        ("%x = add i32 %a, 1 2", "2", "expected the end of the statement, found `2`"),
        ("%x = call i23x @f(i32 1, ptr %p)", "x", "expected a value, found `x`"),
        ("%x = call in32 @f(i32 1, ptr %p)", "in32", "expected a type, found `in32`"),
        (
            "%x = call i32 @f(i32 1, ptr %p",
            "%p",
            "`@f(` is never closed: `)` is missing after this",
        ),
        ('%x = call i32 asm "nop, "=r"()', '"', None),
        ("%x = load i32, ptr %p seq_cst", "seq_cst", "an ordering needs `atomic` after `load`"),
    ],
)
def test_a_broken_statement_is_one_finding_and_still_defines_its_name(line, culprit, message):
    text = f"define i32 @f(i32 %a, ptr %p) {{\n  {line}\n  ret i32 %x\n}}"
    check_code(text, "syntax")
    (found,) = findings(text)
    assert message is None or (found.span.text, found.message) == (culprit, message)


LATER_FAULT = "define i32 @later() {\n  ret i32 %nothing\n}\n"


@pytest.mark.parametrize(
    "broken",
    [
        "define void @f() {\n  ret void\n",
        "define void @f()\n  ret void\n}\n",
        "void @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret void\n}\n",
        "define void @f(i32 %x {\n  %y = add i32 %x, 1\n  ret void\n}\n",
        "define void @f() { ret }\n",
        "  %y = add i32 1, 1\n  ret void\n}\n",
        '@s = constant [2 x i8] c"ab\n@t = global ptr @s, section "x"\n',
        "%t = type {\n  i32\n  i32\n}\n@g = external global %t\n",
        '!0 = !DIFile(\n  filename "a",\n  directory: "b"\n)\n!1 = !{!0}\n',
        "define void @f(i8 %x) {\n  switch i8 %x, label %a [\n    i8 1 label %a\n    i8 2, label "
        "%a\n  ]\na:\n  ret void\n}\n",
        "}\n",
        "define void @f() {\n}\n",
    ],
)
def test_damage_does_not_swallow_the_rest(broken):
    assert codes(broken + LATER_FAULT) == ["syntax", "undefined-value"]


def test_evident_mends():
    check_fix("define void @f() {\n  <|>rett void\n}", "define void @f() {\n  ret void\n}")
    check_fix(
        "define void @f() {\n  <|>ret void ; end\n", "define void @f() {\n  ret void ; end\n}\n"
    )


def test_modifiers_come_once_and_in_order():
    check_code("@g = hidden weak global i8 0", "syntax")
    check_code("@g = weak internal global i8 0", "syntax")
    check_code('define void @f() section "s" nounwind { ret void }', "syntax")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("@g = external global " + "[1 x " * 50_000 + "i8" + "]" * 50_000, "levels of nesting"),
        ("@g = external global i8" + "*" * 50_000, "levels of nesting"),
        ("@g = global i32 " + "9" * 1_000_000, "digits"),
    ],
    ids=["arrays", "stars", "digits"],
)
def test_limits_are_stated(text, limit):
    (found,) = findings(text)
    assert limit in found.message


def test_messages_never_name_the_grammars_terminals():
    generator = random.Random(0)
    lines = [line for line in clang("shapes.cpp", "-O1", "-g").split("\n") if " " in line]
    messages = set()
    for line in generator.sample(lines, 400):
        words = line.split(" ")
        del words[generator.randrange(len(words))]
        messages |= {
            d.message for d in findings(" ".join(words)) if d.code in ("syntax", "internal-error")
        }
    assert len(messages) > 50
    assert [
        m
        for m in messages
        if re.search(r"[A-Z]{3}|[\x00-\x1f]|ll-lsp", re.sub(r"`[ -~]*?`", "", m))
    ] == []
