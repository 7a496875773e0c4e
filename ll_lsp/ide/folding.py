"""The stretches of lines that can be put away. Layout alone decides, so broken text folds too."""

import re
from collections.abc import Callable, Iterator
from enum import IntEnum
from functools import partial
from itertools import islice
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.syntax import Buffer, Chunk, per_chunk
from ll_lsp.syntax.patterns import LOOSE_NAME

_LINE_START = lazy.regex(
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
    for region in _placed(buffer, _outer_folds):
        if region.kind is Kind.RUN and run and run.name == region.name:
            run = run._replace(last=region.last)
        elif region.kind is Kind.RUN:
            found += [run] if run else []
            run = region
        else:
            found += [run, region] if run else [region]
            run = None
    found = [region for region in (*found, run) if region and region.last > region.first]
    for kind in (Kind.BLOCK, Kind.COMMENT):
        found += islice(_placed(buffer, partial(_inner_folds, kind)), max(limit - len(found), 0))
    return most_useful(found, limit)


def most_useful(found: list[Region], limit: int) -> list[Region]:
    """Up to `limit` of the regions that have several lines, in the order of the text."""
    ranked = sorted(region for region in found if region.last > region.first)
    return sorted(ranked[:limit], key=lambda region: (region.first, region.kind))


def regions_in(buffer: Buffer, *kinds: Kind) -> Iterator[Region]:
    return (region for region in _placed(buffer, regions) if region.kind in kinds)


def _placed(buffer: Buffer, regions_of: Callable[[Chunk], list[Region]]) -> Iterator[Region]:
    for chunk in buffer.chunks:
        origin = buffer.first_line(chunk)
        for kind, first, last, name in regions_of(chunk):
            yield Region(kind, origin + first, origin + last, name)


@per_chunk
def _outer_folds(chunk: Chunk) -> list[Region]:
    lines = chunk.text.split("\n")
    return [
        region._replace(last=region.last - 1)
        if region.kind is Kind.FUNCTION and lines[region.last].lstrip().startswith("}")
        else region
        for region in outer_regions(chunk)
    ]


def _inner_folds(kind: Kind, chunk: Chunk) -> list[Region]:
    return [each for each in regions(chunk) if each.kind is kind and each.last > each.first]


@per_chunk
def outer_regions(chunk: Chunk) -> list[Region]:
    """Its functions and runs. A large file has too many blocks to keep them all, or to show."""
    return [region for region in _regions(chunk) if region.kind <= Kind.FUNCTION]


@per_chunk
def regions(chunk: Chunk) -> list[Region]:
    """A chunk's regions, with lines counted from its first. Some are a single line."""
    return _regions(chunk)


def _regions(chunk: Chunk) -> list[Region]:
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
