"""Compares `ll-lsp passes` on a large log with the `opt` that writes it."""

from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of

_LEAST_BYTES = 100_000_000


def pass_log(folder: Path) -> Iterator[Row]:
    """The pipeline is sound, so a run that blames a pass fails the benchmark."""
    module, log = inputs.unoptimised_regex(folder), folder / "opt.log"
    with log.open("wb") as stream:
        flags = ["-O2", "-disable-output", "-print-after-all"]
        peer = cost_of("opt-22", *flags, str(module), stderr=stream, statuses=(0,)).seconds
    size = log.stat().st_size
    if size < _LEAST_BYTES:
        raise ValueError(f"{log} has only {size:,} bytes")
    seconds, peak_memory = cost_of("ll-lsp", "passes", str(log), statuses=(0,))
    measure = f"`passes` on a log of {size / 1e6:.0f} MB (`opt`: {peer:.0f} s)"
    yield Row(measure, seconds / peer, 1 / 3, 1 / 6)
    yield Row("Its peak memory in GB", peak_memory * 1024 / 1e9, 1, 1 / 2)
