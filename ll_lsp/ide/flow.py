"""Where a value goes and where it comes from: in words, and as places to step through."""

from collections.abc import Iterator

from ll_lsp.analysis.flow import trace
from ll_lsp.analysis.flow.answers import Outcome, Route, Trace
from ll_lsp.analysis.flow.search import Holder
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.markup import Block, Code, Inline, Line, Link, first_few, paragraph
from ll_lsp.model import Argument, Instruction
from ll_lsp.syntax import Span, ast

_HOVER_BUDGET = 2_000
_LIST_BUDGET = 30_000
_MAX_NAMES = 6
_MAX_NAME_LENGTH = 60


def value_at(cursor: Cursor) -> Holder | None:
    """The argument, result, variable or function whose name the cursor is on."""
    if found := cursor.entity(ast.Global):
        return found[found.node.name]
    local = cursor.local if cursor.function else None
    return local if isinstance(local, Argument | Instruction) else None


def destinations(cursor: Cursor) -> list[Span]:
    """The steps of each route that the value at the cursor can take."""
    value = value_at(cursor)
    if value is None or isinstance(value, str):
        return []
    return _steps(trace(cursor.module, value, False, _LIST_BUDGET))


def sources(cursor: Cursor) -> list[Span]:
    """The steps of each route to the parameter at the cursor, in its function's header."""
    value = value_at(cursor)
    if not isinstance(value, Argument) or cursor.instruction:
        return []
    return _steps(trace(cursor.module, value, True, _LIST_BUDGET))


def _steps(found: Trace) -> list[Span]:
    steps = {(s.statement, s.node): s for route in found.routes for s in route.steps}
    return [step.span for step in steps.values()]


def hover(cursor: Cursor) -> Iterator[Block]:
    value = value_at(cursor)
    if value is None or isinstance(value, str):
        return
    forward = trace(cursor.module, value, False, _HOVER_BUDGET)
    if forward.routes:
        yield paragraph(*_summary(forward, False))
    elif value.uses:
        yield paragraph("Reaches no function without a body.")
    if isinstance(value, Argument):
        backward = trace(cursor.module, value, True, _HOVER_BUDGET)
        if backward.routes:
            yield paragraph(*_summary(backward, True))


def _summary(found: Trace, backward: bool) -> Iterator[Inline]:
    known = {route.name: route for route in reversed(found.routes) if not route.outcome.is_lost}
    lost = [route for route in found.routes if route.outcome.is_lost]
    if known:
        routes = sorted(known.values(), key=lambda route: route.name or "")
        yield "Can come from " if backward else "Can reach "
        yield from first_few([Link(r.steps[-1].span, _code(r)) for r in routes], _MAX_NAMES)
        yield ". "
    if lost:
        yield from ("The trace ", "back " if backward else "", "is lost on ")
        yield from (Link(lost[0].steps[-1].span), ": ", *ending(lost[0], backward))
        yield f" (and in {len(lost) - 1:,} more places)." if lost[2:] else "."


def _code(route: Route) -> Code:
    return Code.clipped(route.name or "", _MAX_NAME_LENGTH)


def ending(route: Route, backward: bool) -> Line:
    """What happens at the end of a route."""
    name = _code(route)
    match route.outcome:
        case Outcome.DECLARATION:
            return ("returned by " if backward else "passed to ", name)
        case Outcome.DECLARATION_MEMORY:
            return ("in memory that ", name, " can write" if backward else " can read")
        case Outcome.ORIGIN:
            return ("comes from ", name)
        case Outcome.UNKNOWN_CALLEE if route.name:
            return ("what ", name, " does with it is not in this module")
        case Outcome.UNKNOWN_CALLEE:
            return ("the callee is not known",)
        case Outcome.UNKNOWN_CALLER:
            return (name, " can have callers that are not known")
        case Outcome.UNKNOWN_MEMORY if route.name:
            return ("other code can get at the memory of ", name)
        case Outcome.UNKNOWN_MEMORY:
            return ("the memory is not known",)
        case Outcome.BROKEN:
            return ("the text has an error here",)
        case Outcome.EXCERPT:
            return ("the rest of the function was not pasted",)
        case Outcome.BUDGET:
            return ("there is too much to follow",)
