"""Logs to test with, and what is found in them."""

import os
import subprocess
from functools import cache
from pathlib import Path

from ll_lsp.model.document import Document
from ll_lsp.passlog.investigation import Investigation
from tests.compilers import PROGRAMS, clang
from tests.fixture import source
from tests.llvm_tools import tool

LOGS = Path(__file__).parent / "logs"


def log(name):
    return (LOGS / f"{name}.log").read_text(encoding="utf-8")


def faults(text):
    investigation = Investigation(None)
    for step, own in Document(text).log.replay():
        investigation.take(step, own)
    return investigation.finish()


def blame(text):
    """Each fault as its pass (or else its origin), its function and its code."""
    return [(f.culprit or str(f.origin), f.function, f.code) for f in faults(text)]


def remarks(fault):
    return {remark.message: remark.place.text.strip() for remark in fault.related}


def line_of(text, needle, after=""):
    """Counted from 0."""
    return text.count("\n", 0, text.index(needle, text.index(after)))


def dumps(*parts):
    """A log, from pairs of a banner's subject and a dump."""
    pairs = zip(parts[::2], parts[1::2], strict=True)
    return "".join(f"; *** IR Dump {subject} ***\n{source(dump)}" for subject, dump in pairs)


def printed(command, stdin=None, cwd=None):
    environment = os.environ | {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    done = subprocess.run(
        command, input=stdin, cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert "*** IR Dump" in done.stderr, done.stderr
    return done.stderr


@cache
def opt_log(release, program, *flags):
    unoptimised = clang(program, "-O2", "-Xclang", "-disable-llvm-passes", release=release)
    return printed([tool("opt", release), "-O2", "-disable-output", *flags], unoptimised)


@cache
def clang_log(release, program, *flags, options=("-print-after-all",)):
    command = [tool("clang", release), "-O2", "-S", "-w", "-o", os.devnull, *flags]
    passed_on = [word for option in options for word in ("-mllvm", option)]
    return printed([*command, *passed_on, PROGRAMS / program])
