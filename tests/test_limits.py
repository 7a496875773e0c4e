"""Inputs far beyond anything real. Each gets its answer from a process with 2 GB of memory."""

import pytest

from tests.cli.command import ll_lsp

MANY = 50_000
CHAIN = 5_000
DIGITS = "9" * 1_000_000
HEX = "u0x" + "F" * 3990
CAPPED = "from resource import *; setrlimit(RLIMIT_AS, (2 << 30, 2 << 30))"


def faults(text):
    run = ll_lsp("check", "--format=json", "-", stdin=text, prelude=CAPPED)
    assert not run.err
    found = [(f["code"], f["message"]) for f in run.json if f["severity"] != "hint"]
    assert run.status == bool(found)
    return found


def cases(**texts):
    return pytest.mark.parametrize("text", texts.values(), ids=texts)


def function(*lines, parameters=""):
    return f"define void @f({parameters}) {{\n" + "\n".join([*lines, "ret void", "}"])


def chain(template, count):
    """`template` with each number and the next."""
    return "".join(template.format(number, number + 1) for number in range(count))


@cases(
    arrays="@g = external global " + "[1 x " * MANY + "i8" + "]" * MANY,
    structs="%t = type " + "{" * MANY + "i8" + "}" * MANY,
    lines="@g = external global " + "{\n" * MANY + "i8" + "}\n" * MANY,
    lines_in_a_body=function("%a = alloca " + "{\n" * MANY + "i8" + "}\n" * MANY),
    functions="@g = external global i8" + "()*" * MANY,
    metadata="!0 = " + "!{" * MANY + "}" * MANY,
    expressions="@g = global i64 " + "add (i64 1, i64 " * MANY + "1" + ")" * MANY,
)
def test_deep_nesting_is_refused(text):
    assert faults(text) == [("syntax", "ll-lsp does not read more than 200 levels of nesting")]


@cases(
    value=f"@g = global i32 {DIGITS}",
    width=f"@g = external global i{DIGITS}",
    label=function(f"{DIGITS[:4301]}:"),
    local=function(f"%{DIGITS} = add i8 1, 1"),
    variable=f"@{DIGITS[:4001]} = global i8 0",
    node=f"!{DIGITS} = !{{}}",
    group=f"declare void @f() #{DIGITS}",
    summary=f"^{DIGITS} = flags: 1",
)
def test_a_huge_number_is_refused(text):
    assert faults(text) == [("syntax", "ll-lsp does not read a number of more than 4000 digits")]


def test_a_line_of_embedded_data_is_checked():
    count = 10_000_000
    assert faults(f'@g = constant [{3 * count} x i8] c"' + "ab\\00" * count + '"') == []


@cases(letters="a", escapes="\\00", backslashes="\\", code="then call (%d) { ret @x ")
def test_an_unclosed_string_is_named(text):
    text = '@g = global [3 x i8] c"' + text * (10_000_000 // len(text)) + "\n@h = global ptr @g"
    assert faults(text) == [("syntax", "this string is never closed")]


@cases(
    blocks="define void @f() {\n"
    + chain("b{}:\n  br label %b{}\n", MANY)
    + f"b{MANY}: ret void }}",
    one_line="define i32 @f(i32 %v0) { "
    + chain("%v{1} = add i32 %v{0}, 1 ", MANY)
    + f"ret i32 %v{MANY} }}",
    one_line_of_calls="define void @f(ptr %p) { " + "call void %p() " * MANY + "ret void }",
    metadata_cycle="!all = !{!0}\n" + chain("!{} = !{{!{}}}\n", MANY) + f"!{MANY} = !{{!0}}",
    aliases="@a0 = global i8 0\n" + chain("@a{1} = alias i8, ptr @a{0}\n", CHAIN),
    structs="%t0 = type { i8 }\n"
    + chain("%t{1} = type {{ %t{0} }}\n", CHAIN)
    + f"@g = global %t{CHAIN} zeroinitializer",
    doubling_structs="%t0 = type { i8 }\n"
    + chain("%t{1} = type {{ %t{0}, %t{0} }}\n", 60)
    + "@g = global %t60 zeroinitializer",
    long_float=f"@g = global double 1.{DIGITS}",
)
def test_sound_ir_of_any_length_is_accepted(text):
    assert faults(text) == []


@cases(
    product=function(
        "%a = mul i8388608 -1, -1", "%b = udiv i8388608 %x, %a", parameters="i8388608 %x"
    ),
    shift=function("%a = shl i8388608 -1, 8388600", "%b = urem i8388608 -1, %a"),
    amount=function(f"%a = shl i20000 1, {HEX}"),
    count=function(
        f"%a = alloca i8, i64 {HEX}", "%b = getelementptr i8, ptr %a, i64 -1", "store i8 0, ptr %b"
    ),
    size="%t0 = type { i8 }\n"
    + chain("%t{1} = type {{ [18446744073709551615 x %t{0}] }}\n", 300)
    + function("%a = alloca i8", "store %t300 zeroinitializer, ptr %a"),
)
def test_vast_values_are_not_worked_out(text):
    assert faults(text) == []


def test_a_plain_fault_in_a_vast_type_is_still_found():
    assert faults(function("%a = udiv i8388608 1, 0")) == [
        ("undefined-operation", "dividing by zero is undefined behaviour")
    ]


def test_a_type_too_wide_to_compute_with_is_refused():
    assert faults(function("%a = sdiv i99999999999 1, -1")) == [
        ("syntax", "an integer type has from 1 to 8,388,608 bits")
    ]


def test_a_vast_bound_does_not_fit():
    assert faults(f"declare void @g(i8 range(i8 {HEX}, 3))") == [
        ("attribute-argument", "this bound does not fit `i8`")
    ]


def test_a_long_cycle_is_one_finding():
    structs = chain("%t{} = type {{ %t{} }}\n", CHAIN) + f"%t{CHAIN} = type {{ %t0 }}\n"
    aliases = chain("@a{} = alias i8, ptr @a{}\n", CHAIN) + f"@a{CHAIN} = alias i8, ptr @a0\n"
    assert faults(structs + aliases) == [
        ("invalid-type", "`%t0` holds itself, so it would be endless: hold a pointer instead"),
        ("invalid-alias", "`@a0` leads back to itself, so it has no address"),
    ]


def test_a_fault_in_a_long_line_is_found_alone():
    body = chain("%v{1} = add i32 %v{0}, 1 ", CHAIN).replace("%v70, 1", "%v70 1")
    text = f"define i32 @f(i32 %v0) {{ {body} ret i32 %v{CHAIN} }}"
    assert [code for code, _ in faults(text)] == ["syntax"]
