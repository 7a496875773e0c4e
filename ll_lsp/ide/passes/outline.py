"""The passes of a log, for its outline and its folds."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ide.folding import Kind, Region, regions
from ll_lsp.model.logs.dumps import Piece
from ll_lsp.model.logs.history import Step
from ll_lsp.model.logs.log import Log
from ll_lsp.syntax.banners import Banner, When

_MAX_UNIT = 80


class Heading(NamedTuple):
    title: str
    first: int
    last: int
    changed: list[Piece]
    """The functions that it changed, if it shows more than one."""


def headings(log: Log) -> Iterator[Heading]:
    for step in log.steps:
        if step.banner and step.is_listed:
            changed = [c.after for c in step.changes if c.after and c.after.version.is_definition]
            several = len(step.dump.pieces) > 1
            yield Heading(
                _title(step, step.banner), step.line, step.end_line - 1, changed * several
            )


def folds(log: Log, limit: int) -> list[Region]:
    """Each dump, machine code included, and then as many functions and blocks as fit."""
    found = [Region(Kind.RUN, step.line, step.end_line - 1) for step in log.steps if step.banner]
    for chunk in log.buffer.chunks:
        origin = log.buffer.first_line(chunk)
        found += [
            Region(kind, origin + first, origin + last - (kind is Kind.FUNCTION))
            for kind, first, last, _ in regions(chunk)
            if kind in (Kind.FUNCTION, Kind.BLOCK)
        ]
    found = [region for region in found if region.last > region.first]
    return sorted(sorted(found)[:limit], key=lambda region: (region.first, region.kind))


def _title(step: Step, banner: Banner) -> str:
    """A step's title. It holds all that matters, because some editors show nothing else."""
    if banner.when is When.START:
        return "At start"
    unit = banner.unit or step.function or ""
    if not unit and len(step.dump.pieces) == 1:
        unit = next(iter(step.dump.pieces))
    unit = unit if len(unit) <= _MAX_UNIT else unit[: _MAX_UNIT - 1] + "…"
    before = "Before " if banner.when in (When.BEFORE, When.CRASH) else ""
    mark = " (unchanged)" if step.changed is False else ""
    return f"{before}{banner.pass_name or 'A pass'}{' on ' if unit else ''}{unit}{mark}"
