"""The stretches of lines that can be put away. Layout alone decides, so broken text folds too."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from ll_lsp.syntax.buffer import Buffer
from ll_lsp.syntax.chunks import Chunk, line_of, per_chunk

_NAME = r'(?:[-\w$.]++|"[^"\n]*+")'
_LINE_START = re.compile(
    rf"""^[ \t]*+(?:
        (?P<whole>define[ \t][^;\n]*\}}[ \t]*(?:;.*)?$) | (?P<define>define[ \t])
      | (?P<close>\}})[ \t]*(?:;.*)?$
      | (?P<label>{_NAME}):(?![ \t]*[^;\s])
      | (?P<comment>;)
      | (?P<metadata>!{_NAME}[ \t]*=) | (?P<globals>@{_NAME}[ \t]*=) | (?P<comdats>\${_NAME}[ \t]*=)
      | (?P<types>%{_NAME}[ \t]*=[ \t]*type\b) | (?P<summary>\^[0-9]+[ \t]*=)
      | (?P<declarations>declare[ \t]) | (?P<groups>attributes[ \t])
      | (?P<other>\S))""",
    re.MULTILINE | re.VERBOSE | re.ASCII,
)
_ENTITIES = ("metadata", "globals", "comdats", "types", "summary", "declarations", "groups")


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
    """In order. A function's leaves its `}` in view."""
    found: list[Region] = []
    run: Region | None = None
    for chunk in buffer.chunks:
        origin = buffer.first_line(chunk)
        for kind, first, last, name in regions(chunk):
            region = Region(kind, origin + first, origin + last, name)
            if kind is Kind.RUN and run and run.name == name:
                run = run._replace(last=region.last)
            elif kind is Kind.RUN:
                found += [run] if run else []
                run = region
            elif kind is Kind.FUNCTION:
                is_closed = buffer.line(region.last).lstrip().startswith("}")
                found += [*([run] if run else []), region._replace(last=region.last - is_closed)]
                run = None
            else:
                found.append(region)
    found = [region for region in (*found, run) if region and region.last > region.first]
    return sorted(sorted(found)[:limit], key=lambda region: (region.first, region.kind))


@per_chunk
def regions(chunk: Chunk) -> list[Region]:
    """With lines counted from the chunk's first. Some are a single line."""
    lines = [
        (line_of(chunk, match.start()), match.lastgroup or "", match["label"] or "")
        for match in _LINE_START.finditer(chunk.text)
    ]
    code = [line for line in lines if line[1] != "comment"]
    return [*_of_code(code), *_of_comments([line[0] for line in lines if line[1] == "comment"])]


def _of_code(lines: list[tuple[int, str, str]]) -> Iterator[Region]:
    outer: Region | None = None
    block: Region | None = None
    for number, start, label in lines:
        in_body = outer is not None and outer.kind is Kind.FUNCTION
        opened = None
        if start in ("define", "whole"):
            opened = Region(Kind.FUNCTION, number, number)
        elif start in _ENTITIES and not (outer and outer.name == start):
            opened = Region(Kind.RUN, number, number, start)
        if block and (opened or start in ("label", "close")):
            yield block
            block = None
        if outer and opened:
            yield outer
        outer = opened or (outer and outer._replace(last=number))
        if in_body and start == "label":
            block = Region(Kind.BLOCK, number, number, label)
        elif outer and (start == "whole" or (in_body and start == "close")):
            yield outer
            outer = None
        elif block:
            block = block._replace(last=number)
    yield from filter(None, (block, outer))


def _of_comments(numbers: list[int]) -> Iterator[Region]:
    present = set(numbers)
    firsts = [number for number in numbers if number - 1 not in present]
    lasts = [number for number in numbers if number + 1 not in present]
    yield from (Region(Kind.COMMENT, *pair) for pair in zip(firsts, lasts, strict=True))
