"""What a graph is made of. Its texts are single lines of printable characters."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.ide.demangling import demangled
from ll_lsp.ide.markup import buffer_with, clipped
from ll_lsp.model.program import LinkedFile, other_file_with
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Buffer, Range, Span, Statement, ast

_MAX_WIDTH = 90
_LINE_BREAK = re.compile(r"\n[ \t]*|\t")


class Fault(NamedTuple):
    severity: Severity
    message: str


class Row(NamedTuple):
    text: str
    range: Range
    faults: tuple[Fault, ...] = ()


class Node(NamedTuple):
    rows: list[Row]
    """The first is its heading."""
    extent: Range
    """The text that it stands for."""
    faint: bool = False
    """An unreachable block, a function without a body, or where a trace is lost."""
    file: LinkedFile | None = None
    """The linked file that its ranges are in, if that is not the one that was asked about."""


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


class Graph(NamedTuple):
    title: str
    nodes: list[Node]
    edges: list[Edge]
    note: str = ""
    """What is left out."""


class Source:
    """The text that a graph is drawn from, with its errors and warnings."""

    def __init__(self, buffer: Buffer, diagnostics: Iterable[Diagnostic]) -> None:
        self._buffer = buffer
        found = sorted(
            (buffer.range(each.span).start.line, Fault(each.severity, each.message))
            for each in diagnostics
            if each.severity in (Severity.ERROR, Severity.WARNING)
        )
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


def shown(text: str, width: int = _MAX_WIDTH) -> str:
    return _printable(clipped(_LINE_BREAK.sub(" ", text), width))


def shown_name(name: str) -> str:
    return shown(demangled(name) or name)


def heading(entity: Statement) -> str:
    """A function's or a variable's name, and its file if that is a linked one."""
    name, other = shown_name(key_of(entity)), other_file_with(entity.chunk)
    return f"{name} in {shown(other.label)}" if other else name


def shown_statement(statement: Statement) -> str:
    """A statement's text without its metadata, or the cases of a `switch`."""
    node, span = statement.node, statement.span()
    if isinstance(node, ast.Switch) and node.cases:
        return shown(span.to(statement.span(node.destinations[0])).text + " […]")
    if isinstance(node, ast.Instruction) and node.attachments:
        return shown(span.to(statement.span(node.attachments[0]).before).text.rstrip(", \t\n"))
    return shown(span.text)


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
