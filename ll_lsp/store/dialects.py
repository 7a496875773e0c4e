"""Finds what a module's types depend on beyond their own text."""

from collections.abc import Iterable

from ll_lsp.llvm import types
from ll_lsp.llvm.data_layout import DataLayout
from ll_lsp.store.release import Evidence
from ll_lsp.syntax import Statement, ast
from ll_lsp.syntax.dialect import Dialect


def dialect_for(
    definitions: Iterable[Statement[ast.TypeDefinition]],
    evidence: Evidence,
    typed_pointers: bool,
    layout: DataLayout,
) -> Dialect:
    """`definitions` must have been read in the default dialect."""
    opaque = evidence.typed_pointers and not typed_pointers
    aliases: dict[str, types.Type] = {}
    for definition in definitions:
        body = definition.node.body
        if body and not isinstance(body.type, types.StructType):
            meant = _expand(body.type, aliases)
            aliases.setdefault(definition[definition.node.name], meant.erased if opaque else meant)
    spaces = layout.symbolic_spaces if evidence.symbolic_spaces else {}
    symbolic = tuple(item for item in spaces.items() if item[1])
    return Dialect(opaque, tuple(aliases.items()), symbolic)


def _expand(type_: types.Type, aliases: dict[str, types.Type]) -> types.Type:
    parts = tuple(_expand(part, aliases) for part in type_.parts)
    match type_:
        case types.NamedType():
            return aliases.get(type_.name, type_)
        case types.PointerType() if parts:
            return types.PointerType(type_.space, parts[0])
        case types.VectorType():
            return types.VectorType(type_.count, parts[0], type_.scalable)
        case types.ArrayType():
            return types.ArrayType(type_.count, parts[0])
        case types.StructType():
            return types.StructType(parts, type_.packed)
        case types.FunctionType():
            return types.FunctionType(parts[0], parts[1:], type_.variadic)
    return type_
