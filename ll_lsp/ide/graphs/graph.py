"""What a graph is made of. Its texts are single lines of printable characters."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.ide.demangling import in_full
from ll_lsp.ide.markup import buffer_with, clipped
from ll_lsp.ide.short_names import short_name, short_names_in
from ll_lsp.ide.short_names.folding import MAX_LENGTH
from ll_lsp.model import Module, function_of
from ll_lsp.model.program import LinkedFile, other_file_with
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Buffer, Range, Span, Statement, ast

MAX_WIDTH = 90
_MAX_NAME = MAX_LENGTH + 20
"""What tells two long names apart comes last."""
_LINE_BREAK = lazy.regex(r"\n[ \t]*|\t")

Token = tuple[str, str]
"""A piece of a row's text, and its type as a semantic token, if it has one."""


class Direction(StrEnum):
    DOWN = "down"
    RIGHT = "right"


class Fault(NamedTuple):
    severity: Severity
    message: str


class Row(NamedTuple):
    text: str
    range: Range
    faults: tuple[Fault, ...] = ()
    detail: str = ""
    """What the text is short for. It may have several lines."""
    hidden: str = ""
    """The text of what the row stands in for. It is for searching, and may hold anything."""
    tokens: tuple[Token, ...] = ()


class Node(NamedTuple):
    rows: list[Row]
    """The first is its heading."""
    extent: Range
    """The text that it stands for."""
    faint: bool = False
    """An unreachable block, a function without a body, or where a trace is lost."""
    file: LinkedFile | None = None
    """The linked file that its ranges are in, if that is not the one that was asked about."""
    unfolds: tuple[str, ...] = ()
    """Of a node that stands for several functions, those to show when it is opened."""


class Edge(NamedTuple):
    source: int
    target: int
    """Both are indices of nodes."""
    label: str
    range: Range
    back: bool = False
    """Whether it closes a cycle."""
    faults: tuple[Fault, ...] = ()
    file: LinkedFile | None = None


class Loop(NamedTuple):
    nodes: list[int]
    """With those of the loops inside it."""
    depth: int


class Graph(NamedTuple):
    title: str
    nodes: list[Node]
    edges: list[Edge]
    note: str = ""
    """What is left out."""
    direction: Direction = Direction.DOWN
    loops: tuple[Loop, ...] = ()
    """Each comes before those inside it."""


class Source:
    """The text that a graph is drawn from, with its errors and warnings."""

    def __init__(self, buffer: Buffer, diagnostics: Iterable[Diagnostic]) -> None:
        self._buffer = buffer
        serious = [d for d in diagnostics if d.severity in (Severity.ERROR, Severity.WARNING)]
        found = sorted(
            (buffer.range(each.span).start.line, Fault(each.severity, each.message))
            for each in serious
        )
        self._chunks = {each.span.chunk for each in serious}
        self._lines = [line for line, _ in found]
        self._faults = [Fault(severity, _printable(message)) for _, (severity, message) in found]

    def range(self, span: Span) -> Range:
        return buffer_with(span, self._buffer).range(span)

    def faults(self, first_line: int, last_line: int) -> tuple[Fault, ...]:
        lines = self._lines
        return tuple(self._faults[bisect_left(lines, first_line) : bisect_right(lines, last_line)])

    def faults_in(self, span: Span) -> tuple[Fault, ...]:
        """A linked file is not checked, and so has none."""
        start, end = self.range(span)
        return () if other_file_with(span.chunk) else self.faults(start.line, end.line)

    def has_faults(self, module: Module, header: Statement) -> bool:
        """Whether a function has any. Most bodies need not be read for that."""
        if header.chunk not in self._chunks:
            return False
        body = function_of(module, header)
        return bool(self.faults_in(body.span if body else header.span()))


def one_line(text: str) -> str:
    return _printable(_LINE_BREAK.sub(" ", text))


def shown(text: str, width: int = MAX_WIDTH) -> str:
    return _printable(clipped(_LINE_BREAK.sub(" ", text), width))


def name_of(module: Module, entity: Statement) -> str:
    return shown(short_names_in(module)[key_of(entity)], _MAX_NAME)


def name_in_full(name: str) -> str:
    """Empty if the name is shown as it is."""
    return "" if shown(short_name(name), _MAX_NAME) == name else one_line(in_full(name))


def searched_name(name: str) -> str:
    return f"{short_name(name)} {name}"


def heading(name: str, entity: Statement) -> str:
    """A function's or a variable's name, and its file if that is a linked one."""
    name, other = shown(name, _MAX_NAME), other_file_with(entity.chunk)
    return f"{name} in {shown(other.label)}" if other else name


def essence(statement: Statement) -> tuple[Span, str]:
    """A statement without its metadata or the cases of a `switch`, and a sign for the cases."""
    node, span = statement.node, statement.span()
    if isinstance(node, ast.Switch) and node.cases:
        return span.to(statement.span(node.destinations[0])), " […]"
    if isinstance(node, ast.Instruction) and node.attachments:
        kept = span.to(statement.span(node.attachments[0]).before).text.rstrip(", \t\n")
        return Span(span.anchor, span.start, span.start + len(kept)), ""
    return span, ""


def shown_statement(statement: Statement) -> str:
    span, ending = essence(statement)
    return shown(span.text + ending)


def with_back_edges(edges: list[Edge]) -> list[Edge]:
    """Marks those that close a cycle in a depth-first walk, which starts at the first node."""
    targets: dict[int, list[int]] = {}
    for edge in edges:
        targets.setdefault(edge.source, []).append(edge.target)
    back: set[tuple[int, int]] = set()
    on_path: dict[int, bool] = {}
    stack = [(-1, iter(sorted(targets)))]
    while stack:
        node, pending = stack[-1]
        target = next(pending, None)
        if target is None:
            on_path[stack.pop()[0]] = False
        elif target not in on_path:
            on_path[target] = True
            stack.append((target, iter(targets.get(target, ()))))
        elif on_path[target]:
            back.add((node, target))
    return [edge._replace(back=(edge.source, edge.target) in back) for edge in edges]


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(each if each.isprintable() else "\ufffd" for each in text)
