"""One intrinsic as one release defines it: its signature, its overloads and what it promises."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ll_lsp.lazy import cached_property
from ll_lsp.llvm import features
from ll_lsp.llvm.mangling import mangle
from ll_lsp.llvm.memory_effects import ANYTHING, NOTHING, READ, WRITE, MemoryEffects
from ll_lsp.llvm.type_patterns import Pattern
from ll_lsp.llvm.types import VOID, FunctionType, StructType, Type


class Match(NamedTuple):
    overloads: tuple[Type, ...]
    """The types that the caller chose, in the order in which the name lists them."""


class Mismatch(NamedTuple):
    part: Literal["result", "parameter", "count", "variadic"]
    position: int = 0
    """Which parameter, or which of several results."""
    expected: Type | None = None
    """The type that would fit there, if only one does."""
    wanted: str = ""
    """What would fit, in words."""


@dataclass(frozen=True, eq=False)
class Intrinsic:
    name: str
    """The name without `@` and without a mangling suffix."""
    release: int
    results: tuple[Pattern, ...]
    """None for `void`; several are returned as a literal struct."""
    parameters: tuple[Pattern, ...]
    variadic: bool
    facts: tuple[str, ...]
    """The table's words: `nomem`, `0:nocapture`, `2:range:0:4`, `result:noundef`."""

    @cached_property
    def overload_count(self) -> int:
        return sum(pattern.is_overload for pattern in (*self.results, *self.parameters))

    @cached_property
    def properties(self) -> frozenset[str]:
        """Such as `nounwind`, `willreturn`, `convergent`, `speculatable`, `hassideeffects`."""
        words = frozenset(fact for fact in self.facts if ":" not in fact)
        return words if "throws" in words else words | {"nounwind"}

    @cached_property
    def memory(self) -> MemoryEffects:
        words = self.properties
        if "nomem" in words:
            return ANYTHING if "hassideeffects" in words else NOTHING
        mode = READ * ("writemem" not in words) | WRITE * ("readmem" not in words)
        either = "inaccessiblememorargmemonly" in words
        argument = either or "argmemonly" in words
        inaccessible = either or "inaccessiblememonly" in words
        rest = 0 if argument or inaccessible else mode
        return MemoryEffects(mode * argument | rest, mode * inaccessible | rest, rest, rest)

    @cached_property
    def parameter_attributes(self) -> tuple[frozenset[str], ...]:
        """For each parameter: `nocapture`, `readonly`, `writeonly`, `returned`, `immarg`..."""
        return tuple(self._attributes(str(index)) for index in range(len(self.parameters)))

    @cached_property
    def result_attributes(self) -> frozenset[str]:
        return self._attributes("result")

    @cached_property
    def immediates(self) -> tuple[int, ...]:
        """The positions of the `immarg` parameters."""
        return tuple(i for i, names in enumerate(self.parameter_attributes) if "immarg" in names)

    @cached_property
    def ranges(self) -> dict[int, range]:
        """By position, the values that a parameter is limited to."""
        limits = (fact.split(":") for fact in self.facts if ":range:" in fact)
        return {int(at): range(int(a), int(b)) for at, _, a, b in limits if at != "result"}

    def _attributes(self, position: str) -> frozenset[str]:
        return frozenset(f.split(":")[1] for f in self.facts if f.startswith(f"{position}:"))

    def match(self, signature: FunctionType) -> Match | Mismatch:
        """Whether a function of this type is this intrinsic, whatever its name's suffix says."""
        if self.release not in features.TYPED_POINTERS:
            signature = _erased(signature)
        if len(signature.parameters) != len(self.parameters):
            return Mismatch("count")
        results = self._split_result(signature.result)
        if results is None:
            if not self.results:
                return Mismatch("result", 0, VOID, "void")
            return Mismatch("result", wanted=f"a struct of {len(self.results)} values")
        patterns = (*self.results, *self.parameters)
        pairs = list(zip(patterns, (*results, *signature.parameters), strict=True))
        overloads = tuple(actual for pattern, actual in pairs if pattern.is_overload)
        # A wrong overload makes whatever derives from it wrong, so it is blamed first.
        for index in sorted(range(len(pairs)), key=lambda i: not patterns[i].is_overload):
            pattern, actual = pairs[index]
            if not pattern.accepts(actual, overloads):
                return self._mismatch(index, pattern, overloads)
        if signature.variadic != self.variadic:
            return Mismatch("variadic")
        return Match(overloads)

    def _split_result(self, result: Type) -> tuple[Type, ...] | None:
        if len(self.results) == 1:
            return (result,)
        if not self.results:
            return () if result is VOID else None
        if isinstance(result, StructType) and len(result.fields) == len(self.results):
            return result.fields
        return None

    def _mismatch(self, index: int, pattern: Pattern, overloads: Sequence[Type]) -> Mismatch:
        expected = pattern.resolve(overloads)
        if expected is not None and self.release not in features.TYPED_POINTERS:
            expected = expected.erased
        wanted = str(pattern if expected is None else expected)
        for slot, overload in enumerate(overloads):
            wanted = wanted.replace(f"T{slot}", str(overload)) if expected is None else wanted
        if index < len(self.results):
            return Mismatch("result", index, expected, wanted)
        return Mismatch("parameter", index - len(self.results), expected, wanted)

    def signature(self, overloads: Sequence[Type], typed_pointers: bool) -> FunctionType | None:
        """The function type for a choice of overloads, or None if they do not suit."""
        if len(overloads) != self.overload_count:
            return None
        chosen = iter(overloads)
        parts: list[Type] = []
        for pattern in (*self.results, *self.parameters):
            part = next(chosen) if pattern.is_overload else pattern.resolve(overloads)
            if part is None or not pattern.accepts(part, overloads):
                return None
            parts.append(part)
        results = tuple(parts[: len(self.results)])
        result = StructType(results, False) if len(results) > 1 else (*results, VOID)[0]
        signature = FunctionType(result, tuple(parts[len(results) :]), self.variadic)
        return signature if typed_pointers else _erased(signature)

    def mangled_name(self, overloads: Sequence[Type]) -> str:
        return ".".join((self.name, *map(mangle, overloads)))


def _erased(signature: FunctionType) -> FunctionType:
    erased = signature.erased
    assert isinstance(erased, FunctionType)
    return erased
