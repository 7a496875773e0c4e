"""Terminators, phis and dominance."""

import pytest

from tests.fixture import check_code, check_diagnostics, check_fix, codes, findings, fix_titles


def function(*lines):
    body = "".join(f"{'' if line.endswith(':') else '  '}{line}\n" for line in lines)
    return f"define i32 @f(i1 %c, i32 %x, ptr %p) personality ptr @f {{\nentry:\n{body}}}\n"


def diamond(then, *join):
    return function(
        "br i1 %c, label %then, label %join", "then:", *then, "br label %join", "join:", *join
    )


def test_missing_terminator_branches_to_the_next_block():
    check_fix(
        function("<|>store i32 0, ptr %p ; note", "exit:", "ret i32 0"),
        function("store i32 0, ptr %p ; note", "br label %exit", "exit:", "ret i32 0"),
    )
    check_fix(function("ret i32 0", "<|>empty:"), function("ret i32 0", "empty:", "unreachable"))


def test_hidden_block_takes_a_number():
    text = function("br label %keep", "br label %keep", "keep:", "%0 = shl i32 %x, 1", "ret i32 %0")
    hidden, numbering = findings(text)
    assert (hidden.code, numbering.code) == ("hidden-block", "numbering")
    assert numbering.related[0].span.start == hidden.span.start


def test_either_of_two_terminators_can_go():
    text = function("br label %a", "<|>br label %b", "a:", "br label %b", "b:", "ret i32 0")
    rest = ("a:", "br label %b", "b:", "ret i32 0")
    check_fix(text, function("br label %a", *rest))
    check_fix(text, function("br label %b", *rest), "Remove the earlier")


def test_unnamed_blocks_of_old_releases_are_not_hidden():
    check_diagnostics(
        function("br label %0", "ret i32 0", "; <label>:1: ; No predecessors!", "ret i32 1")
    )


def test_branch_to_entry():
    check_code(function("br label %entry"), "branch-to-entry")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<|>phi i32 [ 1, %then ]", "phi i32 [ 1, %then ], [ poison, %entry ]"),
        ("phi i32 [ 1, %then ], [ 0, <|>%join ]", "phi i32 [ 1, %then ], [ 0, %entry ]"),
        ("phi i32 [ 1, %then ], [ 0, <|>%gone ]", "phi i32 [ 1, %then ], [ 0, %entry ]"),
        (
            "phi i32 [ 2, <|>%gone ], [ 1, %then ], [ 0, %entry ]",
            "phi i32 [ 1, %then ], [ 0, %entry ]",
        ),
        (
            "phi i32 [ 1, %then ], [ 1, <|>%then ], [ 0, %entry ]",
            "phi i32 [ 1, %then ], [ 0, %entry ]",
        ),
    ],
)
def test_phi_entries_are_added_retargeted_or_removed(before, after):
    check_fix(
        diamond([], f"%v = {before}", "ret i32 %v"), diamond([], f"%v = {after}", "ret i32 %v")
    )


def two_edges(phi):
    return function("br i1 %c, label %a, label %a", "a:", f"%v = {phi}", "ret i32 %v")


def test_each_edge_needs_an_entry_with_the_same_value():
    whole = two_edges("phi i32 [ -1, %entry ], [ -1, %entry ]")
    check_fix(two_edges("<|>phi i32 [ -1, %entry ]"), whole)
    check_fix(two_edges("phi i32 [ -1, %entry ], [ <|>%x, %entry ]"), whole)
    check_diagnostics(two_edges("phi i32 [ -1, %entry ], [ 4294967295, %entry ]"))


def test_a_phi_with_no_edge_left_goes():
    check_fix(
        function("ret i32 0", "dead:", "%v = phi i32 [ 1, <|>%entry ]", "ret i32 %v"),
        function("ret i32 0", "dead:", "ret i32 poison"),
    )


def test_a_misplaced_phi_moves_up():
    entries = "i32 [ 1, %then ], [ 0, %entry ]"
    check_fix(
        diamond(
            [], "%0 = add i32 %x, 1", f"%1 = <|>phi {entries}", "%2 = add i32 %0, %1", "ret i32 %2"
        ),
        diamond(
            [],
            f"%phi1 = phi {entries}",
            "%0 = add i32 %x, 1",
            "%1 = add i32 %0, %phi1",
            "ret i32 %1",
        ),
    )


def test_dominance_names_a_path_that_skips_the_definition():
    (found,) = findings(diamond(["%y = add i32 %x, 1"], "ret i32 %y"))
    assert found.code == "use-not-dominated"
    assert "`%entry` -> `%join`" in found.message


def test_a_harmless_definition_is_hoisted():
    check_fix(
        diamond(["%y = add i32 %x, 1"], "ret i32 <|>%y"),
        function(
            "%y = add i32 %x, 1",
            "br i1 %c, label %then, label %join",
            "then:",
            "br label %join",
            "join:",
            "ret i32 %y",
        ),
    )
    check_fix(
        function("%a = add i32 <|>%b, 1", "%b = add i32 %x, 1", "ret i32 %a"),
        function("%b = add i32 %x, 1", "%a = add i32 %b, 1", "ret i32 %a"),
    )


@pytest.mark.parametrize("definition", ["%y = load i32, ptr %p", "%y = sdiv i32 1, %x"])
def test_one_that_may_trap_is_carried_by_a_phi(definition):
    before = diamond([definition], "ret i32 <|>%y")
    assert not any(title.startswith("Move") for title in fix_titles(before))
    check_fix(
        before,
        diamond(
            [definition], "%y.phi = phi i32 [ poison, %entry ], [ %y, %then ]", "ret i32 %y.phi"
        ),
    )


def test_phis_carry_a_value_round_a_loop():
    def loop(head, latch, result):
        return function(
            *("br label %head", "head:", *head, "br i1 %c, label %body, label %exit"),
            *("body:", "br i1 %c, label %then, label %latch"),
            *("then:", "%y = load i32, ptr %p", "br label %latch"),
            *("latch:", *latch, "br label %head", "exit:", f"ret i32 {result}"),
        )

    head = ["%y.phi = phi i32 [ poison, %entry ], [ %y.phi.1, %latch ]"]
    latch = ["%y.phi.1 = phi i32 [ %y.phi, %body ], [ %y, %then ]"]
    check_fix(loop([], [], "<|>%y"), loop(head, latch, "%y.phi"))


def test_phis_carry_a_value_to_a_use_earlier_in_its_loop():
    def loop(head, result):
        return function(
            *("br label %head", "head:", *head, f"store i32 {result}, ptr %p", "br label %latch"),
            *("latch:", "%y = load i32, ptr %p", "br label %head"),
        )

    head = ["%y.phi = phi i32 [ poison, %entry ], [ %y, %latch ]"]
    check_fix(loop([], "<|>%y"), loop(head, "%y.phi"))


INVOKE = "%r = invoke i32 @f(i1 %c, i32 %x, ptr %p) to label %ok unwind label %pad"


def test_an_invoke_gives_its_result_only_on_its_normal_edge():
    pad = ("pad:", "%e = landingpad i32 cleanup")
    check_code(function(INVOKE, "ok:", "ret i32 %r", *pad, "ret i32 %r"), "use-not-dominated")
    check_code(function(INVOKE, "ok:", "ret i32 %r", *pad, "br label %ok"), "use-not-dominated")
    check_diagnostics(
        function(
            INVOKE,
            "ok:",
            "%v = phi i32 [ %r, %entry ], [ 0, %pad ]",
            "ret i32 %v",
            *pad,
            "br label %ok",
        )
    )


def test_unreachable_code_may_use_anything():
    check_diagnostics(
        function(
            "ret i32 0", "dead:", "%a = add i32 %a, %b", "%b = add i32 %a, 1", "br label %dead"
        )
    )
    check_code(function("%a = add i32 %a, 1", "ret i32 %a"), "use-not-dominated")


def test_a_broken_statement_hides_no_fault_elsewhere_in_its_function():
    text = diamond(["%y = add i32 %x, 1", "%z = mul i32 %y,"], "ret i32 %y")
    assert codes(text) == ["syntax", "use-not-dominated"]


def test_missing_terminator_is_marked_where_the_block_ends():
    record = "#dbg_value(i32 %x, !{}, !DIExpression(), !{})"
    found = findings(function("store i32 0, ptr %p", record))
    assert [d.span.text for d in found if d.code == "missing-terminator"] == [record]
