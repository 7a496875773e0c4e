"""Statements: a shared form plus this statement's own slots and place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Generic, TypeVar

from ll_lsp.lazy import cached_property
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.remembering import new_attribute, remembered_on

T = TypeVar("T")
N = TypeVar("N", bound=ast.Node)
if TYPE_CHECKING:  # `typing` has defaults only from Python 3.13.
    import typing_extensions

    N_co = typing_extensions.TypeVar("N_co", bound=ast.Node, covariant=True, default=ast.Node)
else:
    N_co = TypeVar("N_co", bound=ast.Node, covariant=True)

_OF_PATTERNS: set[str] = set()
"""The attributes that hold the `per_pattern` facts."""


class Form:
    """One parse, shared by all statements that differ only in names, strings and the like."""

    __slots__ = ("__dict__", "local_uses", "node", "nodes", "pattern", "tokens", "type_names")

    def __init__(self, node: ast.Node, nodes: list[ast.Node], tokens: list[ast.Word]) -> None:
        self.node = node
        self.nodes = nodes
        """Every node of the statement but its tokens, inner ones first."""
        self.tokens = tokens
        self.local_uses = [each for each in nodes if type(each) is ast.LocalRef]
        """The uses of the enclosing function's values and blocks."""
        self.pattern: Form | None = None
        """An earlier form that is this one but for a one-to-one renaming of named types.

        Their nodes correspond by position. Typed pointers make most forms such copies.
        """
        self.type_names: Sequence[str] = ()
        """Those that it has in place of its pattern's."""

    def follow(self, pattern: Form, type_names: Sequence[str]) -> None:
        """Makes it a copy of a pattern, with all the `per_pattern` facts that are known of that."""
        self.pattern, self.type_names = pattern, type_names
        known = vars(pattern)
        vars(self).update({name: known[name] for name in _OF_PATTERNS.intersection(known)})

    def all(self, kind: type[N]) -> list[N]:
        kinds = ast.exact_kinds(kind)  # type: ignore[arg-type]
        return [node for node in self.nodes if type(node) in kinds]  # type: ignore[misc]

    @cached_property
    def operands(self) -> list[ast.Value]:
        """The values that are part of no other value and of no attachment, as they are written."""
        limit = min((a.start for a in self.all(ast.Attachment)), default=self.node.end)
        return [value for value in outermost_values(self.all(ast.Value)) if value.start < limit]

    @cached_property
    def symbol_uses(self) -> list[ast.Symbol]:
        """The uses of the module's globals, types, metadata, attribute groups and comdats."""
        return self.all(ast.Symbol)


def outermost_values(values: list[ast.Value]) -> list[ast.Value]:
    """Those that are part of none of the others, in the order of the text."""
    found: list[ast.Value] = []
    for value in sorted(values, key=lambda value: (value.start, -value.end)):
        if not found or value.start >= found[-1].end:
            found.append(value)
    return found


def per_form(compute: Callable[[Form], T]) -> Callable[[Form], T]:
    """Remembers a fact that follows from a form alone, for as long as the form lives."""
    return remembered_on(Form, compute)


def per_pattern(compute: Callable[[Form], T]) -> Callable[[Form], T]:
    """Like `per_form`, for a fact that holds no node and that renaming a type cannot change."""
    name = new_attribute(Form, lambda form: fact(form.pattern) if form.pattern else compute(form))
    _OF_PATTERNS.add(name)
    fact: Callable[[Form], T] = attrgetter(name)
    return fact


class Span:
    """A stretch of text. It is held relative to a statement, so it follows one that moves."""

    __slots__ = ("_chunk", "_end", "_origin", "_start", "anchor")

    def __init__(self, anchor: Statement[ast.Node] | Chunk, start: int, end: int) -> None:
        """`start` and `end` count from the start of the anchor's chunk."""
        checkpoint()
        self.anchor = anchor
        self._chunk = anchor if isinstance(anchor, Chunk) else anchor.chunk
        self._origin = 0 if isinstance(anchor, Chunk) else anchor.offset(anchor.node.start)
        self._start, self._end = start, end

    def locate(self) -> tuple[Chunk, int, int]:
        """Its present chunk, start and end."""
        anchor = self.anchor
        if isinstance(anchor, Statement) and anchor.chunk is not self._chunk:
            shift = anchor.offset(anchor.node.start) - self._origin
            self._chunk, self._origin = anchor.chunk, self._origin + shift
            self._start, self._end = self._start + shift, self._end + shift
        return self._chunk, self._start, self._end

    @property
    def chunk(self) -> Chunk:
        return self.anchor if isinstance(self.anchor, Chunk) else self.anchor.chunk

    @property
    def start(self) -> int:
        return self.locate()[1]

    @property
    def end(self) -> int:
        return self.locate()[2]

    @property
    def text(self) -> str:
        return self.chunk.text[self.start : self.end]

    @property
    def before(self) -> Span:
        """The empty span at the start, for insertions."""
        return Span(self.anchor, self.start, self.start)

    @property
    def after(self) -> Span:
        """The empty span at the end, for insertions."""
        return Span(self.anchor, self.end, self.end)

    def to(self, other: Span) -> Span:
        """From the start of this span to the end of another in the same chunk."""
        return Span(self.anchor, self.start, other.end)


class Statement(Generic[N_co]):
    """A top-level entity, a function's header or closing brace, a label or an instruction."""

    __slots__ = ("at", "chunk", "form", "node", "slots")

    def __init__(self, chunk: Chunk, at: int, form: Form, slots: list[str]) -> None:
        self.chunk = chunk
        self.at = at
        """Where the form's offsets count from, in the chunk's shape."""
        self.form = form
        self.node: N_co = form.node  # type: ignore[assignment]
        self.slots = slots

    def placed(self, chunk: Chunk, start: int = 0) -> Statement[N_co]:
        """A copy, in a chunk whose shape has this statement's chunk at `start`."""
        return Statement(chunk, self.at + start, self.form, self.slots)

    def __getitem__(self, node: ast.Slot) -> str:
        """The name in a slot, canonical and with its sigil."""
        return self.slots[node.slot]

    def string(self, node: ast.Slot) -> str:
        """The text of a string in a slot, without quotes and escapes."""
        return names.unquote(self.slots[node.slot])

    def number(self, node: ast.Number | ast.NumberSlot) -> int:
        """The value of a metadata field's integer."""
        return node.value if isinstance(node, ast.Number) else int(self.slots[node.slot][2:])

    def offset(self, form_offset: int) -> int:
        """The offset in the chunk of one of the form's offsets."""
        return self.chunk.offsets.real(self.at + form_offset)

    def span(self, node: ast.Node | None = None) -> Span:
        """Where one of this statement's nodes is, or the whole statement."""
        node = node or self.node
        return Span(self, self.offset(node.start), self.offset(node.end))

    def text(self, node: ast.Node | None = None) -> str:
        """A node, or the whole statement, as written."""
        node = node or self.node
        return self.chunk.text[self.offset(node.start) : self.offset(node.end)]
