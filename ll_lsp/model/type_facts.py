"""What a type is like, once the module's named structs are looked into."""

from collections.abc import Iterator

from ll_lsp.llvm import ALL, Releases, features, type_limits, types
from ll_lsp.llvm.releases import NONE
from ll_lsp.llvm.target_types import traits
from ll_lsp.llvm.types import Type
from ll_lsp.model.module import Module, derived
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast

_CONTAINERS = (types.StructType, types.ArrayType)
_SIZELESS = (types.VOID, types.LABEL, types.METADATA, types.TOKEN)


def telling_apart(one: Type, other: Type) -> Releases:
    """The releases in which two types differ."""
    if one is other:
        return NONE
    return features.TYPED_POINTERS if one.erased is other.erased else ALL


@derived
def is_sound(module: Module, type_: Type) -> bool:
    """False if it is malformed or spells an undefined name: that is then the only fault to tell."""
    seen, pending = {type_}, [type_]
    while pending:
        current = pending.pop()
        if type_limits.is_malformed(current):
            return False
        if isinstance(current, types.NamedType) and not module.defines_type(current.name):
            return False
        pending += [part for part in current.parts if part not in seen]
        seen.update(current.parts)
    return True


def is_value_type(module: Module, type_: Type | None) -> bool:
    """Whether it is known, sound and of a kind that a value can have."""
    if type_ is None or type_ is types.VOID or isinstance(type_, types.FunctionType):
        return False
    return is_sound(module, type_)


def is_opaque(module: Module, type_: Type | None) -> bool:
    found = _definition(module, type_) if isinstance(type_, types.NamedType) else None
    return found is not None and found.body is None


def _definition(module: Module, type_: types.NamedType) -> ast.TypeDefinition | None:
    found = module.find(type_.name, ast.TypeDefinition)
    return found.node if found else None


def contents(module: Module, type_: Type) -> Iterator[Type]:
    """A type and, once each, all that its arrays and structs hold by value."""
    seen, pending = {type_}, [type_]
    while pending:
        current = pending.pop()
        yield current
        body = module.resolve(current)
        for part in body.parts if isinstance(body, _CONTAINERS) else ():
            if part not in seen:
                seen.add(part)
                pending.append(part)


@derived
def sizeless_part(module: Module, type_: Type) -> Type | None:
    """What leaves a type without a size, if anything that is defined does."""
    if type_ in _SIZELESS or isinstance(type_, types.FunctionType):
        return type_
    parts = list(contents(module, type_))
    if module.release not in features.RECURSION_CHECK and size_of(module, type_) is None:
        endless = next((part for part in parts if holds_itself(module, part)), None)
        if endless:
            return endless
    if not is_scalable(module, type_):  # Then no struct is at fault, and none need be searched.
        parts = [part for part in parts if not isinstance(module.resolve(part), types.StructType)]
    return next((part for part in parts if _spoils_size(module, part)), None)


def holds_itself(module: Module, type_: Type) -> bool:
    body = module.resolve(type_)
    return body is not type_ and type_ in contents(module, body)


def _spoils_size(module: Module, type_: Type) -> bool:
    body = module.resolve(type_)
    if isinstance(body, types.StructType):
        one_vector = len(set(body.fields)) == 1 and isinstance(body.fields[0], types.VectorType)
        is_tuple = one_vector and module.release in features.SCALABLE_STRUCTS
        return not is_tuple and any(is_scalable(module, field) for field in body.fields)
    if isinstance(type_, types.TargetType):
        return not traits(type_).sized
    return is_opaque(module, type_)


@derived
def is_scalable(module: Module, type_: Type) -> bool:
    return any(
        (isinstance(part, types.VectorType) and part.scalable)
        or (isinstance(part, types.TargetType) and traits(part).scalable)
        for part in contents(module, type_)
    )


def target_parts(module: Module, type_: Type) -> list[types.TargetType]:
    return [part for part in contents(module, type_) if isinstance(part, types.TargetType)]


def acting_as_token(type_: Type | None) -> Releases:
    """The releases that hold its values to the limits of `token`."""
    if isinstance(type_, types.TargetType) and traits(type_).token_like:
        return features.TOKEN_LIKE_TYPES
    return ALL if type_ is types.TOKEN else NONE
