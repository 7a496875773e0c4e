"""Takes a trace from an operand up to the name or the constant that it is."""

from ll_lsp.analysis.flow import positions
from ll_lsp.analysis.flow.answers import Outcome
from ll_lsp.analysis.flow.constants import scalars_of
from ll_lsp.analysis.flow.order import Order
from ll_lsp.analysis.flow.positions import Position, moved
from ll_lsp.analysis.flow.search import Query, Search, can_point
from ll_lsp.analysis.flow.states import Link, Scope, State
from ll_lsp.model import Argument, Instruction, Module, Operand
from ll_lsp.syntax import Statement, ast


def go_up(
    search: Search,
    scope: Scope,
    at: Operand,
    position: Position,
    link: Link,
    order: Order | None = None,
) -> None:
    user, operand = at
    local = user.function.definition(user, operand)
    if isinstance(local, Argument | Instruction):
        search.add(State(scope, local, position, True, order), link)
    elif isinstance(operand, ast.LocalRef):
        outcome = Outcome.EXCERPT if user.function.is_excerpt else Outcome.BROKEN
        search.end(link, outcome, user[operand], user, operand)
    elif not position[1:] and not isinstance(search, Query):
        search.end(link, Outcome.ORIGIN, user.text(operand), user, operand)
    elif _is_a_bare_address(user, operand):
        search.end(link, Outcome.UNKNOWN_MEMORY, None, user, operand)
    else:
        into_constant(search, user.module, user, operand, position, link)


def _is_a_bare_address(user: Instruction, constant: ast.Value) -> bool:
    """`null` stands for no object, unless the instruction itself accesses it or counts from it."""
    if isinstance(constant, ast.Integer):
        return bool(constant.value) and can_point(user.module, constant.type)
    return isinstance(constant, ast.Keyword) and constant is getattr(user.node, "pointer", None)


def into_constant(
    search: Search,
    module: Module,
    holder: Statement,
    constant: ast.Value,
    position: Position,
    link: Link,
) -> None:
    """Goes up to each global whose address a constant has at a position."""
    scalars = scalars_of(module, holder.form, constant)
    search.reader.spend(len(scalars) // 8)
    for part, value, named, offset in scalars:
        if isinstance(value, ast.Keyword | ast.Float) or not positions.extracted(position, part):
            continue
        symbols = [search.reader.symbol(module, holder[ref]) for ref in named]
        if not symbols or None in symbols:
            search.end(link, Outcome.UNKNOWN_MEMORY, None, holder, value)
        for symbol in filter(None, symbols):
            search.add(State(None, symbol, moved(position, offset and -offset), True), link)
