"""Seeded slips in generated IR, judged by `llvm-as`.

`LL_LSP_SEEDS=START:STOP` runs other and more seeds.
"""

import os
import random
import subprocess
from functools import cache

import pytest

from ll_lsp.checking.finding import Severity
from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.llvm_tools import llvm_as, tool
from tests.slips import slip

SEEDS = range(*map(int, os.environ.get("LL_LSP_SEEDS", "0:16").split(":")))
SLIPS_PER_SEED = 15
NAMED = "-fno-discard-value-names"
BUILDS = [
    ("tokens.c", "-O1", NAMED),
    ("tokens.c", "-O2"),
    ("shapes.cpp", "-O1", NAMED),
    ("shapes.cpp", "-O1", "--target=x86_64-pc-windows-msvc"),
    ("tokens.c", "-O1", "-g", "--target=riscv64-linux-gnu"),
    ("blur.cl", "-O1", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-cl-no-stdinc"),
]


@cache
def original(seed):
    """Correct IR and its release: from `llvm-stress` for one seed in four, else from clang."""
    release = 14 if seed % 3 == 2 else 22
    if seed % 4 == 3:
        command = [tool("llvm-stress", release), f"-seed={seed}", "-size=60"]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout, release
    return clang(*random.Random(seed).choice(BUILDS), release=release), release


def slipped(seed):
    text, release = original(seed)
    generator = random.Random(seed)
    for _ in range(SLIPS_PER_SEED):
        changed = slip(generator, text)
        yield Document(changed, release), sorted(set(changed.split("\n")) ^ set(text.split("\n")))


def errors(diagnostics):
    return [d for d in diagnostics if d.severity is Severity.ERROR]


def faults(diagnostics):
    return [d for d in diagnostics if d.severity is not Severity.HINT]


@pytest.mark.parametrize("seed", SEEDS)
def test_there_is_an_error_exactly_when_llvm_rejects(seed):
    for document, change in slipped(seed):
        found = errors(checker.check(document))
        verdict = llvm_as(document.buffer.text, document.pinned)
        assert "internal-error" not in [d.code for d in found], (change, found[0].message)
        assert verdict.accepted != bool(found), (
            change,
            verdict.message,
            [d.message for d in found],
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_each_fix_for_the_only_fault_gives_a_file_that_llvm_accepts(seed, caplog):
    for document, change in slipped(seed):
        found = faults(checker.check(document))
        for fix in found[0].fixes() if len(found) == 1 else ():
            text = applied(document, fix.edits)
            verdict = llvm_as(text, document.pinned)
            if not verdict.accepted:
                # The fault hid another, or was not the whole slip: then we must say so.
                assert not fix.safe, (change, fix.title, verdict.message)
                left = errors(checker.check(Document(text, document.pinned)))
                assert left, (change, fix.title, verdict.message)
                assert all(d.code != "syntax" for d in left), (change, fix.title, verdict.message)
                assert found[0].message not in [d.message for d in left], (change, fix.title)
    assert not caplog.records
