"""The `FILE:LINE[:COLUMN]` that a command asks about, and the places in its answer."""

import argparse
import re
from collections.abc import Callable
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.cli import bitcode, options
from ll_lsp.cli.errors import CannotRun
from ll_lsp.cli.inputs import Inputs
from ll_lsp.ide import markup
from ll_lsp.ide.cursor import Cursor, cursor_at
from ll_lsp.model import Document
from ll_lsp.model.program import Program, other_file_with
from ll_lsp.rules.verify.unreadable_file import why_not_text
from ll_lsp.syntax import Position, Span
from ll_lsp.workspace.programs import program_on_disk

_PLACE = lazy.regex(r"(.+?):([0-9]{1,18})(?::([0-9]{1,18}))?", re.DOTALL)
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
    parser.add_argument(
        "--with",
        dest="further",
        action="extend",
        nargs="+",
        default=[],
        metavar="PATH",
        help="files, or folders of .ll files, that it is linked with, beside those of ll-lsp.toml",
    )
    options.add_llvm_version(parser)
    options.add_llvm_path(parser)


def _read(text: str) -> FileLocation:
    match = _PLACE.fullmatch(text)
    if not match or 0 in [int(number) for number in match.groups()[1:] if number]:
        raise ValueError(f"expected FILE:LINE or FILE:LINE:COLUMN, counted from 1, not {text!r}")
    return FileLocation(match[1], int(match[2]), int(match[3]) if match[3] else None)


def asks_at(
    answer: Callable[[argparse.Namespace, Cursor], int],
) -> Callable[[argparse.Namespace], int]:
    """Runs a command at its place, with the files that are linked with that one."""

    def run(arguments: argparse.Namespace) -> int:
        cursor = _open_at(arguments)
        with _program(arguments, cursor.document).linked():
            return answer(arguments, cursor)

    return run


def _program(arguments: argparse.Namespace, document: Document) -> Program:
    path, inputs = arguments.place.path, Inputs(arguments.further)
    if inputs.failures:
        raise CannotRun(inputs.failures[0])
    if arguments.further and not inputs.paths:
        raise CannotRun(f"--with: there is no .ll file in {', '.join(arguments.further)}")
    inputs.tell_of_skipped()
    further = {other: _text_of(other, arguments) for other in inputs.paths}
    return program_on_disk(path, document, options.settings_of(path).links, further)


def _text_of(path: str, arguments: argparse.Namespace) -> str:
    text = bitcode.read_ir(path, arguments.llvm_path)
    if reason := why_not_text(text):
        raise CannotRun(f"{path}: {reason}")
    return text


def _open_at(arguments: argparse.Namespace) -> Cursor:
    """Without a column, at the first character of the line that is not blank."""
    place: FileLocation = arguments.place
    pinned = options.pinned_release(place.path, arguments.llvm_version)
    document = Document(_text_of(place.path, arguments), pinned)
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
    """`path` is that of the cursor's file."""
    return _location(cursor, path, span)._asdict()


def excerpt(cursor: Cursor, path: str, span: Span) -> str:
    """`FILE:LINE:COLUMN: text`, which editors and terminals make a link of."""
    where = _location(cursor, path, span)
    line = markup.buffer_with(span, cursor.document.buffer).line(where.line - 1)
    return f"{where}: {markup.clipped(line.strip(), _MAX_EXCERPT)}"


def _location(cursor: Cursor, path: str, span: Span) -> FileLocation:
    other = other_file_with(span.chunk)
    line, column = markup.buffer_with(span, cursor.document.buffer).range(span).start
    return FileLocation(other.label if other else path, line + 1, column + 1)


def plain(cursor: Cursor, line: markup.Line) -> str:
    return markup.plain_text([markup.paragraph(*line)], cursor.document.buffer)
