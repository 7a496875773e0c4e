"""The comments `; ll-lsp: ignore[code]` and `; ll-lsp: ignore-file[code]`."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking.diagnostic import Diagnostic, Found, QuickFix
from ll_lsp.checking.finding import RULES
from ll_lsp.edit import Edit
from ll_lsp.model import Document
from ll_lsp.syntax import Buffer, Chunk, Position, Span, per_chunk
from ll_lsp.syntax.chunks import line_of
from ll_lsp.syntax.slots import SLOT

_DIRECTIVE = lazy.regex(r";[ \t]*ll-lsp:[ \t]*ignore(?P<file>-file)?\[(?P<codes>[-\w, \t]*)\]")
_CODE = lazy.regex(r"[-\w]+")
_ABOUT_COMMENTS = "filecheck-"
"""How the codes start whose findings are in comments."""
_NO_CODE = lazy.regex(r"[ \t]*(?:;|$)")


class _Directive(NamedTuple):
    line: int | None
    """Counted from its chunk's first; None if it is for the whole file."""
    codes: list[str]
    places: list[tuple[int, int]]
    """Where each code is in the chunk."""


def without_ignored(document: Document, diagnostics: Found) -> Found | list[Diagnostic]:
    ignored = set(_ignored(document.buffer)) if diagnostics else None
    if not ignored:
        return diagnostics
    position = document.buffer.position
    return [
        found
        for found in diagnostics
        if (None, found.code) not in ignored
        and (position(found.span.chunk, found.span.start).line, found.code) not in ignored
    ]


def ignoring_fixes(document: Document, diagnostic: Diagnostic) -> list[QuickFix]:
    """Adds a comment for the line, or for the file. Neither mends anything, so neither is safe."""
    code, span, buffer = diagnostic.code, diagnostic.span, document.buffer
    if RULES[code].ends_check or document.mir:
        return []
    start = span.chunk.line_start(span.start)
    line = span.chunk.text[start : span.chunk.line_end(start)]
    indent = line[: len(line) - len(line.lstrip(" \t"))]
    above = Edit(Span(span.chunk, start, start), f"{indent}; ll-lsp: ignore[{code}]\n")
    # The first line may say something by being first, as `; ModuleID` and lit's notices do.
    is_comment = buffer.line(0).startswith(";") and buffer.line_count > 1
    chunk, top = buffer.locate(Position(int(is_comment), 0))
    on_top = Edit(Span(chunk, top, top), f"; ll-lsp: ignore-file[{code}]\n")
    return [
        QuickFix(f"Ignore `{code}` on this line", (above,), safe=False),
        QuickFix(f"Ignore `{code}` in this file", (on_top,), safe=False),
    ]


def named_codes(chunk: Chunk) -> list[Span]:
    return [Span(chunk, *place) for each in _directives(chunk) for place in each.places]


def _ignored(buffer: Buffer) -> Iterator[tuple[int | None, str]]:
    target = -1
    for chunk in buffer.having(_directives):
        for line, codes, _ in _directives(chunk):
            if line is not None:
                # A comment with a line to itself is for the next line that has IR on it.
                target = max(target, buffer.first_line(chunk) + line)
                while target < buffer.line_count and _NO_CODE.match(buffer.line(target)):
                    target += 1
            for code in codes:
                if line is not None and code.startswith(_ABOUT_COMMENTS):
                    yield _next_but_ignore_comments(buffer, buffer.first_line(chunk) + line), code
                else:
                    yield None if line is None else target, code


def _next_but_ignore_comments(buffer: Buffer, line: int) -> int:
    while _DIRECTIVE.match(buffer.line(line).lstrip()):
        line += 1
    return line


@per_chunk
def _directives(chunk: Chunk) -> list[_Directive]:
    if ";" not in chunk.text or "ll-lsp:" not in chunk.text:
        return []
    return [
        _Directive(
            None if found["file"] else line_of(chunk, slot.start()),
            found["codes"].replace(",", " ").split(),
            [code.span() for code in _CODE.finditer(chunk.text, *found.span("codes"))],
        )
        for slot in SLOT.finditer(chunk.text)
        if slot[0][0] == ";"
        for found in _DIRECTIVE.finditer(chunk.text, *slot.span())
    ]
