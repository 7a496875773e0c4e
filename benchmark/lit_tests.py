"""What the rules about check lines add to a cold check of many lit tests."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.measures import Row, cost_of
from ll_lsp.checking.registry import all_rules


def lit_tests(folder: Path) -> Iterator[Row]:
    files = str(_written(folder))
    codes = ",".join(code for code in all_rules() if code.startswith("filecheck-"))
    without = _cpu_seconds("ll-lsp", "check", "--ignore", codes, files)
    measure = f"`check` on {inputs.SMALL_FILES:,} lit tests, to that without `filecheck-` rules"
    yield Row(measure, _cpu_seconds("ll-lsp", "check", files) / without, 1.15, 1.05)


def _written(folder: Path) -> Path:
    """The small files, each with a RUN line and a check line for every other value."""
    (folder / "lit").mkdir(exist_ok=True)
    for path in inputs.small_files(folder).iterdir():
        text = path.read_text("utf-8")
        results = re.findall(r"^  %(\w+) = (\w+)", text, re.MULTILINE)[::2]
        checks = "".join(f"; CHECK: [[{name}:%.*]] = {opcode}\n" for name, opcode in results)
        test = f"; RUN: opt -S %s | FileCheck %s\n; CHECK-LABEL: define\n{checks}{text}"
        (folder / "lit" / path.name).write_text(test, "utf-8")
    return folder / "lit"


def _cpu_seconds(*command: str) -> float:
    before = os.times()
    cost_of(*command)
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system
