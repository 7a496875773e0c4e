"""The passes of a log, for its outline and its folds."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.folding import Kind, Region, most_useful, regions_in
from ll_lsp.ide.markup import clipped
from ll_lsp.ide.short_names import short_name
from ll_lsp.model.logs.dumps import Piece, global_name
from ll_lsp.model.logs.log import Log
from ll_lsp.model.logs.steps import Step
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
            listed = changed if len(step.dump.pieces) > 1 else []
            yield Heading(_title(step, step.banner), step.line, step.end_line - 1, listed)


def folds(log: Log, limit: int) -> list[Region]:
    """Each dump, machine code included, and then as many functions and blocks as fit."""
    found = [Region(Kind.RUN, step.line, step.end_line - 1) for step in log.steps if step.banner]
    for kind, first, last, _ in regions_in(log.buffer, Kind.FUNCTION, Kind.BLOCK):
        found.append(Region(kind, first, last - (kind is Kind.FUNCTION)))
    return most_useful(found, limit)


def _title(step: Step, banner: Banner) -> str:
    """A step's title. It holds all that matters, because some editors show nothing else."""
    if banner.when is When.START:
        return "At start"
    unit = banner.unit or step.function or ""
    if not unit and len(step.dump.pieces) == 1:
        unit = next(iter(step.dump.pieces))
    name = unit if unit[:1] == "@" else global_name(unit)
    unit = short_name(name) if demangled(name) else clipped(unit, _MAX_UNIT)
    before = "Before " if banner.when in (When.BEFORE, When.CRASH) else ""
    mark = " (unchanged)" if step.changed is False else ""
    mark = " (machine IR)" * step.is_machine_code + mark
    number = "" if step.bisect is None else f"({step.bisect}) "
    return f"{before}{number}{banner.pass_name or 'A pass'}{' on ' if unit else ''}{unit}{mark}"
