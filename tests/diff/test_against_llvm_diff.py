"""Over a real `-O2` pipeline, whatever `llvm-diff` finds different is different for us too.

`LL_LSP_DIFF_PROGRAMS=tokens.c,shapes.cpp` tries other programs, and `-s` prints the counts.
"""

import os
import re
import subprocess
from itertools import pairwise

import pytest

from ll_lsp.diff import compare
from ll_lsp.ide.passes import changes, diffs
from ll_lsp.model import Document
from tests.llvm_tools import tool
from tests.passes.support import line_of, log, opt_log

PROGRAMS = os.environ.get("LL_LSP_DIFF_PROGRAMS", "kernel.c").split(",")


def different_for_llvm(old, new):
    done = subprocess.run([tool("llvm-diff"), old, new], capture_output=True, text=True)
    assert done.returncode in (0, 1) and "error:" not in done.stderr, done.stderr
    found = re.findall(r"^(?:in function (\S+):|function @(\S+) exists only)", done.stderr, re.M)
    return {f"@{changed or only}" for changed, only in found}


@pytest.mark.parametrize("program", PROGRAMS)
def test_every_function_that_llvm_diff_calls_different(program, tmp_path):
    text = opt_log(22, program, "-print-changed=quiet", "-print-module-scope")
    modules = re.split(r"(?m)^\*\*\* IR .*\n", text)[1:]
    old_path, new_path, found = tmp_path / "old.ll", tmp_path / "new.ll", 0
    for index, (old, new) in enumerate(pairwise(modules)):
        old_path.write_text(old)
        new_path.write_text(new)
        theirs = different_for_llvm(old_path, new_path)
        missed = theirs - {change.entity for change in compare(old, new).changes}
        for path in (old_path, new_path) if missed else ():
            missed -= different_for_llvm(path, path)
        assert not missed, f"dump {index + 1}"
        found += len(theirs)
    print(f"{len(modules) - 1} pairs of dumps, {found} functions that llvm-diff calls different")
    assert found >= 10


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("operands-swapped", ["-  %1 = mul i32 3, 1", "-  %4 = sub i32 %2, %3", "+  %3 = sub i32 %2, %1"]),
        ("operand-replaced", ["-  %4 = load i32, ptr %2, align 4", "-  %5 = sdiv i32 %0, %4", "+  %4 = sdiv i32 %0, %1"]),
    ],
)  # fmt: skip
def test_a_pass_that_removes_one_line_and_changes_another(name, expected):
    text = log(name)
    diff = diffs.diff_of(changes.change_at(Document(text).log, line_of(text, "define", "After")))
    assert [line for line in diff.split("\n")[2:] if line[:1] in ("+", "-")] == expected
