"""Compares `ll-lsp diff` with `llvm-diff`, on modules before and after a pass."""

import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of

_ROUNDS = 3
_PASSES = ("dce", "early-cse")
"""The first changes few functions, and the second most."""


def diff(folder: Path) -> Iterator[Row]:
    """`llvm-diff` is slow where much differs, so cases with little to show are the hard ones."""
    ratios = []
    for old in inputs.regex(folder), _without_debug_info(folder):
        for passes in _PASSES:
            new = folder / "after.ll"
            subprocess.run(["opt-22", "-S", f"-passes={passes}", old, "-o", new], check=True)
            commands = [("llvm-diff-22", old, new), ("ll-lsp", "diff", old, new)]
            rounds = [[cost_of(*map(str, c)).seconds for c in commands] for _ in range(_ROUNDS)]
            peer, ours = map(statistics.median, zip(*rounds, strict=True))
            ratios.append(ours / peer)
    measure = "`diff` of two modules of over 100,000 lines, to `llvm-diff`"
    yield Row(f"{measure}: mean", statistics.mean(ratios), 5, 2)
    yield Row(f"{measure}: worst", max(ratios), 5, 2)


def _without_debug_info(folder: Path) -> Path:
    """Unoptimised C++ and Rust in one module, nearly all of it instructions."""
    words, linked = folder / "words.ll", folder / "linked.ll"
    rustc = ["rustc", "--edition=2021", "--emit=llvm-ir", "-Ccodegen-units=1"]
    subprocess.run([*rustc, inputs.PROGRAMS / "words.rs", "-o", words], check=True)
    link = ["llvm-link-22", "-S", "--suppress-warnings", f"--override={words}"]
    subprocess.run([*link, inputs.unoptimised_regex(folder), "-o", linked], check=True)
    return linked
