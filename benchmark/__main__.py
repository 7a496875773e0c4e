"""Prints each measure as a ratio to a tool of LLVM 22 in the same run, beside its target."""

import argparse
import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmark import inputs
from benchmark.blame import blame
from benchmark.cold import cold
from benchmark.diff import diff
from benchmark.editing import editing, extremes, waiting
from benchmark.growth import growth
from benchmark.linked import linked
from benchmark.lit_tests import lit_tests
from benchmark.measures import Row, cost_of_check, llvm_as_seconds
from benchmark.pass_log import pass_log
from benchmark.soak import soak


def main() -> None:
    checking = (cold, editing, extremes, waiting, growth, small_files, lit_tests)
    every = (*checking, pass_log, blame, diff, linked, soak)
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--inputs", type=Path, default=Path(".tools/benchmark"))
    parser.add_argument("--only", choices=parts, action="append")
    arguments = parser.parse_args()
    arguments.inputs.mkdir(parents=True, exist_ok=True)
    print("| Measure | Measured | Target | Aim | Target met |\n|---|---|---|---|---|", flush=True)
    for name in arguments.only or parts:
        # A command's peak memory counts as at least its parent's, so no part inherits another's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            pool.submit(_print_rows, parts[name], arguments.inputs).result()


def _print_rows(part: Callable[[Path], Iterator[Row]], folder: Path) -> None:
    for measure, *figures in part(folder):
        shown = [f"1/{1 / n:.0f}" if n <= 0.1 else f"{n:.3g}" for n in figures]
        met = "yes" if figures[0] <= figures[1] else "no"
        print(f"| {' | '.join([measure, *shown, met])} |", flush=True)


def small_files(folder: Path) -> Iterator[Row]:
    files = inputs.small_files(folder)
    peer = sum(llvm_as_seconds(path) for path in files.iterdir())
    yield Row(
        f"`check` on {inputs.SMALL_FILES:,} small files",
        cost_of_check(files).seconds / peer,
        0.5,
        0.2,
    )


if __name__ == "__main__":
    main()
