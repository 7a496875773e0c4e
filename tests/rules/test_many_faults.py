"""One fault many times over: the work grows in step, and the fixes stay right."""

import sys

import pytest

from ll_lsp.store import read_ahead
from tests.fixture import check_fix, findings, fix_titles

FAULTS = {
    "convention": ("declare fastcc void @g()", "call void @g()"),
    "conventions": ("declare fastcc void @gN()", "call void @gN()"),
    "attribute": ("declare void @g(i32 inreg)", "call void @g(i32 %x)"),
    "surplus": ("declare void @g()", "call void @g(i32 %x)"),
    "result": ("declare void @g()", "%vN = call i32 @g()"),
    "value": ("", "%valueN = load i32, ptr %p\n  store i32 %valeuN, ptr %p"),
    "label": ("", "br label %blokcN\nblockN:"),
    "global": ("declare void @functionN()", "call void @fucntionN()"),
    "redefinition": ("", "%v = add i32 %x, N\n  %v = add i32 %x, 1"),
    "order": ("", "store i32 %vN, ptr %p\n  %vN = add i32 %x, 1"),
}


def repeated(fault, count, apart=False):
    tops, lines = ([part.replace("N", str(n)) for n in range(count)] for part in FAULTS[fault])
    bodies = lines if apart else ["\n  ".join(lines)]
    return "\n".join(dict.fromkeys(tops)) + "".join(
        f"\ndefine void @f{n}(ptr %p, i32 %x) {{\n  {body}\n  ret void\n}}"
        for n, body in enumerate(bodies)
    )


def work_of(task):
    """How many calls and returns it takes."""
    events = 0

    def count(*_):
        nonlocal events
        events += 1

    sys.setprofile(count)
    try:
        task()
    finally:
        sys.setprofile(None)
    return events


def work_of_listing(text):
    found, fixes = findings(text), []
    work = work_of(lambda: fixes.extend(diagnostic.fixes() for diagnostic in found))
    assert all(fixes)
    return work


def assert_grows_in_step(fault, apart):
    few, many = (work_of_listing(repeated(fault, count, apart)) for count in (200, 600))
    assert many < 3.6 * few


@pytest.mark.parametrize("apart", [False, True], ids=["in one function", "in many"])
@pytest.mark.parametrize("fault", FAULTS)
def test_the_work_grows_in_step(fault, apart):
    assert_grows_in_step(fault, apart)


@pytest.mark.parametrize("apart", [False, True], ids=["in one function", "in many"])
def test_the_work_grows_in_step_in_a_large_module(apart, monkeypatch):
    monkeypatch.setattr(read_ahead, "MAX_HELD_TEXT", 1000)
    assert_grows_in_step("convention", apart)
    title = findings(repeated("convention", 200, apart))[0].fixes()[1].title
    assert title == "Make all 200 such calls to `@g` use `fastcc`"


def test_one_fix_mends_all_calls():
    text = repeated("convention", 200, apart=True)
    mended = text.replace("call ", "call fastcc ")
    check_fix(text.replace("call void @g", "call void <|>@g", 1), mended, "Make all 200 ")


@pytest.mark.parametrize(
    ("fault", "meant"), [("value", "%value"), ("label", "%block"), ("global", "@function")]
)
def test_the_name_that_was_meant_is_found_among_many(fault, meant):
    titles = [diagnostic.fixes()[0].title for diagnostic in findings(repeated(fault, 300))]
    assert titles == [f"Change to `{meant}{n}`" for n in range(300)]


def test_a_distant_value_is_found_by_its_name():
    loads = "".join(f"%v{n} = load i32, ptr %p\n" for n in range(500))
    text = f"define i32 @f(ptr %p) {{\n%total = load i32, ptr %p\n{loads}ret i32 <|>%totla\n}}"
    assert fix_titles(text)[:2] == ["Change to `%total`", "Use `%v499` instead"]
