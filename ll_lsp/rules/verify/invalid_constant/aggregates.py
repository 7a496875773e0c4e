"""Array, struct, vector and string constants against their types."""

from collections.abc import Iterator, Sequence

from ll_lsp.checking import Finding, Fix, counted, show
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.types import Type
from ll_lsp.model import Module
from ll_lsp.model.type_facts import is_opaque, is_value_type, telling_apart
from ll_lsp.rules.verify.invalid_constant.rule import INVALID_CONSTANT
from ll_lsp.syntax import ast

_CLOSERS = {"[": "]", "<": ">", "{": "}", "<{": "}>"}
_KINDS = {"[": "an array", "<": "a vector", "{": "a struct", "<{": "a packed struct"}


def aggregate_faults(
    module: Module, value: ast.Aggregate | ast.Splat, type_: Type
) -> Iterator[Finding]:
    if isinstance(value, ast.Splat):
        if isinstance(type_, types.VectorType):
            yield from _elements(module, [value.element], [type_.element])
        else:
            yield INVALID_CONSTANT.at(value, f"`splat` makes a vector, not {show(type_)}")
        return
    body = module.resolve(type_)
    opening = ast.between(value.start, value.start + len(value.opener))
    if is_opaque(module, type_):
        message = f"{show(type_)} is opaque, so it has no fields to give"
        empty = value.opener == "{" and not value.elements
        releases = features.OPAQUE_VALUE_CHECK if empty else ALL
        yield INVALID_CONSTANT.at(opening, message, releases=releases)
    elif (opener := _opener(body)) != value.opener:
        message = f"this is {_KINDS[value.opener]}, but {show(type_)} is needed here"
        fixes = _rebracket(value, opener) if opener else []
        yield INVALID_CONSTANT.at(opening, message, fixes=lambda: fixes)
    elif isinstance(body, types.StructType):
        if len(body.fields) == len(value.elements):
            yield from _elements(module, value.elements, body.fields)
        else:
            has = counted(len(body.fields), "field")
            message = f"{show(type_)} has {has}, but this gives {len(value.elements)}"
            yield INVALID_CONSTANT.at(opening, message)
    elif isinstance(body, types.VectorType) and body.scalable:
        message = "a scalable vector's length is unknown, so its elements cannot be listed"
        yield INVALID_CONSTANT.at(opening, message + ": use `splat`")
    elif isinstance(body, types.ArrayType | types.VectorType):
        if body.count == len(value.elements):
            yield from _elements(module, value.elements, [body.element] * body.count)
        else:
            yield _wrong_length(opening, value, body, len(value.elements))


def _opener(body: Type) -> str | None:
    if isinstance(body, types.StructType):
        return "<{" if body.packed else "{"
    return {types.ArrayType: "[", types.VectorType: "<"}.get(type(body))


def _rebracket(value: ast.Aggregate, opener: str) -> list[Fix]:
    size, closer = len(value.opener), _CLOSERS[opener]
    ends = [
        Edit(ast.between(value.start, value.start + size), opener),
        Edit(ast.between(value.end - size, value.end), closer),
    ]
    return [Fix(f"Change the brackets to `{opener} … {closer}`", ends)]


def _elements(
    module: Module, values: Sequence[ast.Value], wanted: Sequence[Type]
) -> Iterator[Finding]:
    """One finding for all the elements that are wrong in the same way."""
    wrong: dict[tuple[Type, Type], list[ast.TypeRef]] = {}
    for value, type_ in zip(values, wanted, strict=True):
        if value.type_ref and value.type is not type_:
            wrong.setdefault((value.type_ref.type, type_), []).append(value.type_ref)
    for (actual, type_), refs in wrong.items():
        if is_value_type(module, actual) and is_value_type(module, type_):
            yield _wrong_elements(refs, actual, type_)


def _wrong_elements(refs: list[ast.TypeRef], actual: Type, wanted: Type) -> Finding:
    message = f"this element must be {show(wanted)}, not {show(actual)}"
    if refs[1:]:
        message += f", and so must {len(refs) - 1} more"
    return INVALID_CONSTANT.at(
        refs[0],
        message,
        releases=telling_apart(actual, wanted),
        fixes=lambda: [Fix(f"Change to {show(wanted)}", [Edit(r, str(wanted)) for r in refs])],
    )


def _wrong_length(
    place: ast.Node,
    value: ast.Value,
    type_: types.ArrayType | types.VectorType,
    count: int,
) -> Finding:
    mended: Type = types.ArrayType(count, type_.element)
    if isinstance(type_, types.VectorType):
        mended = types.VectorType(count, type_.element, False)
    ref = value.type_ref
    fixes = [Fix(f"Change the type to {show(mended)}", [Edit(ref, str(mended))])] if ref else []
    message = f"{show(type_)} holds {counted(type_.count, 'element')}, but this has {count}"
    return INVALID_CONSTANT.at(place, message, fixes=lambda: fixes)
