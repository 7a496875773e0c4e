"""Where a value goes and where it comes from: in words, and as places to step through."""

from collections.abc import Callable, Iterator

from ll_lsp.analysis.flow import trace
from ll_lsp.analysis.flow.answers import Move, Outcome, Route, Step, Trace
from ll_lsp.analysis.flow.search import Holder
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.demangling import brief
from ll_lsp.ide.markup import (
    Block,
    Code,
    Inline,
    Line,
    Link,
    clipped,
    first_few,
    paragraph,
    plain_text,
)
from ll_lsp.ide.short_names import short_name, short_names_in
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Argument, Instruction, as_call
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Buffer, Span, Statement, ast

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


def value_near(cursor: Cursor) -> Holder | None:
    """The value that is named at the cursor, or else the instruction's result."""
    instruction = cursor.instruction
    return value_at(cursor) or (instruction if instruction and instruction.name else None)


def routes_at(cursor: Cursor, backward: bool) -> list[Route] | None:
    value = value_near(cursor)
    return trace(cursor.module, value, backward, _LIST_BUDGET).routes if value else None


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
    """Each route whole, from its start, although routes share steps."""
    return [step.span for route in found.routes for step in route.steps]


def callee_at(route: Route, index: int) -> str | None:
    """If a step is at a call, the function that this route has it call, through a pointer too."""
    steps = route.steps
    call = as_call(steps[index].statement)
    if call is None:
        return None
    is_last = index == len(steps) - 1
    if is_last and route.outcome in (Outcome.DECLARATION, Outcome.DECLARATION_MEMORY):
        return route.name
    if call.callee_name:
        return call.callee_name
    inside = [s for s in steps[index + 1 : index + 2] if s.move in (Move.PARAMETER, Move.RETURN)]
    if index and steps[index].move in (Move.RESULT, Move.ARGUMENT):
        inside.append(steps[index - 1])
    headers = (each for each in map(owner_of, inside) if isinstance(each.node, ast.FunctionHeader))
    return next((key_of(each) for each in headers if each is not call.function.header), None)


def with_callee(text: str, route: Route, index: int) -> str:
    """A step's text, and its callee where a pointer, mangling or clipping hides that."""
    name = shown_name(route, callee_at(route, index) or "")
    return f"{text}  [calls {name}]" if name and f"{name}(" not in text else text


def owner_of(step: Step) -> Statement:
    """The header of the function that a step is in, or the global that it is at."""
    statement = step.statement
    return statement.function.header if isinstance(statement, Instruction) else statement


def shown_name(route: Route, name: str) -> str:
    """Short, and distinct in the module where the route ends."""
    statements = (step.statement for step in reversed(route.steps))
    last = next((each for each in statements if isinstance(each, Instruction)), None)
    if name[:1] != "@":
        return clipped(name, _MAX_NAME_LENGTH)
    return short_names_in(last.module)[name] if last else short_name(name)


def name_for_scripts(route: Route, name: str) -> str:
    """As JSON's messages have it, which does not depend on the module's other names."""
    return brief(name, _MAX_NAME_LENGTH)


def hover(cursor: Cursor) -> Iterator[Block]:
    value = value_at(cursor)
    if value is None or isinstance(value, str):
        return
    forward = trace(cursor.module, value, False, _HOVER_BUDGET)
    # Where a mere number gets lost, or that it gets nowhere, is seldom what a reader asks.
    is_pointer = isinstance(value.type, PointerType)
    if _has_an_end(forward) or (is_pointer and forward.routes):
        yield paragraph(*_summary(forward, False))
    elif is_pointer and value.uses:
        yield paragraph("Reaches no function without a body.")
    if isinstance(value, Argument):
        backward = trace(cursor.module, value, True, _HOVER_BUDGET)
        if _has_an_end(backward):
            yield paragraph(*_summary(backward, True))


def _has_an_end(found: Trace) -> bool:
    return not all(route.outcome.is_lost for route in found.routes)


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
    return Code(shown_name(route, route.name or ""))


def plain_ending(route: Route, backward: bool, buffer: Buffer) -> str:
    text = plain_text([paragraph(*ending(route, backward))], buffer)
    return f"lost track: {text}" if route.outcome.is_lost else text


def ending(route: Route, backward: bool, shown: Callable[[Route, str], str] = shown_name) -> Line:
    """What happens at the end of a route."""
    name = Code(shown(route, route.name or ""))
    match route.outcome:
        case Outcome.DECLARATION:
            return ("returned by " if backward else "passed to ", name)
        case Outcome.DECLARATION_MEMORY:
            return ("in memory that ", name, " can write" if backward else " can read")
        case Outcome.ORIGIN:
            return ("comes from ", name)
        case Outcome.UNKNOWN_CALLEE if route.name:
            return ("what ", name, " does with it is not in this module")
        case Outcome.UNKNOWN_CALLEE if route.possible:
            names = first_few([Code(shown(route, each)) for each in route.possible], _MAX_NAMES)
            return ("the callee is not known (possibly ", *names, ")")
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
