"""A view of metadata that follows references."""

from __future__ import annotations

from functools import cache

from ll_lsp.llvm import types
from ll_lsp.llvm.metadata import node_kinds, words
from ll_lsp.model.constants import is_plainly_not_integer, unsigned_value
from ll_lsp.model.metadata.parsing import is_sound
from ll_lsp.model.module import Module
from ll_lsp.syntax import Form, Span, Statement, ast, per_form

TUPLE, STRING, VALUE, NULL = "a tuple", "a string", "a value", "null"

_KINDS = {
    ast.MetadataTuple: TUPLE,
    ast.MetadataString: STRING,
    ast.Text: STRING,
    ast.MetadataNull: NULL,
}
_STRINGS = (ast.MetadataString, ast.Text)
_WITHOUT_OPERANDS = ("!DIExpression", "!DIAssignID")
_MAX_DEPTH = 50
_NOTHING = ast.MetadataNull()


class Unresolved(Exception):
    """The view came to a node that is undefined or broken."""


class Metadata:
    """An operand, a field's value or a node. A field that is not given is null."""

    __slots__ = ("module", "node", "statement", "user", "written")

    def __init__(self, module: Module, user: Statement, written: ast.Node) -> None:
        self.module = module
        self.user = self.statement = user
        self.written = self.node = written
        """`user` and `written` are where it is mentioned; the other two are what that means."""
        if type(written) is ast.MetadataRef:
            self.statement = definition(module, user.slots[written.slot])
            self.node = self.statement.node.metadata

    @property
    def span(self) -> Span:
        """Where it is mentioned."""
        if isinstance(self.written, ast.SpecialisedNode):
            return self.user.span(self.written.kind)
        return self.user.span(self.written)

    @property
    def home(self) -> Span:
        """Where it is defined."""
        node = self.node
        return self.statement.span(node.kind if isinstance(node, ast.SpecialisedNode) else node)

    @property
    def kind(self) -> str:
        """A specialised node's kind, such as `!DIFile`, or one of this module's constants."""
        node = self.node
        if type(node) is ast.SpecialisedNode:
            return node.kind.text
        return _KINDS.get(type(node), VALUE)

    @property
    def described(self) -> str:
        kind = self.kind
        return f"a `{kind}`" if kind[0] == "!" else kind

    @property
    def name(self) -> str | None:
        """Its `!N`; None if it is written in place."""
        owner = self.statement.node
        if isinstance(owner, ast.MetadataDefinition) and owner.metadata is self.node:
            return self.statement[owner.name]
        return None

    @property
    def key(self) -> tuple[object, int]:
        """Its identity. A large module may give one definition as different objects."""
        statement, owner = self.statement, self.statement.node
        holder = statement[owner.name] if isinstance(owner, ast.MetadataDefinition) else statement
        return holder, self.node.start - owner.start

    @property
    def is_null(self) -> bool:
        return type(self.node) is ast.MetadataNull

    @property
    def is_node(self) -> bool:
        return isinstance(self.node, (ast.MetadataTuple, ast.SpecialisedNode))

    @property
    def is_distinct(self) -> bool:
        owner = self.statement.node
        return isinstance(owner, ast.MetadataDefinition) and bool(owner.distinct and self.name)

    @property
    def string(self) -> str | None:
        node = self.node
        return self.statement.string(node) if isinstance(node, _STRINGS) else None

    @property
    def value(self) -> ast.Value | None:
        return self.node.value if isinstance(self.node, ast.ValueMetadata) else None

    @property
    def integer(self) -> int | None:
        """The value of an integer constant, as unsigned."""
        value = self.value
        is_expression = isinstance(value, ast.ConstantExpression) and self.bits
        if value and is_expression and not is_plainly_not_integer(value):
            raise Unresolved  # LLVM may fold it.
        return unsigned_value(value) if value else None

    @property
    def bits(self) -> int:
        """The width of an integer; 0 for anything else."""
        value = self.value
        return value.type.bits if value and isinstance(value.type, types.IntType) else 0

    @property
    def operands(self) -> list[Metadata]:
        """The operands of a tuple; none for anything else."""
        node, module, statement = self.node, self.module, self.statement
        elements = node.elements if isinstance(node, ast.MetadataTuple) else ()
        return [Metadata(module, statement, element) for element in elements]

    @property
    def has_fields(self) -> bool:
        """Whether it is a specialised node that has operands, which LLVM can take for a tuple's."""
        return isinstance(self.node, ast.SpecialisedNode) and self.kind not in _WITHOUT_OPERANDS

    def given(self, name: str) -> ast.Field | None:
        return _fields(self.statement.form).get((self.node, name))

    def has(self, name: str) -> bool:
        """Whether a field is given and is not null."""
        field = self.given(name)
        return field is not None and type(field.values[0]) is not ast.MetadataNull

    def __getitem__(self, name: str) -> Metadata:
        field = self.given(name)
        return Metadata(self.module, self.statement, field.values[0] if field else _NOTHING)

    def number(self, name: str, default: int = 0) -> int:
        """The value of a field that holds integers, words or a truth value."""
        field = self.given(name)
        if field is None or isinstance(field.values[0], ast.Metadata):
            return default
        result = 0
        for part in field.values:
            if isinstance(part, ast.Word):
                result |= word_value(part.text)
            elif isinstance(part, (ast.Number, ast.NumberSlot)):
                result |= self.statement.number(part)
        return result

    def place(self, name: str) -> Span:
        """The span of a field, or of the node if it lacks that field."""
        field = self.given(name)
        return self.statement.span(field) if field else self.home

    def same(self, other: Metadata, depth: int = 0) -> bool:
        """LLVM makes one node of equal ones, unless they are `distinct`."""
        if self.is_node and self.key == other.key:
            return True
        if self.kind != other.kind or self.is_distinct or other.is_distinct:
            return False
        if depth > _MAX_DEPTH:
            raise Unresolved
        if not self.is_node:
            return self._plain == other._plain
        ours, theirs = self._parts, other._parts
        return ours.keys() == theirs.keys() and all(
            part.same(theirs[key], depth + 1) for key, part in ours.items()
        )

    @property
    def _plain(self) -> object:
        if self.is_null or self.kind == STRING:
            return self.string
        if self.integer is not None:
            return self.bits, self.integer
        return "".join(self.statement.text(self.node).split())

    @property
    def _parts(self) -> dict[object, Metadata]:
        if not isinstance(self.node, ast.SpecialisedNode):
            return dict(enumerate(self.operands))
        return {
            (field.name.text if field.name else index, place): Metadata(
                self.module, self.statement, part
            )
            for index, field in enumerate(self.node.fields)
            for place, part in enumerate(field.values)
        }


def definition(module: Module, name: str) -> Statement[ast.MetadataDefinition]:
    found = module.find(name, ast.MetadataDefinition)
    if found is None or not is_sound(found.form):
        raise Unresolved
    return found


def named(module: Module, name: str) -> Metadata:
    """The node `!N`."""
    found = definition(module, name)
    return Metadata(module, found, found.node.metadata)


def listed(module: Module, name: str) -> list[Metadata]:
    """The operands of named metadata, which may be written in several parts."""
    items = []
    for part in module.find_all(name, ast.Node):
        if not isinstance(part.node, ast.NamedMetadata) or not is_sound(part.form):
            raise Unresolved
        items += [Metadata(module, part, operand) for operand in part.node.operands]
    return items


@cache
def word_value(word: str) -> int:
    if word in ("true", "false"):
        return int(word == "true")
    return next(family[word].value for family in words().values() if word in family)


@per_form
def _fields(form: Form) -> dict[tuple[ast.Node, str], ast.Field]:
    return {
        (node, field.name.text): field
        for node in form.all(ast.SpecialisedNode)
        if node.kind.text in node_kinds()
        for field in node.fields
        if field.name
    }


def global_behind(item: Metadata, aliases: bool = False) -> str | None:
    """The global that a value names, through casts and perhaps aliases."""
    statement, value = item.statement, item.value
    seen = set()
    while True:
        while isinstance(value, ast.ConstantExpression) and isinstance(value.operation, ast.Cast):
            value = value.operation.operand
        if not isinstance(value, ast.GlobalRef):
            return None
        name = statement[value]
        alias = item.module.find(name, ast.Alias) if aliases and name not in seen else None
        if alias is None or alias.node.keyword.text != "alias":
            return name
        seen.add(name)
        statement, value = alias, alias.node.target
