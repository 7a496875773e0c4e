"""What an intrinsic demands of one result or parameter.

The tables spell a pattern as a mangled type (`v4f32`), as an overload that the caller chooses
(`anyint`), or as a type derived from the Nth overload (`same:0`, `lanes:0:i1`).
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from ll_lsp.llvm import types
from ll_lsp.llvm.mangling import demangle
from ll_lsp.llvm.types import FloatType, IntType, PointerType, Type, VectorType

Overloads = Sequence[Type]


class Pattern:
    is_overload = False
    """Whether the type in this position is chosen by the caller and goes into the name."""

    def resolve(self, overloads: Overloads) -> Type | None:
        """The one type that fits, or None if the overloads do not determine one."""
        return None

    def accepts(self, actual: Type, overloads: Overloads) -> bool:
        expected = self.resolve(overloads)
        return expected is not None and _alike(actual, expected)

    def __str__(self) -> str:
        return "any type"


@dataclass(frozen=True)
class Fixed(Pattern):
    type: Type

    def resolve(self, overloads: Overloads) -> Type:
        return self.type

    def __str__(self) -> str:
        return str(self.type.erased)


@dataclass(frozen=True)
class Overload(Pattern):
    description: str
    test: Callable[[Type], bool]
    is_overload = True

    def accepts(self, actual: Type, overloads: Overloads) -> bool:
        return self.test(actual)

    def __str__(self) -> str:
        return self.description


@dataclass(frozen=True)
class PointerLanes(Pattern):
    """An overload: a vector with one pointer for each lane of another overload."""

    slot: int
    is_overload = True

    def accepts(self, actual: Type, overloads: Overloads) -> bool:
        shape = overloads[self.slot]
        return (
            isinstance(shape, VectorType)
            and isinstance(actual.scalar, PointerType)
            and actual is types.with_scalar(shape, actual.scalar)
            and _alike(actual.scalar, PointerType(actual.scalar.space, shape.element))
        )

    def __str__(self) -> str:
        return f"a vector of pointers as long as T{self.slot}"


@dataclass(frozen=True)
class Derived(Pattern):
    slot: int
    description: str
    derive: Callable[[Type], Type | None]

    def resolve(self, overloads: Overloads) -> Type | None:
        return self.derive(overloads[self.slot])

    def __str__(self) -> str:
        return self.description.format(f"T{self.slot}")


@dataclass(frozen=True)
class Lanes(Pattern):
    """`element`, or a vector of it as long as an overload."""

    slot: int
    element: Pattern

    def resolve(self, overloads: Overloads) -> Type | None:
        element = self.element.resolve(overloads)
        return None if element is None else types.with_scalar(overloads[self.slot], element)

    def __str__(self) -> str:
        return f"{self.element} for each lane of T{self.slot}"


@dataclass(frozen=True)
class PointerTo(Pattern):
    space: int
    pointee: Pattern

    def resolve(self, overloads: Overloads) -> Type | None:
        return PointerType(self.space, self.pointee.resolve(overloads))

    def __str__(self) -> str:
        return str(PointerType(self.space, None))


class Unspecified(Pattern):
    """A type that LLVM's own table cannot express."""

    def accepts(self, actual: Type, overloads: Overloads) -> bool:
        return True


def _alike(actual: Type, expected: Type) -> bool:
    """Pointees count only when both pointers have one."""
    if actual.erased is actual or expected.erased is expected:
        return actual.erased is expected.erased
    return actual is expected


_NARROWER_FLOATS: dict[Type, Type] = {types.DOUBLE: types.FLOAT, types.FLOAT: types.HALF}


def _wider(type_: Type) -> Type | None:
    if not isinstance(type_.scalar, IntType):
        return None
    return types.with_scalar(type_, IntType(type_.scalar.bits * 2))


def _narrower(type_: Type) -> Type | None:
    if isinstance(type_.scalar, IntType) and type_.scalar.bits > 1:
        return types.with_scalar(type_, IntType(type_.scalar.bits // 2))
    if isinstance(type_, VectorType) and type_.element in _NARROWER_FLOATS:
        return types.with_scalar(type_, _NARROWER_FLOATS[type_.element])
    return None


def _element(type_: Type) -> Type | None:
    return type_.element if isinstance(type_, VectorType) else None


def _bits(type_: Type) -> Type | None:
    if isinstance(type_, VectorType) and isinstance(type_.element, IntType | FloatType):
        return types.with_scalar(type_, IntType(type_.element.bits))
    return None


def _part(type_: Type, parts: int) -> Type | None:
    if not isinstance(type_, VectorType) or type_.count < parts:
        return None
    return VectorType(type_.count // parts, type_.element, type_.scalable)


def _split(type_: Type | None, parts: int) -> Type | None:
    if parts == 1:
        return type_
    if not isinstance(type_, VectorType):
        return None
    doubled = VectorType(type_.count * 2, type_.element, type_.scalable)
    return _split(_narrower(doubled), parts // 2)


_PLAIN: dict[str, Pattern] = {
    "?": Unspecified(),
    "any": Overload("any type", lambda _: True),
    "anyint": Overload("an integer or a vector of them", lambda t: isinstance(t.scalar, IntType)),
    "anyfloat": Overload("a float or a vector of them", lambda t: isinstance(t.scalar, FloatType)),
    "anyvector": Overload("a vector", lambda t: isinstance(t, VectorType)),
    "anyptr": Overload("a pointer", lambda t: isinstance(t, PointerType)),
    "anyscalarint": Overload("an integer", lambda t: isinstance(t, IntType)),
    "anyscalarfloat": Overload("a float", lambda t: isinstance(t, FloatType)),
    "anyintvector": Overload("a vector of integers", lambda t: isinstance(_element(t), IntType)),
    "anyfloatvector": Overload("a vector of floats", lambda t: isinstance(_element(t), FloatType)),
    "anyptrvector": Overload(
        "a vector of pointers", lambda t: isinstance(_element(t), PointerType)
    ),
}
_DERIVATIONS: dict[str, tuple[str, Callable[[Type], Type | None]]] = {
    "same": ("{}", lambda type_: type_),
    "wider": ("{} with integers twice as wide", _wider),
    "narrower": ("{} with elements half as wide", _narrower),
    "element": ("the element type of {}", _element),
    "bits": ("{} with integer elements", _bits),
}


@cache
def parse_pattern(text: str) -> Pattern:
    match text.split(":", 2):
        case [word] if word in _PLAIN:
            return _PLAIN[word]
        case [word] if found := demangle(word):
            if isinstance(found[0], PointerType):
                return Fixed(PointerType(found[0].space, types.I8))
            return Fixed(found[0])
        case ["anyptrs", slot]:
            return PointerLanes(int(slot))
        case [kind, slot]:
            return Derived(int(slot), *_DERIVATIONS[kind])
        case ["lanes", slot, element]:
            return Lanes(int(slot), parse_pattern(element))
        case ["to", space, pointee]:
            return PointerTo(int(space), parse_pattern(pointee))
        case ["part", slot, n]:
            return Derived(int(slot), f"1/{n} of the lanes of {{}}", lambda t: _part(t, int(n)))
        case ["split", slot, n]:
            return Derived(
                int(slot), f"{{}} with each lane cut in {n}", lambda t: _split(t, int(n))
            )
    raise ValueError(f"unknown type pattern {text}")
