"""A whole run of `ll-lsp check`, on what unlike compilers write."""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of_check, llvm_as_seconds

_ROUNDS = 5
_MEAN, _WORST = (5, 3), (12, 6)
"""The target and the aim, on files that are mostly instructions."""


def cold(folder: Path) -> Iterator[Row]:
    rows = [_row(*each, _WORST) for each in _mostly_instructions(folder)]
    ratios = [row.value for row in rows]
    what = f"Cold `check` of {len(rows)} files that are mostly instructions"
    yield Row(f"{what}: geometric mean", statistics.geometric_mean(ratios), *_MEAN)
    yield Row("The same, at worst", max(ratios), *_WORST)
    yield from rows
    yield _row("rustc `-g`, mostly metadata", inputs.rust(folder), 22, (2, 1))
    yield _row("clang 22 `-O2 -g`, mostly metadata", inputs.regex(folder), 22, (4, 2))
    small = inputs.PROGRAMS.parents[1] / "examples" / "find-loop.ll"
    seconds = statistics.median(cost_of_check(small).seconds for _ in range(_ROUNDS))
    yield Row("Seconds for `check` of one short function", seconds, 0.4, 0.15)


def _mostly_instructions(folder: Path) -> Iterator[tuple[str, Path, int]]:
    """Each with the newest release of `llvm-as` that reads it to the end."""
    yield "rustc", inputs.rust(folder, "rust-plain", "-Copt-level=0"), 22
    yield "rustc `-O`", inputs.rust(folder, "rust-O", "-O"), 22
    yield "clang 22 `-O0`, C++", inputs.plain_regex(folder, 22), 22
    yield "clang 14 `-O0`, C++, typed pointers", inputs.plain_regex(folder, 14), 14
    for producer, name, release in [
        ("Zig `ReleaseSafe`", "zig.ll", 22),
        ("coreutils' `ls`, typed pointers", "coreutils-ls.ll", 22),
        ("Crystal, typed pointers", "crystal.ll", 14),
    ]:
        if path := inputs.of_the_corpus(folder, name):
            yield producer, path, release
        else:
            print(f"Left out, as the corpus is not here: {producer}", file=sys.stderr)


def _row(producer: str, path: Path, release: int, limits: tuple[int, int]) -> Row:
    # In turns, so that a shared machine's changes of pace fall on both alike.
    rounds = [(llvm_as_seconds(path, release), cost_of_check(path).seconds) for _ in range(_ROUNDS)]
    peer, ours = map(statistics.median, zip(*rounds, strict=True))
    lines = path.read_bytes().count(b"\n")
    measure = f"{producer}: {lines:,} lines (`llvm-as` {release}: {peer:.2f} s)"
    return Row(measure, ours / peer, *limits)
