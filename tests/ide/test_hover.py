import re

import pytest

from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.hover import uses
from ll_lsp.model import mentions
from ll_lsp.store import read_ahead
from tests.fixture import source
from tests.ide.support import markdown_hover, plain_hover


def check_hover(text, expected):
    """Later sections may follow, or stand between these paragraphs."""
    shown = plain_hover(text).split("\n\n")
    wanted = source(expected).rstrip().split("\n\n")
    assert [paragraph for paragraph in shown if paragraph in wanted] == wanted, "\n\n".join(shown)
    assert shown[0] == wanted[0]


LOOP = """
    define i32 @f(i32 noundef %n) {
    entry:
      br label %loop
    loop:
      %i = phi i32 [ 0, %entry ], ; first time
                   [ %next, %loop ]
      %next = add i32 %i, 1
      %done = icmp eq i32 %next, %n
      br i1 %done, label %exit, label %loop
    exit:
      ret i32 %i
    dead:
      unreachable
    }
"""


def test_value():
    check_hover(
        LOOP.replace("ret i32 %i", "ret i32 %<|>i"),
        """
        i32 %i, defined in block %loop on line 5

        %i = phi i32 [ 0, %entry ], [ %next, %loop ]

        2 uses:
          line 7: %next = add i32 %i, 1
          line 11: ret i32 %i
        """,
    )


def test_uses_are_links():
    shown = markdown_hover(LOOP.replace("%done =", "%<|>done ="))
    assert shown.startswith("`i1 %done`, defined in block [`%loop`](file:///project/a.ll#L4,1)")
    assert "\n- [line 9](file:///project/a.ll#L9,9): `br i1 %done, label" in shown


def test_parameter():
    check_hover(
        LOOP.replace(", %n\n", ", %<|>n\n"), "i32 %n, parameter 1 of @f on line 1\n\ni32 noundef %n"
    )


def test_block():
    check_hover(
        LOOP.replace("loop:", "lo<|>op:"),
        """
        label %loop, block of 4 instructions on line 4
          Predecessors: %entry, %loop
          Successors: %exit, %loop
          Immediate dominator: %entry
          Heads a loop that comes back from %loop
          Ends in br i1 %done, label %exit, label %loop
        """,
    )
    assert "Unreachable" in plain_hover(LOOP.replace("dead:", "de<|>ad:"))


def test_no_dominator_is_claimed_while_an_edge_is_broken():
    shown = plain_hover(LOOP.replace("br label %loop", "br label").replace("exit:", "ex<|>it:"))
    assert "Predecessors: %loop" in shown
    assert "dominator" not in shown
    assert "Unreachable" not in shown


def test_call():
    check_hover(
        """
        define internal fastcc i8 @_Z1gPvil(ptr byval(i8) %p, i32 %n, i64 %size) #0 {
          ret i8 0
        }
        @address = global ptr @_Z1gPvil
        define void @f(ptr %q) {
          call i16 @_Z<|>1gPvil(ptr %q, i32 1, i32 2) #1
          ret void
        }
        attributes #0 = { nounwind "a"="b" }
        attributes #1 = { cold }
        """,
        """
        This call → g:
          ccc → fastcc ⚠ the conventions differ
          ptr %q → ptr byval(i8) %p ⚠ only the callee has byval
          i32 1 → i32 %n
          i32 2 → i64 %size ⚠ the types differ
          result i16 → i8 ⚠ the types differ

        define internal fastcc i8 @_Z1gPvil(ptr byval(i8) %p, i32 %n, i64 %size) nounwind "a"="b"

        g(void*, int, long)

        Attributes of this call: cold

        1 call from 1 function:
          line 6 in @f: call i16 @_Z1gPvil(ptr %q, i32 1, i32 2) #1

        1 other use:
          line 4: @address = global ptr @_Z1gPvil
        """,
    )


@pytest.mark.parametrize(
    ("arguments", "rows"),
    [
        ("i32 1", "  nothing → ptr ⚠ no argument is passed\n  i32 1 → i32"),
        ("ptr null, i8 0, i32 1", "  i8 0 → nothing ⚠ no parameter takes it\n  i32 1 → i32"),
    ],
)
def test_arguments_line_up_around_a_gap(arguments, rows):
    text = (
        f"declare void @g(ptr, i32)\ndefine void @f() {{ c<|>all void @g({arguments}) ret void }}"
    )
    assert rows in plain_hover(text)


def test_indirect_call():
    text = """
        declare void @a()
        declare fastcc void @b()
        define void @f(i1 %k) {
          %p = select i1 %k, ptr @a, ptr @b
          call void %p()
          ret void
        }"""
    check_hover(
        text.replace("call", "ca<|>ll"),
        "Calls one of:\n  @a: void ()\n  @b: void () ⚠ the conventions differ",
    )
    assert "1 call from 1 function:\n  line 5" in plain_hover(text.replace("@a()", "@<|>a()"))


def test_argument():
    text = "declare void @g(i64 %n)\ndefine void @f() { call void @g(i32 <|>1) ret void }"
    check_hover(text, "Passed to @g as i64 %n ⚠ the types differ")


def test_struct():
    check_hover(
        """
        target datalayout = "e-i64:64"
        %S = type { i8, i64, [3 x i16] }
        @g = external global %<|>S
        """,
        """
        %S: 24 bytes, aligned to 8

        %S = type {
          i8,       ; field 0, offset 0, 1 byte, then 7 of padding
          i64,      ; field 1, offset 8, 8 bytes
          [3 x i16] ; field 2, offset 16, 6 bytes, then 2 of padding
        }
        """,
    )


def test_other_types():
    assert "no size" in plain_hover("%<|>S = type opaque")
    assert "field 0" in plain_hover("%<|>S = type { %S }")
    check_hover(
        "@g = external global i<|>24",
        "i24: 4 bytes, aligned to 4; a store writes 3 (LLVM's default data layout)",
    )


def test_attribute_group_and_metadata():
    check_hover("declare void @f() #<|>0\nattributes #0 = { cold }", "attributes #0 = { cold }")
    check_hover('!n = !{!<|>0}\n!0 = !{!0, !1}\n!1 = !{!"leaf"}', '!0 = !{!0, !1}\n!1 = !{!"leaf"}')


def test_nothing_to_say():
    assert plain_hover("; a com<|>ment") is None
    assert plain_hover("@p = global ptr @un<|>defined") is None


def many_callers(count):
    body = "define void @f{}() {{\n  call void @g()\n  ret void\n}}\n"
    return "declare void @<|>g()\n" + "".join(map(body.format, range(count)))


def test_long_lists_are_capped():
    shown = plain_hover(many_callers(25))
    assert "25 calls from 25 functions:" in shown
    assert shown.count("call void @g()") == 10
    assert shown.endswith("and 15 more")


def test_uses_past_the_limit_are_counted_unread(monkeypatch):
    monkeypatch.setattr(uses, "_MAX_TEXT", 1000)
    shown = plain_hover(many_callers(100))
    assert "About 100 uses:" in shown
    assert shown.endswith("and about 90 more")


def test_very_many_uses_are_estimated_from_a_sample(monkeypatch):
    monkeypatch.setattr(uses, "_MAX_TEXT", 1000)
    monkeypatch.setattr(uses, "_MAX_COUNTED", 10)
    assert "About 100 uses:" in plain_hover(many_callers(100))


def test_in_a_vast_module_only_a_nodes_nearby_uses_are_listed(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)
    monkeypatch.setattr(mentions, "_NEARBY", 2)
    text = "".join(f"define void @f{n}() {{\n  ret void, !note !0\n}}\n" for n in range(50))
    # The first function and the next two, and the two before the definition.
    assert "5 nearby uses:" in plain_hover(text.replace("!0", "!<|>0", 1) + "!0 = !{}\n")


def test_in_a_vast_module_the_names_in_one_hover_are_told_apart(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)
    monkeypatch.setattr(mentions, "_NEARBY", 2)
    others = [f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(50)]
    names = "_Z4areai", "_Z4aread", "_Z4sizei"
    callers = [f"define void @{name}() {{\n  call void @g()\n  ret void\n}}\n" for name in names]
    shown = plain_hover(
        "".join(["declare void @<|>g()\ndeclare void @_Z4sized()\n", *others, *callers])
    )
    assert re.findall(r" in (.*?): call", shown) == ["area(int)", "area(double)", "size"]
    passing = "define void @_Z4areal(i8 %x) {\n  call void @_Z4areac(i8 %<|>x)\n  ret void\n}\n"
    shown = plain_hover("".join([passing, "declare void @_Z4areac(i8)\n", *others]))
    assert "of area(long)" in shown
    assert "Passed to area(char)" in shown


def test_a_name_is_never_markup():
    shown = markdown_hover('define void @f(i8 %"<|>``` [x](y) <b>") {\n ret void\n}')
    assert shown.startswith('```` i8 %"``` [x](y) <b>" ````, parameter')
    assert markdown_hover('@"<|>```" = external global i8').startswith("````llvm\n")


@pytest.mark.parametrize(
    ("name", "readable"),
    [
        ("@_ZN3foo3barEv", "foo::bar()"),
        ("@_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
        ("@_RNvCs1234_7mycrate3foo", "mycrate::foo"),
        ('@"\\01?f@@YAXH@Z"', "void __cdecl f(int)"),
        ("@main", None),
        ("@_Zzz", None),
        ('@"_Z3\\FF\\FE"', None),
        ("@_Z" + "P" * 5000, None),
    ],
)
def test_demangling(name, readable):
    assert demangled(name) == readable
