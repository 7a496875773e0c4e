"""What a program does, according to LLVM."""

import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ll_lsp.llvm.releases import DEFAULT
from tests.llvm_tools import tool


class Ending(NamedTuple):
    status: int
    output: str


class Behaviour(NamedTuple):
    interpreted: Ending
    linked: Ending | None
    """None if it does not compile or link. `lli` alone would hide that, as it has more symbols."""


def _run(*command, text=""):
    return subprocess.run(
        list(map(str, command)),
        input=text,
        capture_output=True,
        text=True,
        timeout=120,
        env=os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"},
    )


def _ending(*command, text=""):
    done = _run(*command, text=text)
    return Ending(done.returncode, done.stdout)


@cache
def behaviour(text, release=DEFAULT):
    return Behaviour(_ending(tool("lli", release), "-", text=text), linked(text, release=release))


def linked(*modules, release=DEFAULT):
    """How the program ends when each module is compiled on its own, and all are linked."""
    with tempfile.TemporaryDirectory() as folder:
        objects = [Path(folder, f"{index}.o") for index in range(len(modules))]
        compile_ = tool("llc", release), "-filetype=obj", "-relocation-model=pic", "-o"
        for text, path in zip(modules, objects, strict=True):
            if _run(*compile_, path, text=text).returncode:
                return None
        program = Path(folder, "program")
        return None if _run(tool("clang"), *objects, "-o", program).returncode else _ending(program)


def as_read(text, release=DEFAULT):
    """The module as LLVM prints it, for a program that this machine cannot run."""
    done = _run(tool("opt", release), "-S", text=text)
    assert done.returncode == 0, done.stderr
    return done.stdout
