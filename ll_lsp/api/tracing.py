"""`trace`."""

from dataclasses import dataclass, field

from ll_lsp.analysis import flow
from ll_lsp.api.source import InputError
from ll_lsp.api.values import Module, Value
from ll_lsp.model import Argument, Instruction, as_kind
from ll_lsp.model.program import other_file_with
from ll_lsp.syntax import Span, ast


@dataclass(frozen=True)
class Trace:
    reaches: list[str]
    """The functions without a body that the value can reach, or come from, sorted."""
    complete: bool
    """False if the trace lost track anywhere, so that there may be more."""
    paths: list[list[int]]
    """The lines of a shortest path to each place where the trace ends."""
    files: list[list[str]] = field(default_factory=list, repr=False, compare=False)
    """The file that each of those lines is in, as a trace goes on into linked files."""


def trace(value: Value, backward: bool = False) -> Trace:
    """Where a parameter, a result or a global can go, across calls and through memory."""
    found = value._definition if isinstance(value, Value) else None
    is_traceable = as_kind(found, ast.Global) or isinstance(found, Argument | Instruction)
    if not is_traceable or value.name is None:
        raise InputError(f"expected a parameter, a result or a global from `parse`, not {value!r}")
    module = value._module
    start = found if isinstance(found, Argument | Instruction) else value.name
    with module._program.linked():
        result = flow.trace(module._model, start, backward)
        places = [[_place(module, step.span) for step in route.steps] for route in result.routes]
    paths = [[line for _, line in route] for route in places]
    files = [[name for name, _ in route] for route in places]
    return Trace(result.declarations, result.complete, paths, files)


def _place(module: Module, span: Span) -> tuple[str, int]:
    file = other_file_with(span.chunk) or module._program.files[0]
    return file.label, file.document.buffer.range(span).start.line + 1
