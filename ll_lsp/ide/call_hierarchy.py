"""Who calls a function, and what it calls, within its module."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_targets import calls_reaching, chunks_that_may_call, targets_of
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.navigation import callees_at
from ll_lsp.model import Module, function_of
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, Statement, ast


class Edge(NamedTuple):
    header: Statement
    """The function at the other end."""
    sites: list[Span]
    """The callee operands, in the caller."""


def functions_at(cursor: Cursor) -> list[Statement]:
    """The ones that are called or named at the cursor, or else the one that it is in."""
    if callees := callees_at(cursor):
        return list(callees)
    if named := cursor.entity(ast.FunctionHeader):
        return [named]
    if cursor.function:
        return [cursor.function.header]
    statement = cursor.statement
    return [statement] if statement and isinstance(statement.node, ast.FunctionHeader) else []


def incoming(module: Module, header: Statement) -> Iterator[Edge]:
    for chunk in chunks_that_may_call(module, key_of(header)):
        sites: dict[Statement, list[Span]] = {}
        for call in calls_reaching(module, header, [chunk]):
            sites.setdefault(call.function.header, []).append(call.span(call.node.callee))
        yield from map(Edge._make, sites.items())


def outgoing(module: Module, header: Statement) -> list[Edge]:
    """Debug intrinsics are left out."""
    function = function_of(module, header)
    sites: dict[Statement, list[Span]] = {}
    for call in function.all(ast.Call) if function else ():
        for callee in targets_of(call).headers:
            if not key_of(callee).startswith("@llvm.dbg."):
                sites.setdefault(callee, []).append(call.span(call.node.callee))
    return list(map(Edge._make, sites.items()))
