"""The `FILE:LINE[:COLUMN]` that a command asks about, and the places in its answer."""

import argparse
import re
from typing import NamedTuple

from ll_lsp.cli import bitcode, options
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide import markup
from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.model import Document
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.syntax import Position, Span

_PLACE = re.compile(r"(.+?):([0-9]{1,18})(?::([0-9]{1,18}))?", re.DOTALL)
_MAX_EXCERPT = 100


class FileLocation(NamedTuple):
    path: str
    line: int
    column: int | None

    def __str__(self) -> str:
        return ":".join(str(part) for part in self if part is not None)


def add_arguments(
    parser: argparse.ArgumentParser, what: str, formats: tuple[str, ...] = ("text", "json")
) -> None:
    parser.add_argument(
        "place", type=options.argument_type(_read), metavar="FILE:LINE[:COLUMN]", help=what
    )
    parser.add_argument("--format", choices=formats, default=formats[0])
    options.add_llvm_version(parser)
    options.add_llvm_path(parser)


def _read(text: str) -> FileLocation:
    match = _PLACE.fullmatch(text)
    if not match or 0 in [int(number) for number in match.groups()[1:] if number]:
        raise ValueError(f"expected FILE:LINE or FILE:LINE:COLUMN, counted from 1, not {text!r}")
    return FileLocation(match[1], int(match[2]), int(match[3]) if match[3] else None)


def open_at(arguments: argparse.Namespace) -> Cursor:
    """Without a column, at the first character of the line that is not blank."""
    place: FileLocation = arguments.place
    pinned = options.pinned_release(place.path, arguments.llvm_version)
    text = bitcode.read_ir(place.path, arguments.llvm_path)
    if reason := why_not_text(text):
        raise CannotRun(f"{place.path}: {reason}")
    document = Document(text, pinned)
    if place.line > document.buffer.line_count:
        raise CannotRun(f"{place}: the file has no such line")
    line = document.buffer.line(place.line - 1)
    if place.column and place.column > len(line) + 1:
        raise CannotRun(f"{place}: the line has no such column")
    column = place.column - 1 if place.column else len(line) - len(line.lstrip())
    cursor = cursor_at(document, Position(place.line - 1, column))
    if cursor is None:
        raise CannotRun(f"{place}: this part of the file is not IR")
    return cursor


def located(cursor: Cursor, path: str, span: Span) -> dict[str, object]:
    line, column = cursor.document.buffer.range(span).start
    return {"path": path, "line": line + 1, "column": column + 1}


def excerpt(cursor: Cursor, path: str, span: Span) -> str:
    """`FILE:LINE:COLUMN: text`, which editors and terminals make a link of."""
    line, column = cursor.document.buffer.range(span).start
    text = markup.clipped(cursor.document.buffer.line(line).strip(), _MAX_EXCERPT)
    return f"{FileLocation(path, line + 1, column + 1)}: {text}"


def plain(cursor: Cursor, line: markup.Line) -> str:
    return markup.plain_text([markup.paragraph(*line)], cursor.document.buffer)
