"""Worker processes, under each of Python's ways to start them."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest

from tests.cli.command import ll_lsp, write
from tests.server.samples import MISMATCH, UNDEFINED, many_functions

METHODS = ["fork", "spawn", "forkserver"]
PATIENCE = 120

PROGRAM = """
import multiprocessing, os, sys, time
from ll_lsp.checking import engine
from ll_lsp.cli.main import main
from ll_lsp.store import read_ahead

def stall(*arguments):
    open(f"busy-{os.getpid()}", "w").close()
    time.sleep(600)

if "STALL" in os.environ:
    engine.check_once = engine.check_chunks = stall
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv[1])
    os.sched_getaffinity = lambda _: {0, 1}
    read_ahead.MAX_HELD_TEXT = 3000
    sys.exit(main(sys.argv[2:]))
"""


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("method", METHODS)
def test_files_that_only_the_first_process_has_open(tmp_path, method):
    write(tmp_path, {"run.py": PROGRAM, "a.ll": UNDEFINED, "b.ll": MISMATCH, "c.ll": MISMATCH})
    paths = "<(cat a.ll) <(cat b.ll) /dev/fd/9 /dev/stdin 9<a.ll <c.ll"
    command = f"{shlex.quote(sys.executable)} run.py {method} check --format=json {paths}"
    done = subprocess.run(
        ["bash", "-c", command], cwd=tmp_path, capture_output=True, timeout=PATIENCE
    )
    codes = [found["code"] for found in json.loads(done.stdout) if found["severity"] != "hint"]
    assert (done.stderr, codes) == (b"", ["undefined-value", "convention-mismatch"] * 2)


def test_there_are_no_more_workers_than_windows_allows(tmp_path):
    prelude = """
import os
from concurrent.futures import ThreadPoolExecutor, process
def pool(count, *arguments, **options):
    assert count <= process._MAX_WINDOWS_WORKERS
    return ThreadPoolExecutor(1)
process.ProcessPoolExecutor = pool
os.sched_getaffinity = lambda _: range(128)
"""
    write(tmp_path, {f"{number}.ll": "" for number in range(100)})
    assert ll_lsp("check", "--format=json", tmp_path, prelude=prelude) == (0, "[]\n", "")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
@pytest.mark.parametrize(
    ("method", "names"),
    [*((method, ["a.ll", "b.ll"]) for method in METHODS), ("spawn", ["large.ll"])],
    ids=[*METHODS, "one large file"],
)
def test_workers_end_with_their_parent(tmp_path, method, names, ending):
    module = 'source_filename = "a"\ntarget triple = "x86_64"\n' + many_functions(200)
    write(tmp_path, {"run.py": PROGRAM} | dict.fromkeys(names, module))
    command = [sys.executable, "run.py", method, "check", *names]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"STALL": ""}) as parent:
        try:
            wait_until(lambda: len(list(tmp_path.glob("busy-*"))) == 2)
        finally:
            family = psutil.Process(parent.pid).children(recursive=True)
            parent.send_signal(ending)
    try:
        assert len(family) >= 2
        wait_until(lambda: all(map(has_ended, family)))
    finally:
        for process in family:
            if not has_ended(process):
                process.kill()
