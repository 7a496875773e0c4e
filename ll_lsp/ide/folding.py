"""The stretches of lines that can be put away. Layout alone decides, so broken text folds too."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ll_lsp.syntax import Buffer, Chunk, per_chunk
from ll_lsp.syntax.patterns import LOOSE_NAME

_LINE_START = re.compile(
    rf"""[ \t]*+(?:
        (?P<whole>define[ \t][^;\n]*\}}[ \t]*(?:;.*)?$) | (?P<define>define[ \t])
      | (?P<close>\}})[ \t]*(?:;.*)?$
      | (?P<label>{LOOSE_NAME}):(?![ \t]*[^;\s])
      | (?P<comment>;)
      | (?P<metadata>!{LOOSE_NAME}[ \t]*=) | (?P<globals>@{LOOSE_NAME}[ \t]*=)
      | (?P<comdats>\${LOOSE_NAME}[ \t]*=)
      | (?P<types>%{LOOSE_NAME}[ \t]*=[ \t]*type\b) | (?P<summary>\^[0-9]+[ \t]*=)
      | (?P<declarations>declare[ \t]) | (?P<groups>attributes[ \t])
      | (?P<other>\S))""",
    re.VERBOSE | re.ASCII,
)


class Kind(IntEnum):
    """The most useful first, for a client that takes only so many."""

    RUN = 0
    """Top-level entities of one kind."""
    FUNCTION = 1
    BLOCK = 2
    COMMENT = 3


class Region(NamedTuple):
    kind: Kind
    first: int
    last: int
    name: str = ""
    """A block's label as written, or what a run consists of."""


def folds(buffer: Buffer, limit: int) -> list[Region]:
    """The regions that fold, in order. A function's region leaves its `}` in view."""
    found: list[Region] = []
    run: Region | None = None
    for region in regions_in(buffer, Kind.RUN, Kind.FUNCTION):
        if region.kind is Kind.RUN and run and run.name == region.name:
            run = run._replace(last=region.last)
        elif region.kind is Kind.RUN:
            found += [run] if run else []
            run = region
        else:
            is_closed = buffer.line(region.last).lstrip().startswith("}")
            found += [*([run] if run else []), region._replace(last=region.last - is_closed)]
            run = None
    found = [region for region in (*found, run) if region and region.last > region.first]
    if len(found) < limit:
        found += regions_in(buffer, Kind.BLOCK, Kind.COMMENT)
    return most_useful(found, limit)


def most_useful(found: list[Region], limit: int) -> list[Region]:
    """Up to `limit` of the regions that have several lines, in the order of the text."""
    ranked = sorted(region for region in found if region.last > region.first)
    return sorted(ranked[:limit], key=lambda region: (region.first, region.kind))


def regions_in(buffer: Buffer, *kinds: Kind) -> Iterator[Region]:
    for chunk in buffer.chunks:
        origin = buffer.first_line(chunk)
        for kind, first, last, name in regions(chunk):
            if kind in kinds:
                yield Region(kind, origin + first, origin + last, name)


@per_chunk
def regions(chunk: Chunk) -> list[Region]:
    """A chunk's regions, with lines counted from its first. Some are a single line."""
    matches = enumerate(map(_LINE_START.match, chunk.text.split("\n")))
    lines = [(number, m.lastgroup or "", m["label"]) for number, m in matches if m]
    code = [line for line in lines if line[1] != "comment"]
    return [*_of_code(code), *_of_comments([line[0] for line in lines if line[1] == "comment"])]


def _of_code(lines: list[tuple[int, str, str]]) -> Iterator[Region]:
    outer: Region | None = None
    block: Region | None = None
    last = 0
    for number, start, label in lines:
        previous, last = last, number
        if start == "other" or (outer and outer.name == start):
            continue
        in_body = outer is not None and outer.kind is Kind.FUNCTION
        if block:
            yield block._replace(last=previous)
        block = Region(Kind.BLOCK, number, number, label) if in_body and label else None
        if start not in ("label", "close"):
            if outer:
                yield outer._replace(last=previous)
            is_run = start not in ("define", "whole")
            outer = Region(Kind.RUN if is_run else Kind.FUNCTION, number, number, start * is_run)
        if outer and (start == "whole" or (in_body and start == "close")):
            yield outer._replace(last=number)
            outer = None
    yield from (region._replace(last=last) for region in (block, outer) if region)


def _of_comments(numbers: list[int]) -> Iterator[Region]:
    present = set(numbers)
    firsts = [number for number in numbers if number - 1 not in present]
    lasts = [number for number in numbers if number + 1 not in present]
    yield from (Region(Kind.COMMENT, *pair) for pair in zip(firsts, lasts, strict=True))
