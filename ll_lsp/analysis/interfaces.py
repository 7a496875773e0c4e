"""What a function or a variable is to other files: its types, convention and ABI attributes."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ll_lsp.analysis.call_mismatches import ABI_ATTRIBUTES, convention_of
from ll_lsp.analysis.callees import behind_aliases
from ll_lsp.llvm import conventions, types
from ll_lsp.model import Document, Module, attributes, derived
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import Statement, ast

IN_MEMORY = ("byval", "sret", "byref", "inalloca", "preallocated")
"""The attributes of a pointer that stands for the value behind it."""

_MAX_NESTING = 32
_NOT_FOR_OTHERS = ("private", "internal", "available_externally", "appending")


class Struct(NamedTuple):
    """A named struct, as its module defines it."""

    type: types.NamedType
    body: types.Type
    contents: types.Type | None


class Passed(NamedTuple):
    """A parameter, an argument, a result or a variable's contents."""

    type: types.Type
    contents: types.Type | None
    """The type without names and pointees; None if part of it is opaque."""
    attributes: Mapping[str, int | None]
    """The ABI attributes, each with the size of its type if that is known."""
    pointee: types.Type | None
    """The type in `byval(…)` or another of `IN_MEMORY`."""
    align: int | None
    """Only with one of `IN_MEMORY`, where it is part of the ABI."""
    is_noundef: bool
    structs: tuple[Struct, ...]
    """The named structs that the type and the pointee hold by value."""

    @property
    def in_memory(self) -> str | None:
        return next((name for name in IN_MEMORY if name in self.attributes), None)

    def has_type_of(self, other: "Passed") -> bool:
        """Linking renames structs, so their contents decide. An opaque one may be anything."""
        return not (self.contents and other.contents) or self.contents is other.contents

    def has_attributes_of(self, other: "Passed") -> bool:
        return self.attributes.keys() == other.attributes.keys() and all(
            not size or other.attributes[name] in (None, size)
            for name, size in self.attributes.items()
        )


class Interface(NamedTuple):
    """What other files must agree with. It holds nothing of its document."""

    result: Passed
    parameters: tuple[Passed, ...] | None = None
    """None for a variable."""
    variadic: bool = False
    convention: int = conventions.C
    thread_local: bool | None = None
    """None unless it is certainly a variable, and certainly one or the other."""
    is_data: bool = False
    """Whether it is a variable that no section can make executable."""

    @property
    def passed(self) -> tuple[Passed, ...]:
        return self.result, *(self.parameters or ())

    def has_type_of(self, other: "Interface") -> bool:
        return (
            self.variadic == other.variadic
            and len(self.passed) == len(other.passed)
            and all(map(Passed.has_type_of, self.passed, other.passed))
        )

    def is_called_like(self, other: "Interface") -> bool:
        return (
            self.convention == other.convention
            and self.has_type_of(other)
            and all(map(Passed.has_attributes_of, self.passed, other.passed))
        )


def interfaces(document: Document, wanted: Iterable[str] | None = None) -> dict[str, Interface]:
    """The interfaces of what a document defines for other files, or of the `wanted` names."""
    return {
        name: interface_of(module, entity)
        for module in document.modules
        for name in (module.names("@") if wanted is None else wanted)
        if (entity := module.find(name, ast.Global))
        and not (entity.node.is_declaration or entity.node.linkage in _NOT_FOR_OTHERS)
    }


def interface_of(module: Module, entity: Statement[ast.Global]) -> Interface:
    node = entity.node
    if isinstance(node, ast.FunctionHeader):
        return of_header(module, node)
    named = behind_aliases(module, entity)
    found = Interface(passed(module, node.value_type, ()))
    if named and isinstance(named.node, ast.FunctionHeader):
        # `mergefunc` makes aliases of functions that differ in type, but pass values alike.
        is_plain = named.node.signature.erased is node.value_type.erased
        return of_header(module, named.node) if is_plain else found
    if named and isinstance(variable := named.node, ast.Variable):
        local = variable.has("thread_local")
        return found._replace(
            thread_local=local if local == node.has("thread_local") else None,
            is_data=not (variable.find("section") or variable.attributes),
        )
    return found


def of_header(module: Module, node: ast.FunctionHeader) -> Interface:
    return Interface(
        passed(module, node.result.type, node.result_attributes),
        tuple(passed(module, each.type_ref.type, each.attributes) for each in node.parameters),
        node.signature.variadic,
        convention_of(node),
    )


def passed(module: Module, type_: types.Type, written: ast.Attributes) -> Passed:
    sizes: dict[str, int | None] = {}
    pointee = None
    for attribute in written:
        if isinstance(attribute, ast.Attribute) and attribute.name in ABI_ATTRIBUTES:
            size = size_of(module, attribute.type_ref.type) if attribute.type_ref else None
            sizes[attribute.name] = size.allocated if size else None
            pointee = attribute.type_ref.type if attribute.type_ref else pointee
    align = attributes.find(written, "align") if sizes.keys() & IN_MEMORY else None
    return Passed(
        type_,
        contents_of(module, type_),
        sizes,
        pointee,
        align.numbers[0].value if align and align.numbers else None,
        attributes.find(written, "noundef") is not None,
        structs_in(module, type_) + (structs_in(module, pointee) if pointee else ()),
    )


@derived
def structs_in(module: Module, type_: types.Type) -> tuple[Struct, ...]:
    """The named structs that a type holds by value, at any depth."""
    found: dict[types.Type, Struct] = {}
    pending = [type_]
    while pending:
        part = pending.pop()
        body = module.resolve(part)
        if part in found or isinstance(body, types.PointerType | types.NamedType):
            continue
        if isinstance(part, types.NamedType):
            found[part] = Struct(part, body, contents_of(module, part))
        pending += body.parts
    return tuple(found.values())


def contents_of(module: Module, type_: types.Type) -> types.Type | None:
    """A type without names and pointees; None if part of it is opaque."""
    return _contents(module, type_.erased, 0)


@derived
def _contents(module: Module, type_: types.Type, depth: int) -> types.Type | None:
    body = module.resolve(type_).erased
    if depth > _MAX_NESTING or isinstance(body, types.NamedType):
        return None
    if not isinstance(body, types.StructType | types.ArrayType):
        return body
    parts = [part for inner in body.parts if (part := _contents(module, inner, depth + 1))]
    if len(parts) < len(body.parts):
        return None
    if isinstance(body, types.ArrayType):
        return types.ArrayType(body.count, parts[0])
    return types.StructType(tuple(parts), body.packed)
