"""The positions in a statement that carry attributes: result, parameters and function."""

from typing import NamedTuple

from ll_lsp.llvm import types
from ll_lsp.llvm.attributes import ATTRIBUTES, AttrPosition, TypeClass
from ll_lsp.llvm.types import ArrayType, FloatType, IntType, PointerType, Type, VectorType
from ll_lsp.model.attributes import Owner, carriers
from ll_lsp.syntax import Form, ast, per_form


class Site(NamedTuple):
    position: AttrPosition
    attributes: ast.Attributes
    keywords: dict[str, ast.Attribute]
    """The keyword attributes that can stand in such a position. Other checks report the rest."""
    type: Type | None
    number: int
    """Which parameter or argument it is, counted from 0."""


_KEYWORDS = {
    position: frozenset(name for name, info in ATTRIBUTES.items() if info.places[position])
    for position in AttrPosition
}


@per_form
def sites(form: Form) -> list[Site]:
    """The positions of a form that have any attributes."""
    node = form.node
    found = []
    if isinstance(node, Owner):
        if node.result_attributes:
            found.append(_site(AttrPosition.RESULT, node.result_attributes, node.signature.result))
        for number, item in enumerate(carriers(node)):
            if item.attributes:
                found.append(
                    _site(AttrPosition.PARAMETER, item.attributes, item.type_ref.type, number)
                )
    if isinstance(node, Owner | ast.Variable | ast.AttributeGroup) and node.attributes:
        found.append(_site(AttrPosition.FUNCTION, node.attributes))
    return found


def _site(
    position: AttrPosition, written: ast.Attributes, type_: Type | None = None, number: int = -1
) -> Site:
    allowed = _KEYWORDS[position]
    keywords = {a.name: a for a in written if isinstance(a, ast.Attribute) and a.name in allowed}
    return Site(position, written, keywords, type_, number)


def is_verified_call(node: ast.Node) -> bool:
    """LLVM never verifies the attributes of a `callbr`."""
    return isinstance(node, ast.Call) and node.opcode != "callbr"


_SCALAR_CLASSES = {
    IntType: (TypeClass.INTEGER, TypeClass.INTEGER_VECTOR),
    PointerType: (TypeClass.POINTER, TypeClass.POINTER_VECTOR),
    FloatType: (TypeClass.FLOAT, TypeClass.FLOAT_VECTOR),
}


def type_class(type_: Type) -> TypeClass:
    for kind, (scalar, vector) in _SCALAR_CLASSES.items():
        if isinstance(type_.scalar, kind):
            return vector if isinstance(type_, VectorType) else scalar
    if isinstance(type_, types.StructType) and len(set(type_.fields)) == 1:
        is_float = isinstance(type_.fields[0].scalar, FloatType)
        return TypeClass.FLOAT_STRUCT if is_float else TypeClass.OTHER
    if type_ is types.VOID:
        return TypeClass.VOID
    while isinstance(type_, ArrayType):
        type_ = type_.element
    return TypeClass.FLOAT_ARRAY if isinstance(type_.scalar, FloatType) else TypeClass.OTHER
