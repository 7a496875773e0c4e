"""Whatever is deleted from compiler output, the fixes mend it alike with numbers and with names.

`LL_LSP_MORE_DELETIONS=N` also tries N seeded deletions in each of some larger programs.
"""

import os
import random
import re
import subprocess

import pytest

from ll_lsp.checking import fixing
from ll_lsp.workspace import checker
from tests.compilers import clang, rustc
from tests.edit import twins
from tests.llvm_tools import llvm_as, tool

LEVELS = [("-O0",), ("-O2",), ("-O0", "-g"), ("-O2", "-g")]
RUST = ("--crate-type=lib", "-Csymbol-mangling-version=v0")
BUILDS = [
    *((program, 22, *flags) for program in ("tally.c", "guard.cpp") for flags in LEVELS),
    ("guard.cpp", 14, "-O1", "-g"),
    *(("guard.rs", 22, f"-Copt-level={level}", *g) for level in "02" for g in ((), ("-g",))),
]
LARGER = [
    *((program, 22, *flags) for program in ("tokens.c", "shapes.cpp") for flags in LEVELS),
    *((program, 14, level) for program in ("tokens.c", "shapes.cpp") for level in ("-O0", "-O2")),
    *(("areas.rs", 22, f"-Copt-level={level}", *g) for level in "02" for g in ((), ("-g",))),
]
MORE = int(os.environ.get("LL_LSP_MORE_DELETIONS", 0))


def compiled(program, release, *flags):
    if program.endswith(".rs"):
        return rustc(program, *RUST, *flags)
    return clang(program, *flags, release=release)


def mended(text, release):
    """As `opt -passes=strip` prints it."""
    fixed = fixing.fix_all(text, None, True, checker.check)
    verdict = llvm_as(fixed.text, release)
    if not (verdict.accepted and fixed.settled):
        return f"not mended: {verdict.message} {[found.message for found in fixed.remaining]}"
    command = [tool("opt", release), "-passes=strip", "-S"]
    done = subprocess.run(command, input=fixed.text, capture_output=True, text=True, check=True)
    return re.sub(r" +; preds = .*", "", done.stdout)


@pytest.mark.parametrize("build", BUILDS + LARGER * bool(MORE), ids=lambda b: " ".join(map(str, b)))
def test_numbers_and_names_are_mended_alike(build):
    generator, release = random.Random(0), build[1]
    numbered = compiled(*build).split("\n")
    named = twins.with_names(numbered, generator)
    assert not re.search(r"%[0-9]", "\n".join(named))
    deletions = list(twins.deletions(numbered))
    assert len(deletions) > 10
    if build in LARGER:
        deletions = generator.sample(deletions, min(MORE, len(deletions)))
    failures = []
    for deletion in deletions:
        one, other = (mended(twins.without(each, deletion), release) for each in (numbered, named))
        if one != other or one.startswith("not mended"):
            failures.append((deletion, one[:400] if one.startswith("not mended") else "differs"))
    assert not failures
