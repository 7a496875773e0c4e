import re

import pytest

from tests.cli.command import ll_lsp
from tests.llvm_tools import llvm_as
from tests.passes.support import LOGS, clang_log, dumps, line_of, log, opt_log
from tests.passes.test_diff_logs import BODY, START, entry

FAULTY = LOGS / "convention-dropped.log"


def test_the_culprit_comes_first_and_then_the_timeline():
    status, out, _ = ll_lsp("passes", FAULTY)
    assert status == 1
    assert "in `@kernel`, introduced by RebuildCallsPass: " in out.split("\n")[0]
    assert "650  SimplifyCFGPass  @kernel 6 -> 1\n" in out
    assert "LoopSimplifyPass" not in out


def test_json_from_standard_input():
    text = log("convention-dropped")
    found = ll_lsp("passes", "-", "--format", "json", stdin=text.replace("\n", "\r\n")).json
    [fault] = found["introduced"]
    assert [fault[key] for key in ("pass", "function", "code", "severity", "line")] == [
        *("RebuildCallsPass", "@kernel", "convention-mismatch", "warning"),
        line_of(text, "call void @step", "RebuildCallsPass") + 1,
    ]
    assert len(found["dumps"]) == text.count("*** IR Dump")
    assert found["dumps"][1] == {
        "line": 32,
        "module": 1,
        "pass": "EarlyCSEPass",
        "when": "after",
        "changed": True,
        "functions": [{"function": "@kernel", "before": 17, "after": 16}],
    }


def test_one_function_with_its_diffs():
    status, out, _ = ll_lsp("passes", FAULTY, "--function", "step", "--diff")
    assert status == 0
    assert "+define internal fastcc void @step" in out
    assert "@kernel" not in out


def test_a_terminal_shows_the_changed_tokens():
    on_terminal = "import ll_lsp.cli.terminal as t; t.painter = lambda _: '<{} {}>'.format"
    out = ll_lsp("passes", LOGS / "operand-replaced.log", "--diff", prelude=on_terminal).out
    assert "<32 +  %4 = sdiv i32 %0, ><32;7 %1>" in out


def test_an_excerpt_has_none_of_the_colours_of_cdiff():
    text = START + entry("APass on f", BODY, BODY.replace("%3, 2", "<badref>, 2"))
    out = ll_lsp("passes", "-", stdin=re.sub(r"(?m)^\+.*", "\x1b[32m\\g<0>\x1b[0m", text)).out
    excerpt, carets = out.split("\n")[1:3]
    assert excerpt.endswith("| +  %4 = mul i32 <badref>, 2")
    assert excerpt[carets.index("^") : len(carets)] == "<badref>"


def test_a_healthy_log():
    status, out, _ = ll_lsp("passes", LOGS / "healthy-legacy-manager.log")
    assert status == 0
    assert out.startswith("No pass left invalid IR in ")


def test_what_it_cannot_answer_is_an_error(tmp_path):
    for arguments, reason in (
        (["-"], "has no IR dumps"),
        ([FAULTY, "--function", "@absent"], "has no dump of `@absent`"),
        ([tmp_path / "absent.log"], "No such file"),
    ):
        status, out, err = ll_lsp("passes", *arguments, stdin="define void @f() {\n  ret void\n}\n")
        assert (status, out) == (2, "")
        assert reason in err


def test_the_verdict_says_what_was_not_checked():
    text = clang_log(22, "kernel.c")
    machine = text.count("# Machine code for")
    loops = len(re.findall(r"\*\*\*\n+; (?:Preheader|Loop):", text))
    status, out, _ = ll_lsp("passes", "-", stdin=text)
    checked = text.count("*** IR Dump") - machine - text.count("(invalidated)")
    assert (status, out.split("\n")[0]) == (
        0,
        f"No pass left invalid IR in {checked} dumps; {loops} dumps of a loop were checked only in "
        f"part; {machine} dumps of machine IR were not checked.",
    )
    found = ll_lsp("passes", "-", "--format=json", stdin=text).json
    assert (found["checked"], found["unchecked"]) == (checked, machine)


def test_a_function_that_does_not_parse_is_not_called_valid():
    sound = "define void @f() {\n  ret void\n}\n"
    text = dumps("At Start", sound, "After APass on f", sound.replace("ret", "debug output ret"))
    verdict = "No pass left invalid IR in 1 dump; 1 dump could not be read in full.\n"
    assert ll_lsp("passes", "-", stdin=text).out.startswith(verdict)


def test_eleven_dumps_of_machine_ir_show_a_change():
    status, out, _ = ll_lsp("passes", LOGS / "llc-changed.log")
    assert status == 0
    assert out.startswith("No IR was checked; 11 dumps of machine IR were not checked.\n")
    assert "\n11 of 140 dumps show a change:\n" in out
    assert "Register Coalescer (register-coalescer)  @f 5 -> 4 (machine IR)\n" in out


@pytest.mark.parametrize("release", [14, 22])
@pytest.mark.parametrize(
    "mode", ["-print-changed", "-print-changed=quiet", "-print-after-all", "-print-before-all"]
)
def test_the_timeline_has_the_numbers_of_a_bisection(release, mode):
    text = opt_log(release, "kernel.c", mode, "-opt-bisect-limit=30")
    number = re.search(r"running pass \((\d+)\) (sroa|SROAPass) on kernel", text)[1]
    out = ll_lsp("passes", "-", stdin=text).out
    assert f"  ({number}) SROAPass  @kernel " in out
    assert "The first pass that `-opt-bisect-limit` skipped is (31) " in out


def test_a_required_pass_takes_no_other_ones_number():
    sound = "define void @f() {\n  ret void\n}\n"
    text = "BISECT: running pass (1) sroa on f\n" + dumps("After CoroEarlyPass on f", sound)
    text += "BISECT: running pass (2) mem2reg on f\n" + dumps("After PromotePass on f", sound)
    found = ll_lsp("passes", "-", "--format=json", stdin=text).json
    assert [dump.get("bisect") for dump in found["dumps"]] == [None, 2]


def test_extracting_a_dump():
    status, out, err = ll_lsp("passes", FAULTY, "--extract", "35")
    assert (status, err, llvm_as(out, 22)) == (0, "", (True, ""))
    assert "define dso_local void @kernel" in out


def test_extracting_a_faulty_dump_says_that_it_will_not_assemble():
    path = LOGS / "store-hoisted.log"
    [fault] = ll_lsp("passes", path, "--format=json").json["introduced"]
    status, out, err = ll_lsp("passes", path, "--extract", str(fault["line"]))
    assert (status, llvm_as(out, 22)[0]) == (1, False)
    row = int(re.search(r"this dump will not assemble: on line (\d+), ", err)[1])
    assert out.split("\n")[row - 1].startswith("  store ")


def test_what_cannot_be_extracted():
    for path, line, reason in (
        (FAULTY, 0, "has no line 0"),
        (FAULTY, 10_000, "has no line 10000"),
        (LOGS / "llc-changed.log", 3, "this dump is machine IR"),
    ):
        status, out, err = ll_lsp("passes", path, "--extract", str(line))
        assert (status, out) == (2, "")
        assert reason in err


def test_a_log_cannot_drive_the_terminal():
    text = log("convention-dropped").replace("RebuildCallsPass", "Re\x1b[2Jbuild\udcff")
    assert "\x1b" not in ll_lsp("passes", "-", "--diff", stdin=text).out
    assert (
        ll_lsp("passes", "-", "--format=json", stdin=text).json["introduced"][0]["pass"]
        == "Re\x1b[2Jbuild\ufffd"
    )
