"""Declares a function of the C library with the signature that it really has."""

from collections.abc import Iterator

from ll_lsp.edit import Edit
from ll_lsp.llvm import c_library, types
from ll_lsp.llvm.types import FunctionType, Type
from ll_lsp.model import Module, all_functions
from ll_lsp.syntax import ast


def real_signature(module: Module, name: str, call: ast.Call) -> FunctionType | None:
    """With typed pointers, a `FILE *` is whatever pointer the call has in its place."""
    real = c_library.signature(name, module.triple, module.layout, module.typed_pointers)
    if real is None:
        return None
    prototype = c_library.PROTOTYPES[name]
    parts = list(real.parts)
    for index, kind in enumerate((prototype.result, *prototype.parameters)):
        written = call.signature.parts[index : index + 1]
        if kind == "handle" and written and isinstance(written[0], types.PointerType):
            parts[index] = written[0]
    return FunctionType(parts[0], tuple(parts[1:]), real.variadic)


def resembles(call: ast.Call, real: FunctionType) -> bool:
    """Whether the call is to that function, with at most the wrong widths or its result ignored.

    If not, it is likelier to be to the writer's own `@log` or `@read`.
    """
    given = [argument.type_ref.type for argument in call.arguments]
    wanted = real.parameters
    if len(given) < len(wanted) or (len(given) > len(wanted) and not real.variadic):
        return False
    pairs: list[tuple[Type, Type]] = list(zip(given, wanted, strict=False))
    if types.VOID not in (call.signature.result, real.result):
        pairs.append((call.signature.result, real.result))
    return call.convention is None and all(type(one) is type(other) for one, other in pairs)


def jumbled(module: Module, name: str, call: ast.Call) -> Iterator[str]:
    """The undeclared functions that fit a call, and whose letters are those of `name`."""
    for other in c_library.PROTOTYPES:
        if other != name and sorted(other) == sorted(name) and module.lookup(other) is None:
            real = real_signature(module, other, call)
            if real and resembles(call, real):
                yield other


def spelt_at_calls(module: Module, name: str, real: FunctionType) -> Iterator[Edit]:
    """Writes a variadic function's type at each call that it fits. Other rules see to the rest."""
    for function in all_functions(module, name) if real.variadic else ():
        for call in function.all(ast.Call):
            node = call.node
            if not isinstance(node.callee, ast.GlobalRef) or call[node.callee] != name:
                continue
            fixed = tuple(a.type_ref.type for a in node.arguments[: len(real.parameters)])
            meant = FunctionType(node.signature.result, real.parameters, True)
            if fixed == real.parameters and node.signature is not meant:
                yield Edit(call.span(node.type_ref), str(meant))
