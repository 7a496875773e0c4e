"""The reading view: a text without its noise and with short names, tied to the original's lines."""

from array import array
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.ide.reading.noise import Part, parts_of
from ll_lsp.ide.short_names import ShortNames
from ll_lsp.model import Document, Module, derived
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import Buffer, Chunk, Position, Span, names, per_chunk
from ll_lsp.syntax.chunks import line_of
from ll_lsp.syntax.patterns import LOOSE_NAME

_GLOBAL = lazy.regex(f"@{LOOSE_NAME}")
_GAP = lazy.regex(r"[ \t]*\n?[ \t]*")


class Cut(NamedTuple):
    """Columns of one line, and what the view has in their place."""

    start: int
    end: int
    text: str


class Piece(NamedTuple):
    """The view of one chunk."""

    chunk: Chunk
    text: str
    """Whole lines, each with its newline."""
    lines: Sequence[int]
    """For each of them, the chunk's line that it shows."""
    cuts: dict[int, list[Cut]]
    """By the chunk's line, for those that are shown."""


class View:
    """After an edit, it still knows the way to and from each chunk that is unchanged."""

    def __init__(self, pieces: Iterable[Piece], heading: str = "") -> None:
        """`heading` is whole lines that stand for no line of the original."""
        self._pieces = [piece for piece in pieces if piece.lines]
        self.text = "".join([heading, *(piece.text for piece in self._pieces)])
        counts = (len(piece.lines) for piece in self._pieces)
        self._starts = list(accumulate(counts, initial=heading.count("\n")))
        self._index = {piece.chunk: index for index, piece in enumerate(self._pieces)}

    def original(self, buffer: Buffer, position: Position) -> Position | None:
        """Where a place of the view comes from; None if that text has been edited since."""
        if not self._pieces:
            return Position(0, 0)
        shown = min(max(position.line, self._starts[0]), self._starts[-1] - 1)
        index = bisect_right(self._starts, shown) - 1
        chunk, _, lines, cuts = self._pieces[index]
        if chunk not in buffer.chunks:
            return None
        line, column = lines[shown - self._starts[index]], position.column
        for start, end, text in cuts.get(line, ()):
            if column < start:
                break
            if column < start + len(text):
                column = start
                break
            column += end - start - len(text)
        column = column if shown == position.line else 0
        return Position(buffer.first_line(chunk) + line, column)

    def line_for(self, buffer: Buffer, line: int) -> int | None:
        """The view's line for one of the original; None if that is left out."""
        chunk, _ = buffer.locate(Position(line, 0))
        index = self._index.get(chunk)
        if index is None:
            return None
        lines, own = self._pieces[index].lines, line - buffer.first_line(chunk)
        at = bisect_left(lines, own)
        return self._starts[index] + at if at < len(lines) and lines[at] == own else None

    def line_near(self, buffer: Buffer, line: int) -> int:
        """The same, or else the view's last line before it."""
        firsts = [buffer.first_line(piece.chunk) for piece in self._pieces]
        index = bisect_right(firsts, line) - 1
        if index < 0:
            return 0
        count = bisect_right(self._pieces[index].lines, line - firsts[index])
        return self._starts[index] + max(count - 1, 0)


def pieces(
    document: Document, faults: Iterable[Diagnostic], only: Sequence[Span] | None = None
) -> Iterator[Piece]:
    """Of the whole text, or of the lines of some spans. A line with a fault stays as written."""
    spared, shorten = _faulty_lines(faults), _shortener(document.buffer)
    is_after_blank = True
    for span in only or [Span(chunk, 0, len(chunk.text)) for chunk in document.buffer.chunks]:
        chunk, module = span.chunk, document.module_of(span.chunk)
        parts = _parts(module, chunk, frozenset(spared[chunk])) if module else []
        if parts == [Part(0, len(chunk.text) - 1)] and chunk.text.endswith("\n"):
            yield Piece(chunk, "", (), {})  # Half of a large module is runs of metadata.
            continue
        piece = _piece(span, _cuts(chunk, parts, shorten), is_after_blank)
        if piece.lines:
            is_after_blank = not piece.text[:-1].rpartition("\n")[2].strip()
        yield piece


def _faulty_lines(faults: Iterable[Diagnostic]) -> defaultdict[Chunk, set[int]]:
    lines = defaultdict[Chunk, set[int]](set)
    for fault in faults:
        if fault.severity in (Severity.ERROR, Severity.WARNING):
            chunk, start, end = fault.span.locate()
            lines[chunk].update(range(line_of(chunk, start), line_of(chunk, end) + 1))
    return lines


@derived
def _parts(module: Module, chunk: Chunk, spared: frozenset[int]) -> list[Part]:
    """Adjoining noise is one part, so that a run of metadata is cheap to keep."""
    merged: list[Part] = []
    for part in parts_of(module, Span(chunk, 0, len(chunk.text)), spared):
        last = merged[-1] if merged and not merged[-1].name else None
        if last and not part.name and _GAP.fullmatch(chunk.text, last.end, part.start):
            merged[-1] = Part(last.start, max(last.end, part.end))
        else:
            merged.append(part)
    return merged


@per_chunk
def _globals_in(chunk: Chunk) -> frozenset[str]:
    return frozenset(map(names.canonical, _GLOBAL.findall(chunk.text)))


def short_names_of(buffer: Buffer) -> ShortNames:
    """Distinct in the whole text: a paste or a dump uses some that it does not declare."""
    return ShortNames(_all_globals(buffer))


def _all_globals(buffer: Buffer) -> set[str]:
    return set[str]().union(*map(_globals_in, buffer.chunks))


def _shortener(buffer: Buffer) -> Callable[[str], str | None]:
    known, short_names = _all_globals(buffer), short_names_of(buffer)

    @cache
    def shorten(name: str) -> str | None:
        """None for a name that stays. A comdat follows the global that it is named for."""
        symbol = "@" + name[1:]
        short = short_names[symbol] if symbol in known else symbol
        if short == symbol or names.spell("@", short) in known:
            return None
        return name[0] + names.quote(short)

    return shorten


def _cuts(
    chunk: Chunk, parts: list[Part], shorten: Callable[[str], str | None]
) -> dict[int, list[Cut]]:
    cuts, text, starts = defaultdict(list), chunk.text, chunk.line_starts
    for start, end, name in parts:
        checkpoint()
        new = shorten(name) if name else ""
        if new is None:
            continue
        line = line_of(chunk, start)
        if not name:
            before = len(text[starts[line] : start].rstrip(" \t"))
            start = starts[line] + before if before else start
        while (stop := text.find("\n", start, end)) >= 0:
            cuts[line].append(Cut(start - starts[line], stop - starts[line], new))
            start, line, new = stop + 1, line + 1, ""
        cuts[line].append(Cut(start - starts[line], end - starts[line], new))
    return cuts


def _piece(span: Span, cuts: dict[int, list[Cut]], is_after_blank: bool) -> Piece:
    chunk, shown, lines, kept = span.chunk, [], array("L"), {}
    first, last = line_of(chunk, span.start), line_of(chunk, max(span.end - 1, 0))
    for line, text in enumerate(chunk.text.split("\n")[first : last + 1], first):
        own = cuts.get(line, ())
        for start, end, new in reversed(own):
            text = text[:start] + new + text[end:]
        is_blank = not text.strip()
        if is_blank and (own or is_after_blank):
            continue
        is_after_blank = is_blank
        shown.append(text + "\n")
        lines.append(line)
        if own:
            kept[line] = cuts[line]
    return Piece(chunk, "".join(shown), lines, kept)
