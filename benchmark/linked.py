"""Compares a trace through 100 linked files, of a million lines in all, with `llvm-link`."""

import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmark.client import Client
from benchmark.measures import Row, cost_of

_FILES = 100
_KEYSTROKES = 40
_HOP = """
void hop_NEXT(void *, void *);
void hop_SELF(void *p, void *q) {
  struct { void *other, *held; } box = {q, p};
  hop_NEXT(box.held, box.other);
}
"""
_SMALL_FUNCTION = """
int part{0}_SELF(int *cells, int x) {{
  for (int i = 0; i < x; i++) cells[i] += x * {0};
  return x > {0} ? part{1}_SELF(cells, x - 1) : cells[{0}];
}}"""
_CONTAINERS = """
#include <map>
#include <string>
#include <vector>
void keep_SELF(std::vector<std::string> &all, const char *word) {
  all.insert(all.end(), word);
  all.resize(9);
  all.erase(all.begin());
}
int count_SELF(const char *word) { static std::map<std::string, int> seen; return ++seen[word]; }
"""


class _Figures(NamedTuple):
    command: float
    first: float
    next: float
    memory: float
    keystroke: float


def linked(folder: Path) -> Iterator[Row]:
    small = "".join(_SMALL_FUNCTION.format(n, max(n - 1, 0)) for n in range(175))
    programs = [
        _program(folder / "linked-c", "c", small + _HOP),
        _program(folder / "linked-c++", "c++", f'{_CONTAINERS}extern "C" {{{_HOP}}}', "-g"),
    ]
    rows = [
        ("`trace` through 100 linked files, to `llvm-link`", 2, 1),
        ("The first such trace in the server, from its start", 2, 1),
        ("The next, of another value and after an edit", 1 / 10, 1 / 30),
        ("Resident MB per MB of linked text", 4, 2),
        ("A keystroke after those traces, to one before them", 1.2, 1),
    ]
    measured = zip(*map(_measure, programs), strict=True)
    for (measure, must, aim), figures in zip(rows, measured, strict=True):
        yield Row(f"{measure}: mean", statistics.mean(figures), must, aim)
        yield Row(f"{measure}: worst", max(figures), must, aim)


def _program(folder: Path, language: str, source: str, *flags: str) -> list[Path]:
    """Copies of one unoptimised module of 10,000 lines or more, each of which calls the next."""
    folder.mkdir(exist_ok=True)
    command = "clang-22", "-S", "-emit-llvm", *flags, "-x", language, "-", "-o", "-"
    text = subprocess.check_output(command, input=source, text=True)
    assert text.count("\n") * _FILES >= 1_000_000, text.count("\n")
    (folder / "ll-lsp.toml").write_text('linked = [["*.ll"]]\n')
    paths = [folder.absolute() / f"{number:04}.ll" for number in range(_FILES)]
    for number, path in enumerate(paths):
        own = text.replace("_SELF", f"_{number:04}").replace("_NEXT", f"_{number + 1:04}")
        path.write_text(own, "utf-8")
    return paths


def _measure(paths: list[Path]) -> _Figures:
    link = "llvm-link-22", *map(str, paths), "-o", os.devnull
    peer = min(cost_of(*link, statuses=(0,)).seconds for _ in range(2))
    text = paths[0].read_text("utf-8")
    line, header = next(
        (number, each)
        for number, each in enumerate(text.split("\n"))
        if each.startswith("define") and "@hop_" in each
    )
    first, second = header.index("%0"), header.index("%1")
    command = cost_of("ll-lsp", "trace", f"{paths[0]}:{line + 1}:{first + 1}", statuses=(0,))

    began = time.perf_counter()
    client = Client(paths[0])
    client.open(text)
    _trace(client, line, first)
    first_seconds = time.perf_counter() - began
    client.wait_until_checked()
    client.time_edit(line + 1, 0, "", " ")
    began = time.perf_counter()
    _trace(client, line, second)
    next_seconds = time.perf_counter() - began

    untraced = Client(paths[0])
    untraced.open(text)
    untraced.wait_until_checked()
    before, after = _keystrokes([untraced, client], line + 1)
    memory = client.resident_bytes / sum(path.stat().st_size for path in paths)
    untraced.close()
    client.close()
    return _Figures(
        command.seconds / peer, first_seconds / peer, next_seconds / peer, memory, after / before
    )


def _trace(client: Client, line: int, column: int) -> None:
    """A trace that does not get through all the files fails the benchmark."""
    place = {"textDocument": {"uri": client.uri}, "position": {"line": line, "character": column}}
    routes = client.request("ll-lsp/trace", place)["routes"]
    if not any(len({step["uri"] for step in route["steps"]}) == _FILES for route in routes):
        raise RuntimeError(f"unexpected answer: {[route['message'] for route in routes]}")


def _keystrokes(clients: list[Client], line: int) -> Iterator[float]:
    """Each one's median. They take turns, so that a change of the machine's pace falls on all."""
    steps = [("", " "), (" ", "")] * (_KEYSTROKES // 2)
    rounds = [[client.time_edit(line, 0, *step) for client in clients] for step in steps]
    return map(statistics.median, zip(*rounds, strict=True))
