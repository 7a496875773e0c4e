"""The parameters of the function whose arguments are being typed."""

from typing import NamedTuple

from ll_lsp.ide.completion.calls import callable_as
from ll_lsp.ide.completion.context import context_at
from ll_lsp.ide.cursor import Cursor
from ll_lsp.llvm import glossary, intrinsics
from ll_lsp.llvm.types import FunctionType
from ll_lsp.model import Module


class Signature(NamedTuple):
    head: str
    """From the convention to the name."""
    parameters: list[str]
    """With `...` if it is variadic."""
    active: int
    """Past the last parameter for a surplus argument."""
    documentation: str


def signature_at(cursor: Cursor) -> Signature | None:
    context = context_at(cursor)
    if context is None or context.arguments is None or context.callee is None:
        return None
    name = context.callee
    written = _declared(cursor.module, name) or _of_intrinsic(cursor.module, name)
    if written is None:
        return None
    head, parameters = written
    active = len(context.arguments.items) - 1
    if parameters[-1:] == ["..."]:
        active = min(active, len(parameters) - 1)
    meaning = glossary.intrinsic_meaning(name[1:])
    return Signature(head, parameters, active, meaning.text if meaning else "")


def _declared(module: Module, name: str) -> tuple[str, list[str]] | None:
    signature, header = callable_as(module, name) or (None, None)
    if header is None:
        return _of_type(name, signature) if signature else None
    node = header.node
    first = node.convention or next(iter(node.result_attributes), node.result)
    parameters = [*map(header.text, node.parameters), *["..."] * node.signature.variadic]
    return header.span(first).to(header.span(node.name)).text, parameters


def _of_type(name: str, signature: FunctionType) -> tuple[str, list[str]]:
    parameters = [*map(str, signature.parameters), *["..."] * signature.variadic]
    return f"{signature.result} {name}", parameters


def _of_intrinsic(module: Module, name: str) -> tuple[str, list[str]] | None:
    signature = intrinsics.signature_from_name(name[1:], module.release, module.typed_pointers)
    if signature:
        return _of_type(name, signature)
    intrinsic = intrinsics.lookup(name[1:], module.release)
    if intrinsic is None:
        return None
    return name, [*map(str, intrinsic.parameters), *["..."] * intrinsic.variadic]
