"""Operands, and what they stand for: as written, or behind casts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar, Union, cast

from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.types import Type
from ll_lsp.model.attributes import AttributeSet, function_attributes
from ll_lsp.model.module import Module
from ll_lsp.model.pointer_casts import Through, passed_through
from ll_lsp.syntax import Span, Statement, ast

if TYPE_CHECKING:
    import typing_extensions

    from ll_lsp.model.function import Argument, Block, Instruction

    V_co = typing_extensions.TypeVar("V_co", bound=ast.Value, covariant=True, default=ast.Value)
else:
    V_co = TypeVar("V_co", bound=ast.Value, covariant=True)

N = TypeVar("N", bound=ast.Node)
Header = Statement[ast.FunctionHeader]
Source = Union["Argument", Statement, ast.Value]
"""A parameter, an instruction, a global's definition or a constant."""

_TO_THE_OBJECT = Through.ZERO_OFFSETS | Through.RETURNED
_TO_THE_CALLEE = Through.WRAPPERS | Through.ALIASES


class Operand(NamedTuple, Generic[V_co]):
    """One use of a value by an instruction."""

    user: Instruction
    value: V_co

    @property
    def type(self) -> Type | None:
        """The type that its place gives it; None for a callee."""
        return self.value.type

    @property
    def span(self) -> Span:
        return self.user.span(self.value)

    @property
    def definition(self) -> Argument | Block | Statement | None:
        """The local or global that it names; None for a constant or an undefined name."""
        user, value = self
        if isinstance(value, ast.GlobalRef):
            return user.module.lookup(user[value])
        return user.function.definition(user, value)

    @property
    def source(self) -> Source | None:
        """Its definition, or the constant itself. None if it is undefined, broken or a block."""
        return self._resolve(*self)

    def stripped(self, through: Through = _TO_THE_OBJECT) -> Source | None:
        """Its `source` behind casts. None too for a constant expression, which LLVM would fold."""
        found = next(reversed(self._sources(through)), None)
        return None if isinstance(found, ast.ConstantExpression) else found

    def _resolve(self, holder: Statement, value: ast.Value) -> Source | None:
        function = self.user.function
        found: object = value
        if isinstance(value, ast.GlobalRef):
            found = function.module.lookup(holder[value])
        elif isinstance(value, ast.LocalRef):
            found = None if function.block(holder, value) else function.definition(holder, value)
        node = found.node if isinstance(found, Statement) else found
        return None if isinstance(node, ast.Broken | ast.Placeholder) else cast("Source", found)

    def _sources(self, through: Through) -> dict[Source, None]:
        """Each source on the way through the casts; nothing if the way is lost or is a circle."""
        holder: Statement = self.user
        value: ast.Value | None = self.value
        passed: dict[Source, None] = {}
        while value:
            found = self._resolve(holder, value)
            if found is None or found in passed:
                return {}
            passed[found] = None
            if not isinstance(found, Statement):
                value = passed_through(found, through) if isinstance(found, ast.Value) else None
            elif isinstance(found.node, ast.Call) and Through.RETURNED in through:
                holder = call = cast("Instruction[ast.Call]", found)
                arguments = enumerate(call.node.arguments)
                returned = (a.value for i, a in arguments if call.argument_attribute(i, "returned"))
                value = next(returned, None)
            else:
                holder, value = found, passed_through(found.node, through)
        return passed


Use = Operand[ast.LocalRef]


class Callee(NamedTuple):
    """The one function that a call is certain to name."""

    module: Module
    header: Header
    direct: bool = False
    """Whether the call names the function itself, with no cast or alias between."""
    replaceable: bool = False
    """Whether the linker may point an alias on the way at another function."""

    @property
    def name(self) -> str:
        return self.header[self.header.node.name]

    @property
    def function_attributes(self) -> AttributeSet:
        return function_attributes(self.module, self.header)

    @staticmethod
    def behind(operand: Operand) -> Callee | None:
        """The function that an operand names through casts and aliases."""
        sources = operand._sources(_TO_THE_CALLEE)
        header = as_kind(next(reversed(sources), None), ast.FunctionHeader)
        aliases = [alias for source in sources if (alias := as_kind(source, ast.Alias))]
        replaceable = any(alias.node.linkage in REPLACEABLE for alias in aliases)
        # When a weak function is replaced, its alias may keep the old body or follow the name.
        replaceable |= bool(aliases and header and header.node.linkage in REPLACEABLE)
        return Callee(operand.user.module, header, False, replaceable) if header else None


def as_kind(found: object, kind: type[N]) -> Statement[N] | None:
    """An instruction or a global, if it is of that kind."""
    matches = isinstance(found, Statement) and isinstance(found.node, kind)
    return cast("Statement[N]", found) if matches else None


def as_call(found: object) -> Instruction[ast.Call] | None:
    return cast("Instruction[ast.Call] | None", as_kind(found, ast.Call))


def is_keyword(found: object, *texts: str) -> bool:
    return isinstance(found, ast.Keyword) and found.text in texts


def is_null(found: object) -> bool:
    return is_keyword(found, "null", "zeroinitializer")
