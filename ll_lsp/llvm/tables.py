"""Reads the tab-separated tables in `data/`, which `scripts/generate_tables.py` writes."""

import os
from functools import cache

from ll_lsp.llvm.releases import Releases

DATA = os.path.join(os.path.dirname(__file__), "data")


def read_lines(*path: str) -> list[str]:
    """A table's rows, without its heading."""
    with open(os.path.join(DATA, *path), encoding="ascii") as file:
        return file.read().splitlines()[1:]


@cache
def parse_releases(cell: str) -> Releases:
    """Reads `7-9,12`, or `-` for none."""
    spans = [] if cell == "-" else [span.split("-") for span in cell.split(",")]
    return frozenset(n for span in spans for n in range(int(span[0]), int(span[-1]) + 1))
