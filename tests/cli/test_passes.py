import subprocess

import pytest

from tests.cli.command import ll_lsp
from tests.llvm_tools import tool
from tests.passes.support import LOGS, line_of, log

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


def test_a_healthy_log():
    status, out, _ = ll_lsp("passes", LOGS / "healthy-legacy-manager.log")
    assert (status, out.split("\n")[0]) == (0, "No pass introduced a fault.")


def test_what_it_cannot_answer_is_an_error(tmp_path):
    for arguments, reason in (
        (["-"], "has no IR dumps"),
        ([FAULTY, "--function", "@absent"], "has no dump of `@absent`"),
        ([tmp_path / "absent.log"], "No such file"),
    ):
        status, out, err = ll_lsp("passes", *arguments, stdin="define void @f() {\n  ret void\n}\n")
        assert (status, out) == (2, "")
        assert reason in err


@pytest.mark.parametrize("style", ["diff", "cdiff", "diff-quiet"])
@pytest.mark.parametrize("name", ["instcombine", "globaldce"])
def test_a_log_of_diffs_is_not_called_sound(style, name):
    text = "define internal i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}\n"
    command = [tool("opt"), f"-passes={name}", f"-print-changed={style}", "-disable-output"]
    written = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
    status, out, err = ll_lsp("passes", "-", stdin=written.stderr)
    assert (status, out) == (2, "")
    assert "write it with plain `-print-changed`" in err


def test_a_log_cannot_drive_the_terminal():
    text = log("convention-dropped").replace("RebuildCallsPass", "Re\x1b[2Jbuild\udcff")
    assert "\x1b" not in ll_lsp("passes", "-", "--diff", stdin=text).out
    assert (
        ll_lsp("passes", "-", "--format=json", stdin=text).json["introduced"][0]["pass"]
        == "Re\x1b[2Jbuild\ufffd"
    )
