"""Compares `ll-lsp passes` on a large log with the `opt` that writes it."""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of

_BYTES = 110_000_000
"""The whole log is three times as long. Its start is the harder part, with fewer repeats."""


def pass_log(folder: Path) -> Iterator[Row]:
    """The pipeline is sound, so a run that blames a pass fails the benchmark."""
    log = folder / "opt.log"
    peer = _seconds_to_write(log, inputs.unoptimised_regex(folder))
    seconds, peak_memory, _ = cost_of("ll-lsp", "passes", str(log), statuses=(0,))
    measure = f"`passes` on a log of {log.stat().st_size / 1e6:.0f} MB (`opt`: {peer:.0f} s)"
    yield Row(measure, seconds / peer, 1 / 3, 1 / 6)
    yield Row("Its peak memory in GB", peak_memory * 1024 / 1e9, 1, 1 / 2)


def _seconds_to_write(log: Path, module: Path) -> float:
    command = ["opt-22", "-O2", "-disable-output", "-print-after-all", str(module)]
    began = time.perf_counter()
    with log.open("wb") as stream, subprocess.Popen(command, stderr=stream) as opt:
        while log.stat().st_size < _BYTES:
            if opt.poll() is not None:
                raise RuntimeError(f"opt ended before {log} had {_BYTES:,} bytes")
            time.sleep(0.1)
        opt.kill()
    return time.perf_counter() - began
