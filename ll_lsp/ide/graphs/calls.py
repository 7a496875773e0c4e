"""What leads to a function and what it leads to; or all the calls of a module."""

import sys
from collections import deque
from itertools import islice

from ll_lsp.ide import call_hierarchy
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import graph
from ll_lsp.ide.graphs.graph import Edge, Graph, Node, Row, Source
from ll_lsp.model import Module, function_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Statement, ast

_MAX_FUNCTIONS = 60


def call_graph(cursor: Cursor, source: Source, abridged: bool) -> Graph | None:
    module, limit = cursor.module, _MAX_FUNCTIONS if abridged else sys.maxsize - 1
    centre = cursor.function.header if cursor.function else cursor.statement
    if centre and (cursor.function or isinstance(centre.node, ast.FunctionHeader)):
        title = f"Calls around {graph.shown_name(key_of(centre))}"
        headers = _around(module, centre, limit + 1)
    else:
        title = "Calls in the module"
        every = module.entities(ast.FunctionHeader)
        wanted = (each for each in every if not key_of(each).startswith("@llvm.dbg."))
        headers = list(islice(wanted, limit + 1))
    note = f"Only {limit} functions are shown." if len(headers) > limit else ""
    headers = sorted(headers[:limit], key=lambda header: source.range(header.span()))
    numbers = {key_of(header): number for number, header in enumerate(headers)}
    edges = [
        Edge(
            number,
            numbers[key_of(callee)],
            f"{len(sites):,} calls" if sites[1:] else "",
            source.range(sites[0]),
            faults=tuple(fault for site in sites for fault in source.faults_in(site)),
        )
        for number, header in enumerate(headers)
        for callee, sites in call_hierarchy.outgoing(module, header)
        if key_of(callee) in numbers
    ]
    nodes = [_node(module, source, header) for header in headers]
    return Graph(title, nodes, graph.with_back_edges(edges), note) if nodes else None


def _around(module: Module, centre: Statement, count: int) -> list[Statement]:
    """A function's callers' callers and its callees' callees, the nearest first."""
    found = {key_of(centre): centre}
    directions = (call_hierarchy.outgoing, call_hierarchy.incoming)
    pending = deque((centre, follow) for follow in directions)
    seen = {(key_of(centre), follow) for follow in directions}
    while pending:
        header, follow = pending.popleft()
        for other, _ in follow(module, header):
            found.setdefault(key_of(other), other)
            if len(found) == count:
                return list(found.values())
            if (key_of(other), follow) not in seen:
                seen.add((key_of(other), follow))
                pending.append((other, follow))
    return list(found.values())


def _node(module: Module, source: Source, header: Statement) -> Node:
    function = function_of(module, header)
    span = function.span if function else header.span()
    name = header.node.name if isinstance(header.node, ast.FunctionHeader) else None
    where = source.range(header.span(name))
    row = Row(graph.shown_name(key_of(header)), where, source.faults_in(span))
    return Node([row], source.range(span), faint=function is None)
