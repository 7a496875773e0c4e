"""What all parts of the builder share."""

from collections.abc import Callable
from typing import Any, TypeVar

from ll_lsp.syntax import ast, names
from ll_lsp.syntax.dialect import Dialect

N = TypeVar("N", bound=ast.Node)
B = TypeVar("B", bound="BaseBuilder")


class Malformed(Exception):
    """A statement that the grammar lets through although it is not IR."""

    def __init__(self, culprit: ast.Node, message: str) -> None:
        super().__init__(message)
        self.culprit = culprit
        self.message = message


class BaseBuilder:
    def begin(self, slots: list[str], first: int, dialect: Dialect) -> None:
        """Starts a statement whose slots begin at `slots[first]`."""
        self._slots = slots
        self._first = first
        self.dialect = dialect
        self.nodes: list[ast.Node] = []
        self.fixed: list[int] = []
        """The slots that were read: they tell apart the forms of one shape."""

    def read(self, token: ast.Word | ast.Slot) -> str:
        self.fixed.append(token.slot)
        return self._slots[self._first + token.slot]

    def read_string(self, token: ast.Word | ast.Slot) -> str:
        return names.unquote(self.read(token))

    def add(self, node: N, first: ast.Node, last: ast.Node | None = None) -> N:
        """Records a node that reaches from one part to another."""
        node.start, node.end = first.start, (last or first).end
        self.nodes.append(node)
        return node

    def name(self, token: ast.Word) -> ast.Name:
        return self.add(ast.Name(token.slot), token)


class AttributeRun(ast.Node):
    def __init__(self, items: list[Any]) -> None:
        self.items: ast.Attributes = tuple(items)
        self.start, self.end = items[0].start, items[-1].end


class Typed(ast.Node):
    """A value with its type: in the parent's parts it stands for both."""

    def __init__(self, type_ref: ast.TypeRef, value: ast.Value) -> None:
        value.type, value.type_ref = type_ref.type, type_ref
        self.value = value
        self.start, self.end = type_ref.start, value.end


class Parts(list[Any]):
    """The children of one rule, tokens included."""

    __slots__ = ()

    def all(self, kind: type[N]) -> tuple[N, ...]:
        return tuple([part for part in self if isinstance(part, kind)])

    def find(self, kind: type[N]) -> N | None:
        for part in self:
            if type(part) is not ast.Word and isinstance(part, kind):
                return part
        return None

    def one(self, kind: type[N]) -> N:
        found = self.find(kind)
        assert found is not None
        return found

    def tokens(self, *types: str) -> tuple[ast.Word, ...]:
        return tuple([part for part in self if type(part) is ast.Word and part.type in types])

    def token(self, *types: str) -> ast.Word | None:
        for part in self:
            if type(part) is ast.Word and part.type in types:
                return part
        return None

    def word(self, text: str) -> ast.Word | None:
        for part in self:
            if type(part) is ast.Word and part.text == text:
                return part
        return None

    @property
    def values(self) -> tuple[ast.Value, ...]:
        found = []
        for part in self:
            if type(part) is Typed:
                found.append(part.value)
            elif type(part) is not ast.Word and isinstance(part, ast.Value):
                found.append(part)
        return tuple(found)

    @property
    def attributes(self) -> ast.Attributes:
        run = self.find(AttributeRun)
        return run.items if run else ()


SPANNING: set[str] = set()
"""The methods that `builds` marks. The parser places and records their nodes."""


def builds(method: Callable[[B, Parts], N]) -> Callable[[B, Parts], N]:
    """For a method whose node spans all of its rule."""
    SPANNING.add(method.__name__)
    return method
