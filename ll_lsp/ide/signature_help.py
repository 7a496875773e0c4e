"""The parameters of the function whose arguments are being typed."""

from typing import NamedTuple

from ll_lsp.analysis.callees import without_casts
from ll_lsp.ide.completion.place import place_at
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ir.module import Module
from ll_lsp.llvm import glossary, intrinsics
from ll_lsp.syntax import ast


class Signature(NamedTuple):
    head: str
    """From the convention to the name."""
    parameters: list[str]
    """With `...` if it is variadic."""
    active: int
    """Past the last parameter for a surplus argument."""
    documentation: str


def signature_at(cursor: Cursor) -> Signature | None:
    place = place_at(cursor)
    if place is None or place.arguments is None or place.callee is None:
        return None
    name = _through_aliases(cursor.module, place.callee)
    written = _declared(cursor.module, name) or _of_intrinsic(cursor.module, name)
    if written is None:
        return None
    head, parameters = written
    active = len(place.arguments.items) - 1
    if parameters[-1:] == ["..."]:
        active = min(active, len(parameters) - 1)
    meaning = glossary.intrinsic_meaning(name[1:])
    return Signature(head, parameters, active, meaning.text if meaning else "")


def _through_aliases(module: Module, name: str) -> str:
    seen = set()
    while name not in seen and (alias := module.find(name, ast.Alias)):
        seen.add(name)
        target = without_casts(alias.node.target)
        name = alias[target] if isinstance(target, ast.GlobalRef) else name
    return name


def _declared(module: Module, name: str) -> tuple[str, list[str]] | None:
    header = module.find(name, ast.FunctionHeader)
    if header is None:
        return None
    node = header.node
    first = node.convention or next(iter(node.result_attributes), node.result)
    parameters = [*map(header.text, node.parameters), *["..."] * node.signature.variadic]
    return header.span(first).to(header.span(node.name)).text, parameters


def _of_intrinsic(module: Module, name: str) -> tuple[str, list[str]] | None:
    signature = intrinsics.signature_from_name(name[1:], module.release, module.typed_pointers)
    if signature:
        parameters = [*map(str, signature.parameters), *["..."] * signature.variadic]
        return f"{signature.result} {name}", parameters
    intrinsic = intrinsics.lookup(name[1:], module.release)
    if intrinsic is None:
        return None
    return name, [*map(str, intrinsic.parameters), *["..."] * intrinsic.variadic]
