"""What counts as a change, and what does not."""

from textwrap import dedent

import pytest

from ll_lsp.diff import aligned, compare, unified, unified_text


def shown(old, new, **options):
    """The removed and added lines and the notes, without their indentation."""
    lines = unified(compare(dedent(old), dedent(new), **options).changes)
    return [line.sign + line.text.strip() for line in lines if line.sign in "-+\\"]


def function(*lines, header="define i32 @f(i32 %0, i32 %1)"):
    return "".join([f"{header} {{\n", *(f"  {line}\n" for line in lines), "}\n"])


def test_a_swap_is_shown_although_the_numbers_have_shifted():
    old = function("%3 = mul i32 3, 1", "%4 = add i32 3, 7", "%5 = add i32 1, 2", "%6 = sub i32 %4, %5", "ret i32 %6")  # fmt: skip
    new = function("%3 = add i32 3, 7", "%4 = add i32 1, 2", "%5 = sub i32 %4, %3", "ret i32 %5")
    assert shown(old, new) == ["-%3 = mul i32 3, 1", "-%6 = sub i32 %4, %5", "+%5 = sub i32 %4, %3"]


def test_a_line_that_reads_the_same_but_means_another_value():
    old = function("%3 = add i32 %0, 1", "%4 = mul i32 %0, 2", "ret i32 %3")
    new = function("%3 = mul i32 %0, 2", "ret i32 %3")
    assert shown(old, new) == [
        "-%3 = add i32 %0, 1",
        "-ret i32 %3",
        "+ret i32 %3",
        "\\the old %3 is gone",
    ]


def test_parameters_are_matched_by_position():
    old = function("%3 = sub i32 %0, %1", "ret i32 %3")
    assert shown(old, old.replace("%0, %1", "%1, %0")) == [
        "-%3 = sub i32 %0, %1",
        "+%3 = sub i32 %1, %0",
    ]


def test_a_moved_instruction_keeps_its_uses():
    calls = ["call void @a()", "call void @b()"]
    old = function("%3 = add i32 %0, 1", *calls, "%4 = mul i32 %1, 2", "%5 = sub i32 %3, %4", "ret i32 %5")  # fmt: skip
    new = function(*calls, "%3 = mul i32 %1, 2", "%4 = add i32 %0, 1", "%5 = sub i32 %4, %3", "ret i32 %5")  # fmt: skip
    assert shown(old, new) == ["-%3 = add i32 %0, 1", "+%4 = add i32 %0, 1"]


def test_a_removed_variable_among_equal_ones():
    def compiled(variables):
        lines = [f"%{3 + index} = alloca i32" for index in range(len(variables))]
        slots = {name: f"%{3 + index}" for index, name in enumerate(variables)}
        for number, name in enumerate(name for name in "abcdcdabdc" if name in slots):
            lines += [f"%{20 + number} = load i32, ptr {slots[name]}", f"call void @{name}(i32 %{20 + number})"]  # fmt: skip
        return function(*lines, "ret i32 0")

    [change] = compare(compiled("abcd"), compiled("acd")).changes
    assert (change.removed, change.added) == ([3, 8, 9, 20, 21], [])


def test_values_whose_numbers_are_not_written():
    old = function("call i32 @a()", "call i32 @b()", "ret i32 %3")
    inserted = old.replace("  call i32 @a", "  call i32 @new()\n  call i32 @a")
    assert shown(old, inserted.replace("ret i32 %3", "ret i32 %4")) == ["+call i32 @new()"]
    assert "+ret i32 %3" in shown(old, inserted)


MODULE = """\
%0 = type { i32 }
%1 = type { i64 }
@0 = constant [2 x i8] c"a\\00"
@1 = constant [2 x i8] c"b\\00"
@table = constant ptr blockaddress(@f, %3)
define i32 @f(ptr %0) #0 {
  %2 = getelementptr %0, ptr %0, i32 1
  br label %3

3:                                                ; preds = %1
  %4 = load i32, ptr @0, !range !0
  call void @g() #1, !note !1
  br label %5

5:                                                ; preds = %3
  ret i32 %4
}
declare void @g()
attributes #0 = { nounwind "a"="%1 #1" }
attributes #1 = { cold memory(argmem: read) }
!0 = !{i32 0, i32 10}
!1 = !{!2}
!2 = !{!"deep"}
"""
RENUMBERED = """\
%0 = type { i64 }
%1 = type { i32 }
@0 = constant [2 x i8] c"b\\00"
@1 = constant [2 x i8] c"a\\00"
@table = constant ptr blockaddress(@f, %13)
declare void @g()
define i32 @f(ptr %0) #1 {
  %12 = getelementptr %1, ptr %0, i32 1
  br label %13

13:                                               ; preds = %1
  %14 = load i32, ptr @1, !range !2
  call void @g() #0, !note !0
  br label %15

15:                                               ; preds = %13
  ret i32 %14
}
attributes #0 = { cold memory(argmem: read) }
attributes #1 = { nounwind "a"="%1 #1" }
!0 = !{!1}
!1 = !{!"deep"}
!2 = !{i32 0, i32 10}
"""


def test_numbers_and_the_order_of_entities_are_no_change():
    diff = compare(MODULE, RENUMBERED)
    assert diff.changes == [] and unified_text(diff, "a", "b") == ""
    assert aligned(diff) == RENUMBERED


@pytest.mark.parametrize(
    ("before", "after", "entities"),
    [
        ("getelementptr %1", "getelementptr %0", ["@f"]),
        ("ptr @1", "ptr @0", ["@f"]),
        ("(@f, %13)", "(@f, %15)", ["@table"]),
        ("@g() #0", "@g() #1", ["@f"]),
        ("cold ", "hot ", ["@f", "#0"]),
        ('"%1 #1"', '"%1 #0"', ["@f", "#1"]),
        ('"%1 #1"', '"%1  #1"', ["@f", "#1"]),
        ("i32 10}", "i32 20}", ["@f", "!2"]),
        ("deep", "deeper", ["@f", "!1"]),
        ('c"a', 'c"c', ["@1"]),
        ("{ i32 }", "{ i16 }", ["%1"]),
    ],
)
def test_a_change_behind_a_number(before, after, entities):
    new = RENUMBERED.replace(before, after)
    diff = compare(MODULE, new)
    assert [change.entity for change in diff.changes] == entities
    assert all((len(c.removed), len(c.added)) == (1, 1) for c in diff.changes)
    lines = zip(aligned(diff).split("\n"), new.split("\n"), strict=True)
    differing = [number for number, (a, b) in enumerate(lines, 1) if a != b]
    assert differing == [change.added[0] for change in diff.changes]


def test_a_note_says_what_a_group_lost_and_gained():
    new = MODULE.replace("memory(argmem: read)", "memory(none)")
    assert "\\the attributes lost memory(argmem: read) and gained memory(none)" in shown(
        MODULE, new
    )


def test_a_function_comes_with_what_it_refers_to_by_number():
    diff = compare(MODULE, MODULE.replace("deep", "deeper").replace("@table", "@other"))
    assert [change.entity for change in diff.changes_of("@f")] == ["@f", "!2"]
    assert diff.changes_of("@g") == [] and diff.changes_of("@nowhere") is None


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text.replace("\n  ", "\n\t").rstrip(),
        lambda text: text.replace(", ", " ,").replace("%1  #", "%1 #"),
        lambda text: text.replace("\n", " ; %7 \"\udcff\n").replace("ret ", "ret /* !0 */"),
        lambda text: text.replace("@g", '@"g"').replace("nounwind ", "").replace('#1" ', '#1" nounwind '),
    ],
)  # fmt: skip
def test_layout_and_comments_are_no_change(saved):
    assert shown(MODULE, saved(RENUMBERED)) == []


def test_names_are_a_change_unless_they_are_left_out():
    old = function("%3 = sub i32 %0, %1", "br label %4", "4:", "ret i32 %3")
    named = function("entry:", "%d = sub i32 %a, %b", "br label %end", "end:", "ret i32 %d", header="define i32 @f(i32 %a, i32 %b)")  # fmt: skip
    assert len(shown(old, named)) == 11
    assert shown(old, named, names=False) == []
    assert "+%d = sub i32 %b, %a" in shown(old, named.replace("%a, %b", "%b, %a"), names=False)


def test_a_local_that_is_named_like_a_type():
    old = "%a = type { i8 }\n%b = type { i64 }\n" + function("%a = alloca %a", "ret ptr %a")
    assert shown(old, old.replace("%a = alloca", "%x = alloca").replace("ptr %a", "ptr %x"), names=False) == []  # fmt: skip
    assert shown(old, old.replace("%a = alloca %a", "%b = alloca %b").replace("ptr %a", "ptr %b"), names=False) == ["-%a = alloca %a", "+%b = alloca %b"]  # fmt: skip


def test_a_fragment_does_not_guess_at_what_it_lacks():
    old = "  %5 = add i32 %2, 1\n  %6 = sub i32 %2, %3\n  br label %9\n"
    assert shown(old, old.replace("%2, %3", "%3, %2")) == [
        "-%6 = sub i32 %2, %3",
        "+%6 = sub i32 %3, %2",
    ]
    assert shown(old, "  %5 = sub i32 %2, %3\n  br label %8\n") == ["-%5 = add i32 %2, 1"]


def test_without_groups_the_comment_shows_the_attributes():
    old = "; Function Attrs: nounwind\ndefine void @f() #0 {\n  ret void, !dbg !4\n}\n"
    renumbered = old.replace("#0", "#2").replace("!4", "!7")
    assert shown(old, renumbered) == [] and compare(old, renumbered).unseen == 2
    assert shown(old, renumbered.replace("nounwind", "cold")) == [
        "-; Function Attrs: nounwind",
        "+; Function Attrs: cold",
    ]


def test_broken_ir():
    old = function("%3 = add i32 %0, 1", "%4 = frob %3 (", 'call "open', "ret i32 %4")
    assert shown(old, old.replace("%4", "%8").replace("%3", "%7")) == []
    assert shown(old, old.replace("  %3 = add i32 %0, 1\n", ""))[:3] == [
        "-%3 = add i32 %0, 1",
        "-%4 = frob %3 (",
        "+%4 = frob %3 (",
    ]


def test_a_name_that_is_defined_twice():
    old = '!0 = !{!"a"}\n!0 = !{!"b"}\n@g = global i8 0, !x !0\n@g = global i8 1\n'
    assert shown(old, old) == []
    assert shown(old, old.replace('"b"', '"c"')) == ['-!0 = !{!"b"}', '+!0 = !{!"c"}']
    assert shown(old, old.replace("i8 1", "i8 2")) == ["-@g = global i8 1", "+@g = global i8 2"]


def test_only_the_changed_tokens_are_marked():
    old = function("%3 = mul i32 %0, 3", "%4 = add i32 %0, 7", "%5 = icmp slt i32 %4, %1", "ret i1 %5")  # fmt: skip
    new = function("%3 = add i32 %0, 7", "%4 = icmp sle i32 %3, %0", "ret i1 %4")
    lines = unified(compare(old, new).changes)
    marked = [[line.text[start:end] for start, end in line.marks] for line in lines if line.marks]
    assert marked == [["slt", "%1"], ["sle", "%0"]]


def test_the_aligned_text_tells_a_removed_value_from_its_heir():
    old = function("%3 = add i32 %0, 1", "%4 = mul i32 %0, 2", "%5 = sub i32 %4, %3", "ret i32 %5")
    new = function("%3 = mul i32 %0, 2", "%4 = sub i32 %3, %0", "ret i32 %4")
    assert aligned(compare(old, new)) == function(
        "%old.3 = add i32 %0, 1", "%3 = mul i32 %0, 2", "%4 = sub i32 %3, %old.3", "ret i32 %4"
    )


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('= { "a" = "x" "b" = "y" }', '= { "a" = "y" "b" = "x" }'),
        ("= { allocsize (0) alignstack (1) }", "= { allocsize (1) alignstack (0) }"),
        ('= { "a"="x" "a"="y" }', '= { "a"="y" "a"="x" }'),
        ("= { memory(read) memory(none) }", "= { memory(none) memory(read) }"),
        ("= { nounwind }", "= { nounwind"),
        ("= { nounwind }", "{ nounwind }"),
        ("= { nounwind }", "= { nounwind( }"),
    ],
)
def test_a_group_that_is_unusual_or_broken(old, new):
    before, after = (f"declare void @f() #0\nattributes #0 {group}\n" for group in (old, new))
    assert f"+attributes #0 {new}" in shown(before, after)
    assert shown(before, before.replace("#0", "#4")) == []


def test_spaces_in_a_group():
    old = 'declare void @f() #0\nattributes #0 = { "a b"="x y" memory(read) }\n'
    assert shown(old, old.replace('"="', '" = "').replace("(read)", " ( read )")) == []


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ('@s = constant [3 x i8] c"a;b\n', ";b", ";c"),
        ("/* not closed\n@g = global i32 0\n", "i32 0", "i32 1"),
        ('module asm "a\n\nb"\n', "\n\n", "\n"),
    ],
)
def test_what_only_looks_like_a_comment_or_an_empty_line(text, old, new):
    diff = compare(text, text.replace(old, new))
    assert list(unified(diff.changes)) and aligned(diff) == text


def test_a_block_address_with_tabs():
    old = function("br label %3", "3:", "ret i32 0") + "@p = global ptr blockaddress(@f,\t%3)\n"
    assert shown(old, old.replace("%3", "%8").replace("3:", "8:")) == []
