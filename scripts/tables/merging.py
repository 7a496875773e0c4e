"""Combines what some releases' tools say with what a table already holds about the others."""

from collections.abc import Iterable
from itertools import groupby

from ll_lsp.llvm.releases import ALL
from ll_lsp.llvm.tables import parse_releases
from tables.toolchain import Toolchain


def rows_of(table: str) -> list[list[str]]:
    """The cells of each row after the heading."""
    return [line.split("\t") for line in table.splitlines()[1:]]


def kept(cell: str, toolchains: Iterable[Toolchain]) -> set[int]:
    """The supported releases in a cell, without those that are being asked again."""
    return set(parse_releases(cell) & ALL) - {toolchain.release for toolchain in toolchains}


def is_newest(toolchain: Toolchain, releases: Iterable[int]) -> bool:
    """Whether its answer counts, where a row has room for only the newest release's."""
    return all(toolchain.release >= release for release in releases)


def spell_releases(releases: Iterable[int]) -> str:
    """`7-9,12`, or `-` for none."""
    runs = groupby(enumerate(sorted(releases)), key=lambda pair: pair[1] - pair[0])
    spans = [[release for _, release in run] for _, run in runs]
    return ",".join(f"{s[0]}-{s[-1]}" if len(s) > 1 else str(s[0]) for s in spans) or "-"
