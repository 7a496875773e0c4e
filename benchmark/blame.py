"""Compares `ll-lsp blame --run` with one run of its pipeline and of the program.

It compares CPU times, so that `blame` gains nothing from a second core.
"""

import json
import shlex
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of

_LEAST_EXECUTIONS = 2000
_ROUNDS = 3
_EARLY = "function(wrong-predicate),default<O2>"
_LATE = "default<O2>,function(wrong-predicate)"


def blame(folder: Path) -> Iterator[Row]:
    plugin = f"--load-pass-plugin={inputs.faulty_plugin(folder).absolute()}"
    cases = [
        (inputs.digests(folder), _EARLY),
        (inputs.digests(folder), _LATE),
        (inputs.digests(folder, "-g"), _LATE),
    ]
    ratios, counts = [], []
    for module, passes in cases:
        command = "ll-lsp", "blame", str(module), plugin, f"--passes={passes}", "--run"
        counts.append(_count_runs(folder, command))
        result = str(folder / "optimised.ll")
        pipeline = "opt-22", plugin, f"-passes={passes}", "-S", str(module), "-o", result
        rounds = []
        for _ in range(_ROUNDS):
            peer = cost_of(*pipeline).cpu_seconds + cost_of("lli-22", result).cpu_seconds
            rounds.append(cost_of(*command, statuses=(1,)).cpu_seconds / peer)
        ratios.append(statistics.median(rounds))
    yield Row(
        "`blame --run`: runs of the pipeline or of the program, at worst", max(counts), 25, 16
    )
    yield Row("Its CPU time, to one run of both: mean", statistics.mean(ratios), 25, 16)
    yield Row("Its CPU time, to one run of both: worst", max(ratios), 25, 16)


def _count_runs(folder: Path, command: tuple[str, ...]) -> int:
    """Through programs that note each use. A wrong culprit fails the benchmark."""
    counting, record = folder / "counting", folder.absolute() / "runs.txt"
    counting.mkdir(exist_ok=True)
    record.write_text("")
    for name in ("opt", "lli"):
        note = f'[ "$1" = --version ] || echo {name} >>{shlex.quote(str(record))}'
        real = shlex.quote(shutil.which(f"{name}-22") or name)
        (counting / name).write_text(f'#!/bin/sh\n{note}\nexec {real} "$@"\n')
        (counting / name).chmod(0o755)
    flags = f"--llvm-path={counting}", "--format=json"
    answer = json.loads(subprocess.run([*command, *flags], stdout=subprocess.PIPE).stdout)
    if (
        answer["culprit"]["pass"] != "WrongPredicatePass"
        or answer["executions"] < _LEAST_EXECUTIONS
    ):
        raise RuntimeError(f"unexpected answer: {answer}")
    return max(map(record.read_text().count, ("opt", "lli")))
