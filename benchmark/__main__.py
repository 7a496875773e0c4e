"""Prints each measure as a ratio to a tool of LLVM 22 in the same run, beside its target."""

import argparse
import multiprocessing
import random
import re
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmark import inputs
from benchmark.blame import blame
from benchmark.client import Client
from benchmark.diff import diff
from benchmark.linked import linked
from benchmark.lit_tests import lit_tests
from benchmark.measures import Row, cost_of_check, llvm_as_seconds, p95, peer_seconds
from benchmark.pass_log import pass_log
from benchmark.soak import soak

_SAMPLES = 20
_ROUNDS = 5
_GROWTH_BASE = 10_000


def main() -> None:
    checking = (cold, editing, extremes, growth, small_files, lit_tests)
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


def cold(folder: Path) -> Iterator[Row]:
    for path, must, aim in [(inputs.rust(folder), 2, 1), (inputs.regex(folder), 4, 2)]:
        # In turns, so that a shared machine's changes of pace fall on both alike.
        rounds = [(llvm_as_seconds(path), cost_of_check(path).seconds) for _ in range(_ROUNDS)]
        peer, ours = map(statistics.median, zip(*rounds, strict=True))
        lines = path.read_bytes().count(b"\n")
        measure = f"Cold `check`, {lines:,} lines with `-g` (`llvm-as`: {peer:.2f} s)"
        yield Row(measure, ours / peer, must, aim)


def editing(folder: Path) -> Iterator[Row]:
    path = inputs.rust(folder)
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    uses = _places(text, r"  .* = load [^,]*, ptr %()", 10 * _SAMPLES)
    callees = _places(text, r"  .*call [^@]*@()", 5 * _SAMPLES)
    nodes_used = _places(text, r"  .*!dbg !()", 5 * _SAMPLES)
    places = random.Random(0).sample([*uses, *callees, *nodes_used], 20 * _SAMPLES)
    client = Client()
    began = client.open("\n".join(text))
    client.time_request("definition", *uses[0])
    yield Row("Open to first definition", (time.perf_counter() - began) / peer, 1 / 2, 1 / 4)
    features = ("hover", "definition", "completion")
    early = []
    for index, place in enumerate(places):
        time.sleep(peer / 100)
        early.append(client.time_request(features[index % 3], *place))
        if client.is_checked:
            break
    client.wait_until_checked()
    resident = client.resident_bytes
    yield Row("Hover, definition, completion in the first check", p95(early) / peer, 0.01, 0.002)
    late = [client.time_request(name, *place) for place in places[-60:] for name in features]
    yield Row("The same afterwards", p95(late) / peer, 1 / 100, 1 / 500)
    yield Row("Edit in a body", _edits(client, uses[-_SAMPLES:], "x", "\n") / peer, 0.01, 0.002)
    nodes = _places(text, r"!\d+ = .*?line: ()", _SAMPLES)
    yield Row("Edit in a metadata node", _edits(client, nodes, "1") / peer, 1 / 10, 1 / 30)
    resident = max(resident, client.resident_bytes)
    yield Row("Resident MB per MB of text", resident / path.stat().st_size, 3.5, 2)
    client.close()


def extremes(folder: Path) -> Iterator[Row]:
    path = inputs.with_extremes(inputs.rust(folder))
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    client = Client()
    client.open("\n".join(text))
    client.wait_until_checked()
    signature = _places(text, r"define void @popular\(i()", 1) * 5
    yield Row(
        "Edit in a signature of 1,000 callers", _edits(client, signature, "1") / peer, 0.1, 1 / 30
    )
    steps = _places(text, r"  %\w+ = mul nsw i32 %\w+, ()", 5)
    seconds = _edits(client, steps, "1", "x")
    yield Row("Edit in a function of 100,000 lines", seconds / peer, 1 / 10, 1 / 30)
    client.close()


def growth(folder: Path) -> Iterator[Row]:
    path = folder / "growing.ll"
    for make in inputs.GROWING:
        costs = []
        for count in (_GROWTH_BASE, 10 * _GROWTH_BASE):
            path.write_text(make(count), "utf-8")
            costs.append(cost_of_check(path))
        worst = max(large / small for small, large in zip(*costs, strict=True))
        yield Row(f"Ten times the {make.__name__}: time or memory", worst, 12, 10)


def small_files(folder: Path) -> Iterator[Row]:
    files = inputs.small_files(folder)
    peer = sum(llvm_as_seconds(path) for path in files.iterdir())
    yield Row(
        f"`check` on {inputs.SMALL_FILES:,} small files",
        cost_of_check(files).seconds / peer,
        0.5,
        0.2,
    )


def _places(lines: list[str], pattern: str, count: int) -> list[tuple[int, int]]:
    """Seeded lines that match, each with the column of the pattern's group."""
    matches = enumerate(map(re.compile(pattern).match, lines))
    return random.Random(0).sample([(n, match.start(1)) for n, match in matches if match], count)


def _edits(client: Client, places: list[tuple[int, int]], *texts: str) -> float:
    """Types each text at each place and takes it back."""
    steps = [step for text in texts for step in [("", text), (text, "")]]
    return p95([client.time_edit(*place, *step) for place in places for step in steps])


if __name__ == "__main__":
    main()
