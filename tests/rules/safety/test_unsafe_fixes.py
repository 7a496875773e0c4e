"""Fixes that look harmless, but can break a program, guess, or need a newer LLVM."""

import pytest

from ll_lsp.store import read_ahead
from tests.llvm_tools import llvm_as
from tests.rules.safety.cases import (
    ATOMIC_ALIGNMENT,
    BYTES,
    RUNNABLE,
    UNRUNNABLE,
    beside_main,
    calling,
    main,
    with_debug_info,
    writer,
)
from tests.rules.safety.offers import chosen, offered, safely_fixed
from tests.rules.safety.running import behaviour, linked


def unsafely_fixed(text, title, pinned=None):
    fix, fixed = chosen(text, title, pinned)
    assert not fix.safe
    return fixed


# Conventions


@pytest.mark.parametrize(
    ("callee", "safe"),
    [
        ("define fastcc void @f() { ret void }", True),
        ("define linkonce_odr fastcc void @f() { ret void }", True),
        ("declare fastcc void @f()", False),
        ("define weak fastcc void @f() { ret void }", False),
        ("define linkonce fastcc void @f() { ret void }", False),
        ("@f = weak alias void (), ptr @g\ndefine fastcc void @g() { ret void }", False),
    ],
)
def test_a_callee_that_the_linker_may_replace_may_be_the_side_that_is_wrong(callee, safe):
    text = main("call void @f()", "call void @f()", "ret i32 42", above=[callee])
    assert chosen(text, "Call with `fastcc`")[0].safe is safe
    assert chosen(text, "Make all 2 such calls")[0].safe is safe


def test_changing_all_calls_is_unsafe_if_another_goes_through_a_weak_alias():
    above = ["@alias = weak alias void (), ptr @f", "define fastcc void @f() { ret void }"]
    text = main("call void @f()", "call void @alias()", "ret i32 42", above=above)
    assert not chosen(text, "Make all 2 such calls")[0].safe
    assert safely_fixed(text) == text.replace("call void @f", "call fastcc void @f")


# Alignment


def test_an_atomics_variable_is_raised_because_lowering_the_access_does_not_link():
    assert safely_fixed(ATOMIC_ALIGNMENT) == ATOMIC_ALIGNMENT.replace("zer\n", "zer, align 8\n")
    lowered = unsafely_fixed(ATOMIC_ALIGNMENT, "Change to `align 4`, which calls the atomics")
    assert linked(lowered) is None


def test_raising_a_variable_in_a_section_moves_it():
    text = RUNNABLE["a section that is read as one array"].text
    assert linked(unsafely_fixed(text, "Raise")) != linked(text)
    assert safely_fixed(text) == text.replace("@second, align 16", "@second, align 4")


def test_raising_a_variable_that_another_module_supplies_does_nothing():
    variable = (
        "$g = comdat any\n@g = linkonce_odr global [2 x i32] zeroinitializer, comdat, align 4"
    )
    other = f'{variable}\nmodule asm ".section .bss\\0A.balign 8\\0A.zero 4"\n'
    text = main(
        "store i64 1, ptr @g, align 8",
        "%low = urem i32 ptrtoint (ptr @g to i32), 8",
        "ret i32 %low",
        above=[variable],
    )
    assert linked(other, unsafely_fixed(text, "Raise")).status == 4


RAISE, LOWER = "Raise the alignment of `@g` to 8", "Change to `align 4`"


@pytest.mark.parametrize(
    ("variable", "expected"),
    [
        ("internal global i64 0, align 4", [(RAISE, True), (LOWER, True)]),
        ("thread_local global i64 0, align 4", [(RAISE, True), (LOWER, True)]),
        ("weak_odr global i64 0, align 4", [(LOWER, True), (RAISE, False)]),
        ("available_externally global i64 0, align 4", [(LOWER, True), (RAISE, False)]),
        ("global i64 0, comdat, align 4\n$g = comdat any", [(LOWER, True), (RAISE, False)]),
        ('global i64 0, align 4 "bss-section"="table"', [(LOWER, True), (RAISE, False)]),
        ("weak global i64 0, align 4", []),
        ("common global i64 0, align 4", []),
        ("external global i64, align 4", []),
    ],
)
def test_only_a_variable_that_is_ours_is_safely_raised(variable, expected):
    text = beside_main() + f"@g = {variable}\n"
    text = text.replace("  ret", "  store i64 1, ptr @g, align 8\n  ret")
    assert llvm_as(text).accepted
    assert list(offered(text).items()) == expected


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["%a = alloca inalloca i64, align 4", "store i64 1, ptr %a, align 8"],
            {LOWER: True, "Raise the alignment of `%a` to 8": False},
        ),
        (
            ["%a = alloca i64, align 4", "store i64 1, ptr %a, align 1073741824"],
            {LOWER: True, "Raise the alignment of `%a` to 1073741824": False},
        ),
        (["store volatile i64 1, ptr %odd, align 8"], {LOWER: False}),
        (
            ["store atomic i64 1, ptr %odd seq_cst, align 8"],
            {f"{LOWER}, which calls the atomics library": False},
        ),
        (["%old = atomicrmw add ptr %odd, i64 1 seq_cst"], {}),
        (
            [
                "call void @llvm.memset.element.unordered.atomic.p0.i64"
                "(ptr align 8 %odd, i8 0, i64 8, i32 8)"
            ],
            {},
        ),
    ],
    ids=["inalloca", "vast", "volatile", "atomic", "implied atomic", "atomic elements"],
)
def test_what_is_offered_for_an_under_aligned_access(lines, expected):
    odd = "getelementptr (i8, ptr @bytes, i64 4)"
    text = main(*(line.replace("%odd", odd) for line in lines), "ret i32 0", above=[BYTES])
    assert llvm_as(text).accepted
    assert offered(text) == expected


def test_the_alignment_of_a_byval_parameter_is_left_to_its_callers():
    text = (
        "define void @f(ptr byval(i64) align 4 %p) {\n  store i64 1, ptr %p, align 8\n  ret void\n}"
    )
    assert offered(text) == {"Change to `align 4`": True}


# Upgrades

OLDER_PRODUCER = "define void @f(ptr nocapture %p) {\n  ret void\n}\n"
SHOWS_21 = "declare void @g(ptr dead_on_return)\n"


@pytest.mark.parametrize(
    ("text", "pinned", "safe"),
    [
        (OLDER_PRODUCER, None, False),
        (OLDER_PRODUCER + "declare void @g() memory(none)", None, False),
        (OLDER_PRODUCER + SHOWS_21, None, True),
        (OLDER_PRODUCER + "declare void @g() flatten", None, True),
        (OLDER_PRODUCER, 21, True),
    ],
    ids=["undated", "16 or later", "21 or later", "23", "pinned"],
)
def test_captures_is_safe_only_if_the_release_is_pinned_or_shown(text, pinned, safe):
    assert offered(text, pinned) == {"Change to `captures(none)`": safe}


@pytest.mark.parametrize(
    "name", ["readonly", "typed pointers", "an intrinsic's name", "an intrinsic's parameter"]
)
def test_an_upgrade_is_unsafe_until_something_dates_the_file(name):
    case = RUNNABLE[name]
    assert not chosen(case.text, case.title)[0].safe
    shows_22 = "@at = global i64 ptrtoaddr (ptr @main to i64)\n"
    assert chosen(case.text + shows_22, case.title)[0].safe


def test_an_element_type_is_unsafe_in_a_file_that_may_be_older():
    case = UNRUNNABLE["an element type in an intrinsic that only BPF has"]
    assert not chosen(case.faulty, case.title)[0].safe


def test_typed_pointers_are_not_safely_changed_for_llvm_15():
    case = RUNNABLE["typed pointers"]
    assert not llvm_as(unsafely_fixed(case.text, case.title, 15), 14).accepted


def test_a_suffix_that_every_release_knows_is_safe():
    assert offered("declare i32 @llvm.ctpop.i64(i32)") == {"Rename to `@llvm.ctpop.i32`": True}


def test_a_large_module_is_dated_by_what_is_outside_its_bodies(monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 10)
    in_body = main("call void @f(ptr dead_on_return null)", "ret i32 0")
    assert offered(OLDER_PRODUCER + SHOWS_21) == {"Change to `captures(none)`": True}
    assert offered(OLDER_PRODUCER + in_body) == {"Change to `captures(none)`": False}


# Others


def test_listing_a_compile_unit_can_crash_the_code_generator():
    text = with_debug_info("distinct !DISubprogram(", units="", type_="")
    assert behaviour(text).linked.status == 42
    assert linked(unsafely_fixed(text, "List it")) is None


@pytest.mark.parametrize(("convention", "callee"), [("", "@loop"), ("tailcc", "%again")])
def test_removing_tail_can_overflow_the_stack(convention, callee):
    loop = f"""define {convention} i32 @loop(ptr %unused, i32 %n, ptr %again) {{
  %a = alloca i32
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %done, label %more
more:
  %m = sub i32 %n, 1
  %r = tail call {convention} i32 {callee}(ptr %a, i32 %m, ptr %again)
  ret i32 %r
done:
  ret i32 42
}}"""
    start = f"%r = call {convention} i32 @loop(ptr null, i32 10000000, ptr @loop)"
    text = main(start, "ret i32 %r", above=[loop])
    assert linked(text).status == 42
    assert linked(unsafely_fixed(text, "Remove `tail`")).status != 42


def test_a_new_attribute_group_does_not_take_a_number_that_is_in_use():
    text = calling(
        writer("#0"),
        "declare void @g() #0",
        "declare void @h() #1",
        "attributes #0 = { memory(argmem: read) }",
    )
    _, fixed = chosen(text, "Change to `memory(")
    assert "attributes #2 =" in fixed
    assert "attributes #1 =" not in fixed


GUESSES = {
    "a misspelt use may mean it": (
        "Delete instruction",
        main("%sum = add i32 1, 2", "ret i32 %sun"),
    ),
    "`musttail` or the arguments may be what is missing": (
        "Remove `...`",
        "define void @f(i32 %x, ...) {\n  call void (i32, ...) @f(i32 %x, ...)\n  ret void\n}",
    ),
    "the number does not fit": (
        "Change to `i32`",
        main("%p = getelementptr { i8, i32 }, ptr null, i64 0, i64 4294967297", "ret i32 0"),
    ),
    "two triples disagree": (
        "Move it to the top",
        'target triple = "bpf"\ndeclare void @f()\ntarget triple = "wasm32"\n',
    ),
    "it may be one number or two": ("Remove the zero-width", main("ret i32 4\u200b2")),
    "it may be meant as a declaration": ("Add `distinct`", '!0 = !DISubprogram(name: "f")'),
}


@pytest.mark.parametrize(("title", "text"), GUESSES.values(), ids=GUESSES)
def test_a_guess_is_offered_but_not_applied(title, text):
    assert not chosen(text, title)[0].safe
    assert safely_fixed(text) == text
