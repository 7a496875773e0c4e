"""The spelling of types inside an overloaded intrinsic's name, such as `v4f32` or `p0`."""

import re

from ll_lsp import lazy
from ll_lsp.llvm import types
from ll_lsp.llvm.types import (
    ArrayType,
    FunctionType,
    IntType,
    NamedType,
    PointerType,
    StructType,
    TargetType,
    Type,
    VectorType,
)

_KEYWORDS: dict[str, Type] = {
    "isVoid": types.VOID,
    "Metadata": types.METADATA,
    "token": types.TOKEN,
    "x86mmx": types.X86_MMX,
    "x86amx": types.X86_AMX,
    "f16": types.HALF,
    "bf16": types.BFLOAT,
    "f32": types.FLOAT,
    "f64": types.DOUBLE,
    "f80": types.X86_FP80,
    "f128": types.FP128,
    "ppcf128": types.PPC_FP128,
}
_SPELLINGS = {type_: spelling for spelling, type_ in _KEYWORDS.items()}
_HEAD = lazy.regex(rf"({'|'.join(_KEYWORDS)})|(i|p|a|v|nxv)(\d{{1,10}})|sl_|s_|f_|t")
_CLOSED_NAME = lazy.regex(r"([\w.$-]+?)s(?=\.|$)")
_CLOSED_TARGET = lazy.regex(r"([A-Za-z][A-Za-z\d.]*?)(?=_|t(?:\.|$))")
_TARGET_INTEGER = lazy.regex(r"_(\d{1,10})")


def mangle(type_: Type) -> str:
    match type_:
        case PointerType(space, pointee):
            return f"p{space}{'' if pointee is None else mangle(pointee)}"
        case VectorType(count, element, scalable):
            return f"{'nx' if scalable else ''}v{count}{mangle(element)}"
        case ArrayType(count, element):
            return f"a{count}{mangle(element)}"
        case StructType(fields):
            return f"sl_{''.join(map(mangle, fields))}s"
        case NamedType(name):
            return "s_" + name[1:].strip('"') + "s"
        case FunctionType():
            return f"f_{''.join(map(mangle, type_.parts))}{'vararg' if type_.variadic else ''}f"
        case TargetType(name, parameters, integers):
            return "t" + "_".join((name, *map(mangle, parameters), *map(str, integers))) + "t"
    return _SPELLINGS.get(type_) or str(type_)


def demangle(suffix: str, typed_pointers: bool = True) -> list[Type] | None:
    """The types in a suffix such as `p0.p0.i64`, or None if it does not spell types.

    `sl_p0i32s` is `{ i32* }` with `typed_pointers` and `{ ptr, i32 }` without.
    """
    reader = _Reader(suffix, typed_pointers)
    try:
        found = [reader.type()]
        while reader.take("."):
            found.append(reader.type())
    except (ValueError, RecursionError):
        return None
    return found if reader.position == len(suffix) else None


class _Reader:
    def __init__(self, text: str, typed_pointers: bool) -> None:
        self.text = text
        self.typed_pointers = typed_pointers
        self.position = 0

    def take(self, literal: str) -> bool:
        found = self.text.startswith(literal, self.position)
        self.position += len(literal) * found
        return found

    def type(self) -> Type:
        head = self._expect(_HEAD)
        if head[1]:
            return _KEYWORDS[head[1]]
        if head[2]:
            return self._sized(head[2], int(head[3]))
        if head[0] == "s_":
            return NamedType(f"%{self._expect(_CLOSED_NAME)[1]}")
        if head[0] == "t":
            return self._target()
        parts = self._sequence()
        if head[0] == "sl_" and self.take("s"):
            return StructType(tuple(parts), False)
        variadic = self.take("vararg")
        if head[0] == "f_" and parts and self.take("f"):
            return FunctionType(parts[0], tuple(parts[1:]), variadic)
        raise ValueError

    def _sized(self, letter: str, number: int) -> Type:
        if letter == "p":
            typed = self.typed_pointers and _HEAD.match(self.text, self.position)
            return PointerType(number, self.type() if typed else None)
        if letter == "a":
            return ArrayType(number, self.type())
        if number == 0:
            raise ValueError
        if letter == "i":
            return IntType(number)
        return VectorType(number, self.type(), letter == "nxv")

    def _sequence(self) -> list[Type]:
        parts = []
        while _HEAD.match(self.text, self.position):
            parts.append(self.type())
        return parts

    def _target(self) -> Type:
        name = self._expect(_CLOSED_TARGET)[1]
        parameters, integers = [], []
        while not self.take("t"):
            if _TARGET_INTEGER.match(self.text, self.position):
                integers.append(int(self._expect(_TARGET_INTEGER)[1]))
            elif self.take("_"):
                parameters.append(self.type())
            else:
                raise ValueError
        return TargetType(name, tuple(parameters), tuple(integers))

    def _expect(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self.text, self.position)
        if found is None:
            raise ValueError
        self.position = found.end()
        return found
