"""Reads a chunk as statements, parsing each distinct shape only once.

The chunk is split into *runs* before each line that looks like the start of a statement. A run is
usually one statement whose shape is known already. Otherwise the parser decides where statements
end: it may split a run, or join it with the next ones.
"""

import re
import sys
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.llvm import keywords, opcodes
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import ast, names, slots
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.lexer import MAX_DIGITS
from ll_lsp.syntax.parser import Parsed, shared_parser
from ll_lsp.syntax.patterns import NAME_CHARACTER
from ll_lsp.syntax.pieces import Piece
from ll_lsp.syntax.run_parser import NAMED, RunParser
from ll_lsp.syntax.statement import Form, Statement

_MAX_SHAPES = 50_000
_FEW_SHAPES = 1_000
_MAX_CACHED_LENGTH = 4_000

_STARTERS = opcodes.OPCODES | keywords.TAIL_MARKERS | keywords.TOP_LEVEL | keywords.USE_LIST_ORDERS
_RUN_BREAK = lazy.regex(
    rf"\n(?=[ \t]*+(?:{NAMED}|store |br |call |\}}|#dbg_"
    rf"|(?:{NAME_CHARACTER}++|{slots.STRING}):|(?:{'|'.join(sorted(_STARTERS))})\b))",
    re.ASCII,
)
_BREAK_IN_LINE = lazy.regex(
    rf"[ \t](?={NAMED}|(?:store|br|ret|switch|fence|define|declare|(?<![=l] )call)[ \t])", re.ASCII
)
"""For a very long run, whose statements would otherwise each hold the slots of all before them."""
_BLANK = f" \t\n{slots.COMMENT}"
_LABEL = lazy.regex(rf"([ \t]*)({NAME_CHARACTER}{{1,{MAX_DIGITS}}}+):", re.ASCII)


class _Shape:
    """The forms of one shape: one for each text of the slots that the builder read."""

    __slots__ = ("fixed", "forms", "key", "only", "patterns", "slot_count", "tokens")

    def __init__(self, parsed: Parsed, slot_count: int, dialect: Dialect) -> None:
        self.slot_count = slot_count
        self.only = None if parsed.fixed else parsed.form
        self.key: Callable[[list[str]], object] = itemgetter(*parsed.fixed) if parsed.fixed else len
        self.forms: dict[object, Form] = {}
        self.fixed = parsed.fixed
        named = {name.slot for name in parsed.form.all(ast.TypeName)} if parsed.fixed else None
        varies_in_types = named == set(parsed.fixed) and not dialect.aliases
        self.tokens = parsed.form.tokens if varies_in_types else None
        """Set if its forms differ only in the names of types, and so have the same tokens."""
        self.patterns: dict[tuple[int, ...], Form] = {}
        """The first form for each way in which those names repeat."""

    def add(self, form: Form, own: list[str]) -> None:
        self.forms[self.key(own)] = form
        if self.tokens:
            written = [own[slot] for slot in self.fixed]
            first = self.patterns.setdefault(tuple(map(written.index, written)), form)
            if first is not form:
                form.follow(first, written)


class _Cache:
    added = 0
    """To all caches, since `forget_shapes` last emptied them."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.shapes: dict[str, _Shape] = {}
        self.size = 0

    def add(self, text: str, parsed: Parsed, own: list[str]) -> None:
        if len(text) > _MAX_CACHED_LENGTH:
            return
        self.size += 1
        _Cache.added += 1
        if self.size > _MAX_SHAPES:
            self.shapes.clear()
            self.size = 0
        if text not in self.shapes:
            self.shapes[text] = _Shape(parsed, len(own), self.dialect)
        if parsed.fixed:
            self.shapes[text].add(parsed.form, own)

    def vary(self, text: str, own: list[str]) -> Form | None:
        """The form of a known shape with other types' names, which needs no lexing."""
        tokens = self.shapes[text].tokens
        parsed = shared_parser().parse(tokens, own, 0, self.dialect) if tokens else None
        if not isinstance(parsed, Parsed):
            return None
        self.add(text, parsed, own)
        return parsed.form


@lru_cache(maxsize=8)
def _cache(dialect: Dialect) -> _Cache:
    return _Cache(dialect)


def forget_shapes() -> None:
    """Empties the cache of shapes if it has grown: typing leaves many that no text has any more."""
    if _Cache.added > _FEW_SHAPES:
        _Cache.added = 0
        _cache.cache_clear()


@lru_cache(maxsize=4096)
def _label(text: str) -> tuple[Form, str] | None:
    """The form and the name of a label without quotes."""
    label = _LABEL.fullmatch(text)
    return label and (_label_form(len(label[1]), len(label[2])), names.label_name(label[2]))


@lru_cache(maxsize=1024)
def _label_form(indent: int, length: int) -> Form:
    name = ast.Name(0)
    label = ast.Label(name)
    name.start = label.start = indent
    name.end, label.end = indent + length, indent + length + 1
    return Form(label, [name, label], [])


class Stretch(NamedTuple):
    statements: list[Statement[ast.Node]]
    forms: set[Form]
    start: int = 0
    """Where it is in the chunk's shape. A piece's statements count from there until `placed`."""


def read(chunk: Chunk, dialect: Dialect) -> list[Statement[ast.Node]]:
    chunk.shape, values = slots.split(chunk.text)
    return _read(chunk, dialect, chunk.shape, values)


def read_among_prose(chunk: Chunk, dialect: Dialect) -> list[Statement[ast.Node]]:
    """A line that is not indented starts afresh, or words after a call would be its attributes."""
    breaks = re.compile(rf"{_RUN_BREAK.pattern}|\n(?= ?[^ \t\n])", re.ASCII)
    return _read(chunk, dialect, *slots.split(chunk.text), breaks)


def read_in_stretches(chunk: Chunk, dialect: Dialect) -> list[Stretch]:
    """A piece keeps its statements, which never change, for every chunk that has the piece."""
    if chunk.pieces is None:
        return [_stretch(read(chunk, dialect))]
    stretches = [_read_piece(piece, dialect) for piece in chunk.pieces.each]
    return [
        s._replace(start=at) for s, at in zip(stretches, chunk.pieces.shape_starts, strict=True)
    ]


def _stretch(statements: list[Statement[ast.Node]]) -> Stretch:
    return Stretch(statements, {statement.form for statement in statements})


class _Reading(NamedTuple):
    dialect: Dialect
    stretch: Stretch


def _read_piece(piece: Piece, dialect: Dialect) -> Stretch:
    if not isinstance(piece.reading, _Reading) or piece.reading.dialect != dialect:
        shape, values = slots.split(piece.text)
        piece.shape_length = len(shape)
        # Each edit looks up all names again, which is quicker if equal ones are one object.
        found = _read(Chunk(piece.text), dialect, shape, list(map(sys.intern, values)))
        piece.reading = _Reading(dialect, _stretch(found))
    return piece.reading.stretch


def _read(
    chunk: Chunk,
    dialect: Dialect,
    shape: str,
    values: list[str],
    breaks: re.Pattern[str] = _RUN_BREAK,
) -> list[Statement[ast.Node]]:
    checkpoint()
    runs = breaks.split(shape)
    if max(map(len, runs)) > _MAX_CACHED_LENGTH:
        runs = [part for run in runs for part in _broken_up(run)]
    cache = _cache(dialect)
    known = cache.shapes.get
    statements: list[Statement[ast.Node]] = []
    at = first = skip_to = 0
    for index, run in enumerate(runs):
        if index < skip_to:
            continue
        text = run.rstrip(_BLANK)
        found = known(text)
        if found:
            own = values[first : first + found.slot_count]
            form = found.only or found.forms.get(found.key(own)) or cache.vary(text, own)
            if form:
                statements.append(Statement(chunk, at, form, own))
                first += found.slot_count
                if text is not run:
                    first += run.count(slots.COMMENT, len(text))
                at += len(run) + 1
                continue
        if text[-1:] == ":" and (label := _label(text)):
            statements.append(Statement(chunk, at, label[0], [label[1]]))
            first += run.count(slots.COMMENT)
            at += len(run) + 1
            continue
        checkpoint()
        parser = RunParser(chunk, shape, values, dialect, runs, index, at, first)
        new = parser.statements()
        if parser.whole:
            cache.add(text, parser.whole, new[0].slots)
        statements += new
        first += parser.slot_count
        at, skip_to = parser.end + 1, parser.next_run
    return statements


def _broken_up(run: str) -> list[str]:
    if len(run) <= _MAX_CACHED_LENGTH:
        return [run]
    code, quote, unclosed = run.partition('"')
    *parts, last = _BREAK_IN_LINE.split(code)
    return [*parts, last + quote + unclosed]


def read_line(chunk: Chunk, start: int, dialect: Dialect) -> Statement[ast.Node] | None:
    """The first statement of the line that starts at an offset, without reading the rest."""
    line = Chunk(chunk.text[start : chunk.line_end(start)])
    return next((_OfLine(chunk, start, found) for found in read(line, dialect)), None)


class _OfLine(Statement[ast.Node]):
    __slots__ = ("_alone", "_start")

    def __init__(self, chunk: Chunk, start: int, alone: Statement[ast.Node]) -> None:
        super().__init__(chunk, alone.at, alone.form, alone.slots)
        self._start, self._alone = start, alone

    def offset(self, form_offset: int) -> int:
        return self._start + self._alone.offset(form_offset)
