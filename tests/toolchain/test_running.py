import asyncio
import signal
import subprocess
import sys

import pytest

from ll_lsp.toolchain import Limit, ToolError, run
from tests.fake_tools import (
    CRASHES,
    FLOODS,
    HANGS,
    assert_ended,
    fake_tool,
    hangs_with_a_child,
    wait_until,
)


async def test_arguments_and_bytes_pass_unchanged(tmp_path):
    code = "sys.stdout.buffer.write(sys.stdin.buffer.read()); sys.exit(sys.argv[1])"
    tool = fake_tool(tmp_path / "my llvm", "opt", code)
    outcome = await run([tool, "a b; $HOME > c"], "é\udcff\r\n")
    assert (outcome.stdout, outcome.stderr) == ("é\udcff\r\n", "a b; $HOME > c\n")
    assert (outcome.ending, outcome.succeeded, outcome.crashed) == ("exited with 1", False, False)


async def test_a_missing_program(tmp_path):
    with pytest.raises(ToolError, match=r"cannot run .*absent: No such file"):
        await run([str(tmp_path / "absent")])


async def test_a_crash(tmp_path):
    outcome = await run([fake_tool(tmp_path, "opt", CRASHES)], cwd=tmp_path)
    assert outcome.crashed and outcome.ending.startswith("crashed (Abort")


async def test_a_hang(tmp_path):
    outcome = await run([fake_tool(tmp_path, "opt", HANGS)], "x" * 10**6, seconds=0.1)
    assert (outcome.exceeded, outcome.ending) == (Limit.TIME, "was stopped after 0.1 s")
    assert not outcome.crashed


async def test_silence_is_a_hang_too(tmp_path):
    outcome = await run([fake_tool(tmp_path, "opt", HANGS)], silence=0.1)
    assert (outcome.exceeded, outcome.seconds) == (Limit.TIME, 0.1)


async def test_a_flood(tmp_path):
    outcome = await run([fake_tool(tmp_path, "opt", FLOODS)], max_bytes=1000)
    assert (outcome.exceeded, outcome.stderr) == (Limit.OUTPUT, "x" * 1000)


async def test_cancelling_ends_the_children_too(tmp_path):
    record = tmp_path / "ids"
    task = asyncio.create_task(run([fake_tool(tmp_path, "opt", hangs_with_a_child(record))]))
    await asyncio.to_thread(wait_until, record.exists)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert_ended(record)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_our_own_end_ends_the_children_too(tmp_path, number):
    record = tmp_path / "ids"
    tool = fake_tool(tmp_path, "opt", hangs_with_a_child(record))
    code = f"from ll_lsp.toolchain import *; blocking(run([{tool!r}]))"
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.DEVNULL) as ours:
        wait_until(record.exists)
        ours.send_signal(number)
    assert_ended(record)
