"""LLVM's types as interned values: two types are equal exactly when they are one object.

Constructors take every field, by position. What needs a module (the body of a named struct,
sizes) is in `ll_lsp.model`.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import Any
from weakref import ref

from ll_lsp.lazy import cached_property

_INSTANCES: dict[tuple[object, ...], ref[Type]] = {}
"""A `WeakValueDictionary` would double the cost of making a type."""


class _Interned(type):
    def __call__(cls, *fields: object) -> Any:
        key = cls, fields
        if (known := _INSTANCES.get(key)) and (instance := known()):
            return instance
        instance = super().__call__(*fields)
        _INSTANCES[key] = ref(instance, partial(_INSTANCES.pop, key))
        return instance


class Type(metaclass=_Interned):
    """`str()` spells a type as LLVM prints it."""

    def __repr__(self) -> str:
        return str(self)

    @property
    def parts(self) -> tuple[Type, ...]:
        """The types written inside this one."""
        return ()

    @property
    def scalar(self) -> Type:
        """A vector's element type; any other type is its own."""
        return self

    @cached_property
    def erased(self) -> Type:
        """This type with every typed pointer read as `ptr`."""
        return self._erase()

    def _erase(self) -> Type:
        return self


@dataclass(eq=False, repr=False)
class SimpleType(Type):
    """`void`, `label`, `metadata`, `token`, `x86_mmx` or `x86_amx`."""

    name: str

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False, repr=False)
class IntType(Type):
    bits: int

    def __str__(self) -> str:
        return f"i{self.bits}"


class ByteType(IntType):
    """LLVM 23's `bN`: raw memory, which may hold a pointer."""

    def __str__(self) -> str:
        return f"b{self.bits}"


@dataclass(eq=False, repr=False)
class FloatType(Type):
    name: str
    bits: int

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False, repr=False)
class PointerType(Type):
    space: int
    pointee: Type | None
    """None for `ptr`."""

    def __str__(self) -> str:
        space = f" addrspace({self.space})" if self.space else ""
        return f"ptr{space}" if self.pointee is None else f"{self.pointee}{space}*"

    @property
    def parts(self) -> tuple[Type, ...]:
        return () if self.pointee is None else (self.pointee,)

    def _erase(self) -> Type:
        return PointerType(self.space, None)


@dataclass(eq=False, repr=False)
class VectorType(Type):
    count: int
    element: Type
    scalable: bool

    def __str__(self) -> str:
        return f"<{'vscale x ' if self.scalable else ''}{self.count} x {self.element}>"

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    @property
    def scalar(self) -> Type:
        return self.element

    def _erase(self) -> Type:
        return VectorType(self.count, self.element.erased, self.scalable)


@dataclass(eq=False, repr=False)
class ArrayType(Type):
    count: int
    element: Type

    def __str__(self) -> str:
        return f"[{self.count} x {self.element}]"

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.element,)

    def _erase(self) -> Type:
        return ArrayType(self.count, self.element.erased)


@dataclass(eq=False, repr=False)
class StructType(Type):
    """A literal struct, or the body of a named one."""

    fields: tuple[Type, ...]
    packed: bool

    def __str__(self) -> str:
        body = f"{{ {', '.join(map(str, self.fields))} }}" if self.fields else "{}"
        return f"<{body}>" if self.packed else body

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.fields

    def _erase(self) -> Type:
        return StructType(tuple(field.erased for field in self.fields), self.packed)


@dataclass(eq=False, repr=False)
class NamedType(Type):
    """A named struct. Its module knows the body."""

    name: str
    """The name in canonical spelling, with its `%`."""

    def __str__(self) -> str:
        return self.name


@dataclass(eq=False, repr=False)
class FunctionType(Type):
    result: Type
    parameters: tuple[Type, ...]
    variadic: bool

    def __str__(self) -> str:
        parameters = [*map(str, self.parameters), *(["..."] if self.variadic else [])]
        return f"{self.result} ({', '.join(parameters)})"

    @property
    def parts(self) -> tuple[Type, ...]:
        return (self.result, *self.parameters)

    def _erase(self) -> Type:
        parameters = tuple(parameter.erased for parameter in self.parameters)
        return FunctionType(self.result.erased, parameters, self.variadic)


@dataclass(eq=False, repr=False)
class TargetType(Type):
    """`target("name", types..., integers...)`."""

    name: str
    types: tuple[Type, ...]
    integers: tuple[int, ...]

    def __str__(self) -> str:
        arguments = [f'"{self.name}"', *map(str, self.types), *map(str, self.integers)]
        return f"target({', '.join(arguments)})"

    @property
    def parts(self) -> tuple[Type, ...]:
        return self.types

    def _erase(self) -> Type:
        return TargetType(self.name, tuple(part.erased for part in self.types), self.integers)


VOID = SimpleType("void")
LABEL = SimpleType("label")
METADATA = SimpleType("metadata")
TOKEN = SimpleType("token")
X86_MMX = SimpleType("x86_mmx")
X86_AMX = SimpleType("x86_amx")
I1, I8, I16, I32, I64 = map(IntType, (1, 8, 16, 32, 64))
HALF = FloatType("half", 16)
BFLOAT = FloatType("bfloat", 16)
FLOAT = FloatType("float", 32)
DOUBLE = FloatType("double", 64)
X86_FP80 = FloatType("x86_fp80", 80)
FP128 = FloatType("fp128", 128)
PPC_FP128 = FloatType("ppc_fp128", 128)
PTR = PointerType(0, None)

KEYWORD_TYPES: dict[str, Type] = {
    str(type_): type_
    for type_ in (
        *(VOID, LABEL, METADATA, TOKEN, X86_MMX, X86_AMX, PTR),
        *(HALF, BFLOAT, FLOAT, DOUBLE, X86_FP80, FP128, PPC_FP128),
    )
}


def with_scalar(shape: Type, scalar: Type) -> Type:
    """`scalar`, or a vector of it as long as `shape` if that is a vector."""
    if isinstance(shape, VectorType):
        return VectorType(shape.count, scalar, shape.scalable)
    return scalar


def space_of(type_: Type | None) -> int:
    """A pointer's address space, and the default one for any other type."""
    return type_.space if isinstance(type_, PointerType) else 0
