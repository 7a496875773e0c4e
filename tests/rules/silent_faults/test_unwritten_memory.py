"""Loads of memory that nothing wrote."""

import pytest

from tests.fixture import codes, findings
from tests.rules.silent_faults.support import (
    COMPILED,
    assert_marked,
    assert_quiet,
    body,
    optimised,
    twins,
)

DECLARATIONS = """
declare ptr @malloc(i64)
declare void @use(i32)
declare void @strict(i32 noundef)
declare void @fill(ptr)
declare void @look(ptr readonly captures(none))
declare i32 @setjmp(ptr) returns_twice
"""
LOAD = "%v = load i32, ptr %s ; <-"
DIVIDE = "%q = udiv i32 1, %v"


def module(*lines):
    body = "\n  ".join(lines)
    return f"{DECLARATIONS}define void @f(ptr %p, i1 %c, i64 %i) {{\n  {body}\n  ret void\n}}\n"


@pytest.mark.parametrize(
    "use",
    [
        "%t = icmp eq i32 %v, 6\nbr i1 %t, label %a, label %b\na:\nunreachable\nb:\nbr label %z\nz:",
        "%q = udiv i32 1, %v\ncall void @use(i32 %q)",
        "%a = inttoptr i32 %v to ptr\nstore i8 0, ptr %a",
    ],
    ids=["branch", "divisor", "address"],
)
def test_the_optimiser_deletes_the_path(use):
    lines = ["%s = alloca i32", "«|store i32 4, ptr %s»", LOAD, use, "call void @use(i32 77)"]
    faulty, mended = twins(module(*lines), "uninitialised-read")
    assert "77" in body(optimised(mended))
    assert "77" not in (after := body(optimised(faulty))) or "poison" in after


def test_a_noundef_parameter_gets_undef():
    lines = ["%s = alloca i32", "«|store i32 4, ptr %s»", "br i1 %c, label %a, label %b", "a:"]
    lines += [LOAD, "call void @strict(i32 %v)", "ret void", "b:"]
    faulty, mended = twins(module(*lines), "uninitialised-read")
    assert "@strict(i32 4)" in body(optimised(mended))
    assert "@strict(i32 undef)" in body(optimised(faulty))


@pytest.mark.parametrize(
    "lines",
    [
        ["%s = call ptr @malloc(i64 4)", LOAD, DIVIDE],
        [
            *("%k = alloca ptr", "%m = call ptr @malloc(i64 4)", "store ptr %m, ptr %k"),
            *("%s = load ptr, ptr %k", LOAD, DIVIDE),
        ],
        ["%s = alloca i32", LOAD, "store i32 1, ptr %s", DIVIDE, "call void @fill(ptr %s)"],
        ["%s = alloca i32", "call void @look(ptr %s)", LOAD, DIVIDE],
        ["%s = alloca i32", "call void @llvm.lifetime.start.p0(ptr %s)", LOAD, DIVIDE],
        [
            *("%o = alloca { i32, i32 }", "store i32 1, ptr %o"),
            *("%s = getelementptr { i32, i32 }, ptr %o, i32 0, i32 1", LOAD, DIVIDE),
        ],
        ["%o = alloca [4 x i32]", "%s = getelementptr i32, ptr %o, i64 %i", LOAD, DIVIDE],
        [
            *("%s = alloca i32", "br i1 %c, label %a, label %b"),
            *("a:", "store i32 1, ptr %s", "ret void", "b:", LOAD, DIVIDE),
        ],
        [
            *("%s = alloca i32", "%k = alloca i32", LOAD, "store i32 %v, ptr %k"),
            *("%w = load i32, ptr %k", "%x = add i32 %w, 1", "call void @strict(i32 %x)"),
        ],
        [
            *("%s = alloca i32", "br label %a", "a:", LOAD, "%more = icmp slt i32 %v, 9"),
            *("br i1 %more, label %b, label %z", "b:", "%next = add i32 %v, 1"),
            *("store i32 %next, ptr %s", "br label %a", "z:"),
        ],
        [
            *("%s = alloca i32", LOAD, "%w = lshr i32 %v, 3", "%x = and i32 %w, 1"),
            "call void @strict(i32 %x)",
        ],
        ["%s = alloca i32", "%v = load i32, ptr %s, !noundef !{} ; <-"],
        ["%s = alloca ptr", "%v = load ptr, ptr %s ; <-", "call void %v()"],
        ["%s = alloca i32", LOAD, "%a = getelementptr i8, ptr %p, i32 %v", "load i8, ptr %a"],
    ],
)
def test_reported(lines):
    assert_marked(module(*lines), "uninitialised-read")


@pytest.mark.parametrize(
    "lines",
    [
        [LOAD, "call void @use(i32 %v)", "store i32 %v, ptr %p", "%q = udiv i32 %v, 3"],
        [LOAD, "%w = freeze i32 %v", "call void @strict(i32 %w)"],
        [LOAD, "%w = and i32 %v, -2", "%x = or i32 %w, 1", "%q = udiv i32 1, %x"],
        [LOAD, "%w = select i1 %c, i32 %v, i32 1", "call void @strict(i32 %w)"],
        ["%v = load volatile i32, ptr %s", DIVIDE],
        ["call void @fill(ptr %s)", LOAD, DIVIDE],
        ["store ptr %s, ptr %p", "call void @use(i32 0)", LOAD, DIVIDE],
        ["%w = select i1 %c, ptr %s, ptr %p", "store i32 1, ptr %w", LOAD, DIVIDE],
        ["call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 %i, i1 false)", LOAD, DIVIDE],
        ["store i8 1, ptr %s", LOAD, DIVIDE],
        [
            "br i1 %c, label %a, label %b",
            "a:",
            "store i32 1, ptr %s",
            "br label %b",
            "b:",
            LOAD,
            DIVIDE,
        ],
        [
            *("br label %a", "a:", "%again = phi i1 [ false, %0 ], [ true, %z ]", LOAD),
            *("br i1 %again, label %b, label %z", "b:", DIVIDE, "br label %z"),
            *("z:", "store i32 1, ptr %s", "br i1 %c, label %a, label %end", "end:"),
        ],
        [LOAD, "%w = and i32 %v, -2", "%x = and i32 %w, 1", "call void @strict(i32 %x)"],
        [
            LOAD,
            "%w = shl i32 %v, 8",
            "%x = trunc i32 %w to i1",
            "br i1 %x, label %a, label %a",
            "a:",
        ],
        [LOAD, "%w = and i32 %v, 255", "%x = lshr i32 %w, 8", "call void @strict(i32 %x)"],
        [LOAD, "%x = mul i32 %v, 0", "call void @strict(i32 %x)"],
        ["call i32 @setjmp(ptr %p)", LOAD, DIVIDE, "store volatile i32 1, ptr %s"],
        [LOAD, "br i1 false, label %a, label %b", "a:", DIVIDE, "br label %b", "b:"],
    ],
)
def test_quiet(lines):
    assert_quiet(module("%s = alloca i32", *lines))


def test_a_conditional_use_is_a_hint_only_in_optimised_output():
    lines = [
        "%s = alloca i32",
        LOAD,
        "br i1 %c, label %a, label %b",
        "a:",
        DIVIDE,
        "ret void",
        "b:",
    ]
    text = module(*lines) + COMPILED
    found = [d for d in findings(text, hints=True) if d.code == "uninitialised-read"]
    assert [d.severity for d in found] == ["hint"]
    assert_marked(text.replace("%i) {", "%i) noinline optnone {"), "uninitialised-read")


@pytest.mark.parametrize(
    ("stored", "offset", "expected"),
    [
        ("i64", 4, []),
        ("i32", 0, []),
        ("i32", 4, ["uninitialised-read"]),
        ("i128", 4, ["invalid-access"]),
    ],
)
def test_a_slot_of_bytes_is_judged_by_sizes(stored, offset, expected):
    text = module(
        "%s = alloca [8 x i8], align 8",
        f"store {stored} 1, ptr %s, align 8",
        f"%at = getelementptr i8, ptr %s, i64 {offset}",
        "%v = load i32, ptr %at, align 4",
        "call void @strict(i32 %v)",
    )
    assert codes(text) == expected


@pytest.mark.parametrize("later", ["%later = load i32, ptr %s\ncall void @use(i32 %later)", ""])
@pytest.mark.parametrize("type_", ["[8 x i8]", "i64"])
def test_a_load_through_a_kept_pointer_before_the_slot_is_filled(type_, later):
    text = module(
        f"%s = alloca {type_}, align 8",
        "%kept = alloca ptr, align 8",
        "store ptr %s, ptr %kept, align 8",
        "%copy = load ptr, ptr %kept, align 8",
        "%v = load i32, ptr %copy, align 4",
        "call void @strict(i32 %v)",
        "store i64 1, ptr %s, align 8",
        later,
    )
    assert codes(text) == ["uninitialised-read"]


@pytest.mark.parametrize(
    ("pointer", "is_unwritten"),
    [
        ("ptr %s", False),
        ("ptr %first", False),
        ("ptr %second", True),
        ("ptr addrspace(1) %far.first", False),
        ("ptr addrspace(1) %far.second", True),
    ],
)
def test_one_field_is_stored_and_read_back_and_then_another_load(pointer, is_unwritten):
    text = module(
        "%s = alloca { i32, i32 }, align 4",
        "%first = getelementptr i32, ptr %s, i64 0",
        "%second = getelementptr i32, ptr %s, i64 1",
        "%far.first = addrspacecast ptr %s to ptr addrspace(1)",
        "%far.second = addrspacecast ptr %second to ptr addrspace(1)",
        "store i32 1, ptr %first, align 4",
        "%back = load i32, ptr %s, align 4",
        "call void @strict(i32 %back)",
        f"%v = load i32, {pointer}, align 4",
        "call void @strict(i32 %v)",
    )
    assert codes(text) == ["uninitialised-read"] * is_unwritten
