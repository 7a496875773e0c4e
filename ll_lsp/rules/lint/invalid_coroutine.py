"""Coroutines that the verifier accepts and CoroSplit cannot split: see `coro::Shape::analyze`."""

from collections.abc import Callable, Iterator

from ll_lsp.analysis.named_calls import Call, coroutine_calls
from ll_lsp.checking import Finding, Findings, Related, Rule, Severity, function_check
from ll_lsp.llvm import types
from ll_lsp.llvm.types import FunctionType, IntType, PointerType
from ll_lsp.model import Callee, Function
from ll_lsp.model.operands import is_null
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_EXAMPLE = """
    define void @task(ptr %memory) presplitcoroutine {
      %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
      %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
      %first = call i8 @llvm.coro.suspend(token none, i1 false)
      %last = call i8 @llvm.coro.suspend(token none, i1 true)
      call void @llvm.coro.end(ptr %frame, i1 false, token none)
      ret void
    }
"""

INVALID_COROUTINE = Rule(
    "invalid-coroutine",
    Severity.WARNING,
    "Reports a coroutine that LLVM's coroutine passes cannot split.",
    why="A coroutine has one `llvm.coro.begin`, at most one final suspend and at most one "
    "`llvm.coro.end` that does not unwind. It suspends with the intrinsic that goes with its "
    "`llvm.coro.id`, and the functions given to `llvm.coro.id.retcon` have set types. The verifier "
    "checks none of this, and `opt` stops with a fatal error.",
    bad=_EXAMPLE.replace("none, i1 false", "none, i1 true"),
    good=_EXAMPLE,
)

_SUSPENDS = {
    "id": "suspend",
    "id.retcon": "suspend.retcon",
    "id.retcon.once": "suspend.retcon",
    "id.async": "suspend.async",
}
_RETCON_FUNCTIONS: dict[int, tuple[str, Callable[[FunctionType], bool]]] = {
    3: (
        "the prototype must take a pointer first",
        lambda type_: bool(type_.parameters) and isinstance(type_.parameters[0], PointerType),
    ),
    4: (
        "the allocator must take one integer and return a pointer",
        lambda type_: (
            list(map(type, type_.parameters)) == [IntType] and isinstance(type_.result, PointerType)
        ),
    ),
    5: (
        "the deallocator must take one pointer and return `void`",
        lambda type_: (
            list(map(type, type_.parameters)) == [PointerType] and type_.result is types.VOID
        ),
    ),
}


@function_check(INVALID_COROUTINE, when=coroutine_calls)
def coroutines(function: Function) -> Findings:
    if function.damaged or not function.edges_known:
        return
    is_live = function.dominators.is_reachable
    calls = {
        name: [call for call in group if is_live(call.block)]
        for name, group in coroutine_calls(function).items()
    }
    begins = [(call, id_) for call in calls.get("begin", ()) if (id_ := _unsplit_id(call))]
    suspends = {name: group for name, group in calls.items() if name.startswith("suspend")}
    if not begins or not any(suspends.values()):
        return
    yield from _repeats([call for call, _ in begins], "`llvm.coro.begin`")
    finals = [call for call in calls.get("suspend", ()) if _flag(call) == 1]
    yield from _repeats(finals, "final suspend")
    ends = [call for call in calls.get("end", ()) if _flag(call) == 0]
    yield from _repeats(ends, "`llvm.coro.end` that does not unwind")
    id_ = begins[0][1]
    kind = id_.callee_name.removeprefix("@llvm.coro.")
    for name, group in suspends.items():
        if ".".join(name.split(".")[:2]) != _SUSPENDS[kind]:
            message = f"with `llvm.coro.{kind}`, a suspend must be `llvm.coro.{_SUSPENDS[kind]}`"
            yield from (_finding(call, call.node.callee, message) for call in group)
    if kind.startswith("id.retcon"):
        yield from _retcon_functions(id_, is_once=kind.endswith("once"))


def _unsplit_id(begin: Call) -> Call | None:
    """The `llvm.coro.id` of a `llvm.coro.begin`, unless it was inlined from a split coroutine."""
    arguments = begin.node.arguments
    id_ = begin.function.defining(begin, arguments[0].value, ast.Call) if arguments else None
    kind = id_.callee_name.removeprefix("@llvm.coro.") if id_ else ""
    if id_ is None or kind not in _SUSPENDS or not id_.node.arguments:
        return None
    return id_ if kind != "id" or is_null(id_.node.arguments[-1].value) else None


def _flag(call: Call) -> int | None:
    """Whether a suspend is final, or whether an end unwinds."""
    arguments = call.node.arguments
    return constant_index(arguments[1].value) if arguments[1:] else None


def _repeats(calls: list[Call], what: str) -> Iterator[Finding]:
    for call in calls[1:]:
        first = Related(calls[0].span(calls[0].node.callee), "the first is here")
        finding = _finding(call, call.node.callee, f"a coroutine may have only one {what}")
        yield finding._replace(related=(first,))


def _retcon_functions(id_: Call, is_once: bool) -> Iterator[Finding]:
    header = id_.function.node
    result = header.signature.result if header and not is_once else None
    for position, argument in enumerate(id_.node.arguments):
        callee = Callee.behind(id_.operand(argument.value))
        if position not in _RETCON_FUNCTIONS or not (callee or is_null(argument.value)):
            continue
        demand, fits = _RETCON_FUNCTIONS[position]
        if callee is None or not fits(signature := callee.header.node.signature):
            yield _finding(id_, argument.value, demand)
        elif position == 3 and result and signature.result is not result:
            message = "the prototype must return what the coroutine returns"
            yield _finding(id_, argument.value, message)


def _finding(call: Call, node: ast.Node, demand: str) -> Finding:
    return INVALID_COROUTINE.at(call.span(node), f"{demand}: LLVM aborts when it splits this one")
