import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from tests.blame.faulty import SMALL, plugin
from tests.cli.command import ll_lsp, write
from tests.fake_tools import assert_ended, fake_tool, hangs_with_a_child, wait_until
from tests.llvm_tools import tool

PLUGIN = "--load-pass-plugin", "my plugin.so"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "my work"
    write(folder, {"my file.ll": SMALL + "@p = global ptr null\n"})
    shutil.copy(plugin(22), folder / "my plugin.so")
    return folder


def blame(folder, passes, *more, path="my file.ll", **options):
    return ll_lsp("blame", path, "--passes", passes, *more, cwd=folder, **options)


def test_the_report_has_the_diff_and_a_command_that_stops_at_the_culprit(folder):
    prelude = (
        "from ll_lsp.cli import terminal; terminal.SECONDS_BETWEEN_UPDATES = 0\n"
        "import sys; terminal._is_capable = lambda stream: stream is sys.stderr"
    )
    run = blame(folder, "sroa,drop-convention,instcombine", *PLUGIN, prelude=prelude)
    assert run.status == 1 and "Running the pipeline" in run.err
    assert run.out.startswith("DropConventionPass on @main introduces a fault (pass 5 of 6)\n")
    assert "\n+  %picked = call i32 @pick(i32 %sum)\n" in run.out
    again = subprocess.run(shlex.split(run.out.split("\n")[-2]), cwd=folder, capture_output=True)
    assert b"= call i32 @pick(" in again.stdout


def test_json_for_bitcode_and_a_reduction(folder):
    subprocess.run([tool("llvm-as"), "my file.ll"], cwd=folder, check=True)
    more = *PLUGIN, "--format=json", "--reduce", "my small.ll"
    run = blame(folder, "crash", *more, path="my file.bc")
    culprit = run.json["culprit"]
    assert (run.status, run.json["reduced"]) == (1, "my small.ll")
    assert [culprit[key] for key in ("pass", "function", "kind")] == ["CrashPass", "@main", "crash"]
    assert (folder / "my small.ll").read_text().startswith("; RUN: ")


def test_no_culprit(folder):
    run = blame(folder, "sroa", "--format=json", "--run", "--reduce=out.ll", path="-", stdin=SMALL)
    assert (run.status, run.json["culprit"], run.json["reduced"]) == (0, None, None)
    assert not (folder / "out.ll").exists()


def test_undefined_behaviour_in_the_input_comes_first(folder):
    text = SMALL.replace("call fastcc", "call")
    run = blame(folder, "instcombine", path="-", stdin=text)
    assert run.status == 0 and run.out.startswith("The input has undefined behaviour")
    assert "-:13:22: warning[convention-mismatch]" in run.out and "not compared" in run.out


def test_a_legacy_list_and_arguments_for_opt(folder):
    more = "-sroa", "--test", "grep -q alloca {}", "--", "-enable-new-pm=0"
    run = blame(folder, "-early-cse", *more, path="-", stdin=SMALL)
    assert run.status == 1 and run.out.startswith("SROA (sroa) on @main changes the behaviour")
    assert run.out.endswith(" -early-cse -sroa -enable-new-pm=0 -S -\n")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--llvm-path", "."], "has no `opt`; set `--llvm-path`"),
        (["--reduce", "./my file.ll"], "would overwrite the input"),
        (["--reduce", "absent/out.ll"], "cannot write absent/out.ll"),
        (["--test", "llc | grep x"], "no shell runs it"),
    ],
)
def test_it_cannot_run(folder, more, message):
    run = blame(folder, "sroa", *more)
    assert run[:2] == (2, "") and message in run.err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_reduction_leaves_no_process_or_file(folder, tmp_path, number):
    record, temporary = tmp_path / "ids", tmp_path / "tmp"
    temporary.mkdir()
    fake_tool(folder / "llvm", "llvm-reduce", hangs_with_a_child(record))
    fake_tool(folder / "llvm", "opt", f"import os; os.execv({tool('opt')!r}, sys.argv)")
    arguments = "my file.ll", "--passes=crash", *PLUGIN, "--llvm-path=llvm", "--reduce=out.ll"
    command = [sys.executable, "-m", "ll_lsp", "blame", *arguments]
    with subprocess.Popen(command, cwd=folder, env=os.environ | {"TMPDIR": str(temporary)}) as ours:
        wait_until(record.exists)
        assert list(temporary.iterdir())
        ours.send_signal(number)
    assert_ended(record)
    assert (ours.returncode, list(temporary.iterdir())) == (130, [])
    assert not (folder / "out.ll").exists()
