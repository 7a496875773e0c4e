"""Extracts a function into a file. It is a command, since not every client can create a file."""

import re
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

from lsprotocol import types

from ll_lsp import lazy
from ll_lsp.edit import Refusal
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.ide.short_names import short_name
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.refusals import refusals_reported
from ll_lsp.server.server import Server
from ll_lsp.syntax import Position, names

COMMAND = "ll-lsp.extractFunction"
KIND = "refactor.extract"

_UNSAFE_IN_FILE_NAMES = lazy.regex(r"[^-\w.]+", re.ASCII)


def register(server: Server) -> None:
    server.line_command(COMMAND, partial(_extract, server))


@refusals_reported()
def _extract(server: Server, file: OpenFile, line: int) -> None:
    text = file.document.buffer.line(line)
    cursor = cursor_at(file.document, Position(line, len(text) - len(text.lstrip())))
    if cursor is None or cursor.function is None or file.document.is_read_only:
        raise Refusal("there is no function on that line")
    try:
        path = _write(file, cursor.function.name, extracted(cursor.function))
    except OSError as error:
        raise Refusal(f"could not write {error.filename}: {error.strerror}") from None
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(path.as_uri(), None, True))
    else:
        server.tell(f"Wrote {path}")


def offers(file: OpenFile, position: Position) -> Iterator[types.CodeAction]:
    """Offers the command on a definition's header."""
    cursor = None if file.document.is_read_only else cursor_at(file.document, position)
    if cursor and cursor.function and cursor.statement is cursor.function.header:
        title = names.as_unicode(f"Extract {short_name(cursor.function.name)} into a new file")
        command = types.Command(title, COMMAND, arguments=[file.uri, position.line])
        yield types.CodeAction(title, kind=KIND, command=command)


def _write(file: OpenFile, name: str, text: str) -> Path:
    """Writes a file beside the source, under a name that nothing has yet."""
    source = file.path or Path(tempfile.mkdtemp(prefix="ll-lsp-"), "untitled.ll")
    stem = f"{source.stem}.{_UNSAFE_IN_FILE_NAMES.sub('_', names.bare(name))[:80]}"
    attempts = count(2)
    path = source.with_name(f"{stem}.ll")
    while True:
        try:
            with path.open("x", encoding="utf-8", errors="surrogateescape") as new:
                new.write(text)
        except FileExistsError:
            path = source.with_name(f"{stem}.{next(attempts)}.ll")
        else:
            return path
