"""What leads to a function and what it leads to; or all the calls of a module.

In a program, a declaration stands for its definition, and callers may be in any linked file.
"""

import sys
from collections import deque
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import NamedTuple

from ll_lsp.ide import call_hierarchy
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row, Source
from ll_lsp.model import Callee, Module, as_kind, function_of
from ll_lsp.model.program import other_file_with, program_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Range, Span, Statement, ast

_MAX_FUNCTIONS = 60


class _Function(NamedTuple):
    module: Module
    header: Statement

    @property
    def key(self) -> Hashable:
        """The copies of an inline function are one node."""
        return program_of(self.module).identity(self.module, key_of(self.header))


def call_graph(cursor: Cursor, source: Source, abridged: bool) -> Graph | None:
    module, limit = cursor.module, _MAX_FUNCTIONS if abridged else sys.maxsize - 1
    centre = cursor.function.header if cursor.function else cursor.statement
    if centre and (cursor.function or isinstance(centre.node, ast.FunctionHeader)):
        title = f"Calls around {graph.shown_name(key_of(centre))}"
        functions = _around(_defined(module, centre), limit + 1)
    else:
        title = "Calls in the module"
        every = module.entities(ast.FunctionHeader)
        wanted = (each for each in every if not key_of(each).startswith("@llvm.dbg."))
        defined = (_defined(module, header) for header in islice(wanted, limit + 1))
        functions = list({function.key: function for function in defined}.values())
    note = f"Only {limit} functions are shown." if len(functions) > limit else ""
    placed = {function.key: (function, _node(source, function)) for function in functions[:limit]}
    ordered = sorted(placed.values(), key=lambda each: _order(each[1]))
    numbers = {function.key: number for number, (function, _) in enumerate(ordered)}
    edges = [
        Edge(
            number,
            numbers[callee.key],
            f"{len(sites):,} calls" if sites[1:] else "",
            source.range(sites[0]),
            faults=tuple(fault for site in sites for fault in source.faults_in(site)),
            file=node.file,
        )
        for number, (function, node) in enumerate(ordered)
        for callee, sites in _callees(function)
        if callee.key in numbers
    ]
    nodes = [node for _, node in ordered]
    return Graph(title, nodes, graph.with_back_edges(edges), note) if nodes else None


def _order(node: Node) -> tuple[str, Range]:
    return node.file.label if node.file else "", node.extent


def _defined(module: Module, header: Statement) -> _Function:
    if own := as_kind(header, ast.FunctionHeader):
        found = program_of(module).defining(Callee(module, own))
        return _Function(found.module, found.header)
    return _Function(module, header)


def _callees(function: _Function) -> Iterator[tuple[_Function, list[Span]]]:
    for header, sites in call_hierarchy.outgoing(*function):
        yield _defined(function.module, header), sites


def _callers(function: _Function) -> Iterator[tuple[_Function, list[Span]]]:
    for module, edge in call_hierarchy.incoming_in_program(*function):
        yield _Function(module, edge.header), edge.sites


def _around(centre: _Function, count: int) -> list[_Function]:
    """A function's callers' callers and its callees' callees, the nearest first."""
    found = {centre.key: centre}
    pending = deque((centre, follow) for follow in (_callees, _callers))
    seen = {(centre.key, follow) for _, follow in pending}
    while pending:
        function, follow = pending.popleft()
        for other, _ in follow(function):
            found.setdefault(other.key, other)
            if len(found) == count:
                return list(found.values())
            if (other.key, follow) not in seen:
                seen.add((other.key, follow))
                pending.append((other, follow))
    return list(found.values())


def _node(source: Source, function: _Function) -> Node:
    body, header = function_of(*function), function.header
    span = body.span if body else header.span()
    name = header.node.name if isinstance(header.node, ast.FunctionHeader) else None
    row = Row(graph.heading(header), source.range(header.span(name)), source.faults_in(span))
    return Node([row], source.range(span), body is None, other_file_with(header.chunk))
