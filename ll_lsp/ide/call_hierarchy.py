"""Who calls a function, and what it calls."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.call_targets import calls_reaching, chunks_that_may_call, targets_of
from ll_lsp.analysis.callees import with_aliases
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.navigation import callees_at
from ll_lsp.model import Module, as_kind, function_of
from ll_lsp.model.program import program_of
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


def incoming_in_program(module: Module, header: Statement) -> Iterator[tuple[Module, Edge]]:
    """The callers in its own module, then those in linked ones, by its name or an alias."""
    yield from ((module, edge) for edge in incoming(module, header))
    program = program_of(module)
    for name in with_aliases(module, key_of(header)) if module in program else ():
        for other in program.modules_naming(module, name):
            if other is not module and (own := as_kind(other.lookup(name), ast.FunctionHeader)):
                yield from ((other, edge) for edge in incoming(other, own))


def outgoing(module: Module, header: Statement) -> list[Edge]:
    """Debug intrinsics are left out."""
    function = function_of(module, header)
    sites: dict[Statement, list[Span]] = {}
    for call in function.all(ast.Call) if function else ():
        for callee in targets_of(call).headers:
            if not key_of(callee).startswith("@llvm.dbg."):
                sites.setdefault(callee, []).append(call.span(call.node.callee))
    return list(map(Edge._make, sites.items()))
