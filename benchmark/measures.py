"""What the benchmark's parts report, and how they time a command."""

import os
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    measure: str
    value: float
    must: float
    aim: float


class Cost(NamedTuple):
    seconds: float
    peak_memory: int
    """In KiB."""
    cpu_seconds: float
    """With those of the programs that it ran."""


def p95(samples: list[float]) -> float:
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def peer_seconds(path: Path) -> float:
    return min(llvm_as_seconds(path) for _ in range(2))


def llvm_as_seconds(path: Path, release: int = 22) -> float:
    """It must accept the file, or it may not have read it to the end."""
    return cost_of(f"llvm-as-{release}", "-disable-output", str(path), statuses=(0,)).seconds


def cost_of_check(path: Path) -> Cost:
    return cost_of("ll-lsp", "check", str(path))


def cost_of(*command: str, statuses: tuple[int, ...] = (0, 1)) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in statuses:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(time.perf_counter() - began, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
