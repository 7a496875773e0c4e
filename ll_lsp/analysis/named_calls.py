"""A function's calls by the name of their callee, for the checks of particular callees."""

from collections.abc import Container, Iterator

from ll_lsp.model import Function, Instruction, per_function
from ll_lsp.syntax import ast

Call = Instruction[ast.Call]

_COROUTINE_PREFIX = "@llvm.coro."


@per_function
def calls_by_name(function: Function) -> dict[str, list[Call]]:
    """The calls in order, by `callee_name`. The indirect ones are under the empty name."""
    found: dict[str, list[Call]] = {}
    for call in function.all(ast.Call):
        found.setdefault(call.callee_name, []).append(call)
    return found


def calls_of(function: Function, names: Container[str]) -> Iterator[Call]:
    for name, calls in calls_by_name(function).items():
        if name in names:
            yield from calls


@per_function
def coroutine_calls(function: Function) -> dict[str, list[Call]]:
    """The calls of `llvm.coro.*`, by the rest of the name, such as `id.retcon` or `size.i64`."""
    return {
        name.removeprefix(_COROUTINE_PREFIX): calls
        for name, calls in calls_by_name(function).items()
        if name.startswith(_COROUTINE_PREFIX)
    }
