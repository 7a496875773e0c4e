"""Real IR, made from the sources in `tests/programs`."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.llvm_tools import tool

PROGRAMS = Path(__file__).parent / "programs"


@cache
def clang(program, *flags, release=22):
    command = [tool("clang", release), "-S", "-emit-llvm", "-w", "-o", "-", *flags]
    return _output([*command, PROGRAMS / program])


def rustc(program, *flags):
    compiler = shutil.which("rustc") or pytest.fail("rustc is missing: run scripts/test")
    command = [compiler, "--edition=2021", "--emit=llvm-ir=/dev/stdout", "-Ccodegen-units=1"]
    return _output([*command, *flags, PROGRAMS / program])


def _output(command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
