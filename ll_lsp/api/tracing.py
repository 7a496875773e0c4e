"""`trace`."""

from dataclasses import dataclass

from ll_lsp.analysis import flow
from ll_lsp.api.source import InputError
from ll_lsp.api.values import Value
from ll_lsp.model import Argument, Instruction, as_kind
from ll_lsp.syntax import ast


@dataclass(frozen=True)
class Trace:
    reaches: list[str]
    """The functions without a body that the value can reach, or come from, sorted."""
    complete: bool
    """False if the trace lost track anywhere, so that there may be more."""
    paths: list[list[int]]
    """The lines of a shortest path to each place where the trace ends."""


def trace(value: Value, backward: bool = False) -> Trace:
    """Where a parameter, a result or a global can go, across calls and through memory."""
    found = value._definition if isinstance(value, Value) else None
    is_traceable = as_kind(found, ast.Global) or isinstance(found, Argument | Instruction)
    if not is_traceable or value.name is None:
        raise InputError(f"expected a parameter, a result or a global from `parse`, not {value!r}")
    module = value._module
    start = found if isinstance(found, Argument | Instruction) else value.name
    result = flow.trace(module._model, start, backward)
    paths = [[module._line(step.span) for step in route.steps] for route in result.routes]
    return Trace(result.declarations, result.complete, paths)
