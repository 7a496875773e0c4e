"""The nodes of a statement.

Nodes belong to a form, which many statements share. So they hold no names, only the index of the
slot that does, and their offsets mean something only through `Statement.span`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from typing import TypeVar, dataclass_transform

from ll_lsp.llvm import keywords, opcodes
from ll_lsp.llvm.types import FunctionType, Type

_T = TypeVar("_T")
_OPCODES = {opcode.value: opcode for opcode in opcodes.Opcode}


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def _node(cls: type[_T]) -> type[_T]:
    cls.__doc__ = cls.__doc__ or cls.__name__  # Or else one is worked out, which is slow.
    return dataclass(eq=False, repr=False, match_args=False)(cls)


class Node:
    start = 0
    end = 0

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"


@cache
def exact_kinds(kinds: type | tuple[type, ...]) -> frozenset[type]:
    """These and their subclasses. Looking a node's class up is quicker than `isinstance`."""
    classes = [each for each in globals().values() if type(each) is type]
    return frozenset(each for each in classes if issubclass(each, kinds))


def between(start: int, end: int) -> Node:
    """A bare stretch of a form, for a finding or an edit that no one node covers."""
    node = Node()
    node.start, node.end = start, end
    return node


class Word(Node):
    """A token."""

    slot = -1
    inner: tuple[Word, ...] = ()
    """For a parenthesised list that the grammar leaves to the rules: the tokens inside."""

    def __init__(self, type: str, text: str, start: int, end: int) -> None:
        self.type = type
        """The grammar's terminal."""
        self.text = text
        self.start = start
        self.end = end


@_node
class Slot(Node):
    slot: int


class Name(Slot):
    """A name where it is defined."""


class Symbol(Slot):
    """A use of a name that the module defines."""


class Text(Slot):
    """A string that differs from statement to statement."""


class NumberSlot(Slot):
    """A metadata field's integer."""


@_node
class String(Node):
    """A string that is part of the form."""

    value: str


@_node
class Number(Node):
    value: int


# Types


@_node
class TypeRef(Node):
    type: Type
    parts: tuple[TypeRef, ...] = ()
    """The types written inside it; `i8*` has its pointee here even where it is read as `ptr`."""
    starred: bool = False
    """Whether it is written as a typed pointer."""


class TypeName(Symbol):
    """The `%name` that a `TypeRef` consists of."""


@_node
class AddressSpace(Node):
    value: int
    symbol: str | None = None
    """The string that stands for the number."""


# Values


class Value(Node):
    type: Type | None = None
    """The type that its place gives it. None for a callee and an aliasee without one."""
    type_ref: TypeRef | None = None
    """That type's node, where it is written just before the value."""


class LocalRef(Value, Slot):
    """A use of an argument, an instruction's result or (with the type `label`) a block."""


class GlobalRef(Value, Symbol):
    pass


@_node
class Integer(Value):
    value: int


@_node
class Float(Value):
    text: str


@_node
class Keyword(Value):
    """`true`, `false`, `null`, `none`, `undef`, `poison` or `zeroinitializer`."""

    text: str


class CString(Value, Slot):
    pass


@_node
class Aggregate(Value):
    opener: str
    """`[`, `<`, `{` or `<{`."""
    elements: tuple[Value, ...]


@_node
class Splat(Value):
    element: Value


class BlockName(Slot):
    """A block of the function that its statement names."""


@_node
class BlockAddress(Value):
    function: GlobalRef
    block: BlockName


@_node
class GlobalWrapper(Value):
    """`dso_local_equivalent @f` or `no_cfi @f`."""

    keyword: Word
    target: GlobalRef


@_node
class PtrAuth(Value):
    operands: tuple[Value, ...]


@_node
class ConstantExpression(Value):
    operation: Instruction


@_node
class InlineAsm(Value):
    options: tuple[Word, ...]
    code: Text
    constraints: String


@_node
class Placeholder(Value):
    """What LLVM prints for an operand that it cannot name, such as `<badref>`."""

    text: str


@_node
class MetadataValue(Value):
    """A `metadata` argument."""

    metadata: Metadata


# Metadata


class Metadata(Node):
    pass


class MetadataRef(Metadata, Symbol):
    pass


class MetadataString(Metadata, Slot):
    pass


class MetadataNull(Metadata):
    pass


@_node
class ValueMetadata(Metadata):
    value: Value


@_node
class MetadataTuple(Metadata):
    elements: tuple[Metadata, ...]


@_node
class Field(Node):
    name: Word | None
    """None for the operands of `!DIExpression` and `!DIArgList`. Its text has no colon."""
    values: tuple[Node, ...]
    """One `Metadata`, `Text`, `Word`, `Number` or `NumberSlot`; several if joined by `|`."""


@_node
class SpecialisedNode(Metadata):
    kind: Word
    """Such as `!DILocation`."""
    fields: tuple[Field, ...]


@_node
class Attachment(Node):
    """It starts at its comma, if it has one."""

    kind: Word
    """Such as `!dbg`."""
    metadata: Metadata


# Attributes


@_node
class Attribute(Node):
    name: str
    word: Word
    arguments: Word | None = None
    """The parenthesised list, for all but `align`, `range` and the attributes that take a type."""
    type_ref: TypeRef | None = None
    numbers: tuple[Number, ...] = ()
    """Of `align`, `alignstack=` and `range`."""
    equals: bool = False
    """Whether it is written `name=N`, as in an attribute group."""


@_node
class StringAttribute(Node):
    key: str
    value: str | None


class GroupRef(Symbol):
    pass


Attributes = tuple[Attribute | StringAttribute | GroupRef, ...]


@_node
class Convention(Node):
    number: int
    word: Word


@_node
class Align(Node):
    """Of a memory instruction or a global variable. It starts at its comma."""

    literal: Number


# Instructions


@_node
class Instruction(Node):
    keyword: Word
    """Where its opcode is written."""
    opcode: opcodes.Opcode = field(init=False)
    flags: tuple[Word, ...] = field(default=(), kw_only=True)
    """Such as `nsw`, `inbounds`, `fast`, `volatile`, `atomic`, `weak` and `inalloca`."""
    result: Name | None = field(default=None, init=False)
    attachments: tuple[Attachment, ...] = field(default=(), init=False)
    constant: bool = field(default=False, init=False)
    """Whether it is the operation of a constant expression."""

    def __post_init__(self) -> None:
        self.opcode = _OPCODES[self.keyword.text]

    def has(self, flag: str) -> bool:
        return any(word.text == flag for word in self.flags)

    @property
    def is_terminator(self) -> bool:
        return self.opcode in opcodes.TERMINATORS

    @property
    def targets(self) -> tuple[Value, ...]:
        """The blocks that it can pass control to, once for each edge."""
        return ()


@_node
class Unary(Instruction):
    """`fneg` or `freeze`."""

    operand: Value


@_node
class Binary(Instruction):
    left: Value
    right: Value


@_node
class Compare(Instruction):
    predicate: Word
    left: Value
    right: Value


@_node
class Cast(Instruction):
    operand: Value
    to: TypeRef


@_node
class Select(Instruction):
    condition: Value
    if_true: Value
    if_false: Value


@_node
class ExtractElement(Instruction):
    vector: Value
    index: Value


@_node
class InsertElement(Instruction):
    vector: Value
    element: Value
    index: Value


@_node
class BitExtract(Instruction):
    type_ref: TypeRef
    source: Value
    offset: Value


@_node
class BitInsert(Instruction):
    source: Value
    value: Value
    offset: Value


@_node
class ShuffleVector(Instruction):
    left: Value
    right: Value
    mask: Value


@_node
class ExtractValue(Instruction):
    aggregate: Value
    indices: tuple[Number, ...]


@_node
class InsertValue(Instruction):
    aggregate: Value
    element: Value
    indices: tuple[Number, ...]


@_node
class InRange(Node):
    bounds: tuple[Number, ...]
    """Empty for the older marker on an index."""


@_node
class GetElementPtr(Instruction):
    source: TypeRef
    pointer: Value
    indices: tuple[Value, ...]
    in_range: InRange | None


@_node
class PhiEntry(Node):
    value: Value
    block: Value


@_node
class Phi(Instruction):
    type_ref: TypeRef
    entries: tuple[PhiEntry, ...]


@_node
class VaArg(Instruction):
    list: Value
    type_ref: TypeRef


@_node
class Alloca(Instruction):
    allocated: TypeRef
    count: Value | None
    align: Align | None
    space: AddressSpace | None


@_node
class Atomicity(Node):
    scope: String | None
    orderings: tuple[Word, ...]
    """Two for `cmpxchg`, else one."""


@_node
class Load(Instruction):
    type_ref: TypeRef
    pointer: Value
    atomicity: Atomicity | None
    align: Align | None


@_node
class Store(Instruction):
    value: Value
    pointer: Value
    atomicity: Atomicity | None
    align: Align | None


@_node
class Fence(Instruction):
    atomicity: Atomicity


@_node
class CmpXchg(Instruction):
    pointer: Value
    expected: Value
    replacement: Value
    atomicity: Atomicity
    align: Align | None


@_node
class AtomicRmw(Instruction):
    operation: Word
    pointer: Value
    value: Value
    atomicity: Atomicity
    align: Align | None


@_node
class Argument(Node):
    type_ref: TypeRef
    attributes: Attributes
    value: Value


@_node
class ArgumentList(Node):
    """It spans the parentheses."""

    items: tuple[Argument, ...]
    ellipsis: Word | None


@_node
class Bundle(Node):
    tag: String
    operands: tuple[Value, ...]


@_node
class Call(Instruction):
    """`call`, `invoke` or `callbr`."""

    tail: Word | None
    convention: Convention | None
    result_attributes: Attributes
    space: AddressSpace | None
    type_ref: TypeRef
    """The result type or the whole function type, as written."""
    signature: FunctionType
    callee: Value
    argument_list: ArgumentList
    attributes: Attributes
    bundles: tuple[Bundle, ...]
    destinations: tuple[Value, ...]
    """The normal destination, then the unwind destination or the indirect ones."""
    arguments: tuple[Argument, ...]

    @property
    def targets(self) -> tuple[Value, ...]:
        return self.destinations


@_node
class Clause(Node):
    keyword: Word
    """`catch` or `filter`."""
    value: Value


@_node
class LandingPad(Instruction):
    type_ref: TypeRef
    clauses: tuple[Clause, ...]


@_node
class FuncletPad(Instruction):
    """`catchpad` or `cleanuppad`."""

    parent: Value
    operands: tuple[Value, ...]


@_node
class Ret(Instruction):
    type_ref: TypeRef
    value: Value | None


@_node
class Resume(Instruction):
    value: Value


class Unreachable(Instruction):
    pass


@_node
class Jump(Instruction):
    """A terminator that names blocks."""

    destinations: tuple[Value, ...]

    @property
    def targets(self) -> tuple[Value, ...]:
        return self.destinations


@_node
class Br(Jump):
    condition: Value | None


@_node
class Switch(Jump):
    """Its first destination is the default; the others go with `cases`."""

    value: Value
    cases: tuple[Value, ...]


@_node
class IndirectBr(Jump):
    address: Value


@_node
class FuncletRet(Jump):
    """`catchret` or `cleanupret`; the latter has no destination if it unwinds to the caller."""

    pad: Value


@_node
class CatchSwitch(Jump):
    parent: Value
    handlers: tuple[Value, ...]
    unwind: Value | None


# Other statements of a body


@_node
class Label(Node):
    name: Name


@_node
class DebugRecord(Node):
    kind: Word
    """Such as `#dbg_value`."""
    operands: tuple[Metadata, ...]


@_node
class UseListOrder(Node):
    keyword: Word
    value: Value
    """For `uselistorder_bb`, the block as a `BlockAddress`."""
    indices: tuple[Number, ...]


class EndOfFunction(Node):
    pass


# Top-level entities


class Entity(Node):
    pass


@_node
class Definition(Entity):
    """An entity that defines the name in a slot."""

    name: Name


class ComdatRef(Symbol):
    pass


@_node
class Property(Node):
    """`section "x"`, `comdat($c)`, `gc "x"`, `personality ptr @p`, `sanitize_memtag` and so on."""

    keyword: Word
    value: String | ComdatRef | Value | None


@_node
class Global(Definition):
    """A variable, function, alias or ifunc."""

    keyword: Word
    """`global`, `constant`, `define`, `declare`, `alias` or `ifunc`."""
    modifiers: tuple[Word, ...]
    """Linkage, visibility, `dso_local`, `thread_local`, `unnamed_addr` and the like."""
    value_type: Type
    space: AddressSpace | None
    properties: tuple[Property, ...]
    attachments: tuple[Attachment, ...]

    def has(self, modifier: str) -> bool:
        return any(word.text == modifier for word in self.modifiers)

    def find(self, keyword: str) -> Property | None:
        for item in self.properties:
            if item.keyword.text == keyword:
                return item
        return None

    @property
    def linkage(self) -> str:
        written = (word.text for word in self.modifiers if word.text in keywords.LINKAGES)
        return next(written, "external")

    @property
    def is_declaration(self) -> bool:
        return self.keyword.text == "declare"


@_node
class Variable(Global):
    type_ref: TypeRef
    initializer: Value | None
    align: Align | None
    attributes: Attributes

    @property
    def is_declaration(self) -> bool:
        return self.initializer is None


@_node
class Alias(Global):
    """An alias or an ifunc."""

    type_ref: TypeRef
    target: Value


@_node
class Parameter(Node):
    type_ref: TypeRef
    attributes: Attributes
    name: Name | None


@_node
class ParameterList(Node):
    """It spans the parentheses."""

    items: tuple[Parameter, ...]
    ellipsis: Word | None


@_node
class FunctionHeader(Global):
    """A declaration, or a definition up to its `{`. Its `align N` is among its attributes."""

    convention: Convention | None
    result_attributes: Attributes
    result: TypeRef
    parameter_list: ParameterList
    attributes: Attributes
    signature: FunctionType
    parameters: tuple[Parameter, ...]


@_node
class TypeDefinition(Definition):
    body: TypeRef | None
    """None for `opaque`."""


@_node
class Comdat(Definition):
    kind: Word


@_node
class AttributeGroup(Definition):
    attributes: Attributes


@_node
class MetadataDefinition(Definition):
    distinct: Word | None
    metadata: MetadataTuple | SpecialisedNode


@_node
class SummaryEntry(Definition):
    kind: Word


class SummaryRef(Symbol):
    pass


@_node
class NamedMetadata(Entity):
    name: Word
    """Such as `!llvm.module.flags`."""
    operands: tuple[Metadata, ...]


@_node
class Directive(Entity):
    keyword: Word
    """`triple`, `datalayout`, `source_filename`, `asm` or `deplibs`."""
    value: Text | None
    target: str = ""
    """The string of a `triple` or a `datalayout`, which can show the release."""


@_node
class Broken(Node):
    """A statement that does not parse."""

    message: str
    culprit: Node
    opening: str
    """Its opcode or first keyword, or what stands in that place."""
    name: Name | None
    """What it evidently meant to define."""
    opens_body: bool
    """Whether it evidently meant to start a function's body."""
    expected: tuple[str, ...] = ()
    """The keywords and punctuation that could have come next."""
    incomplete: bool = False
    """Whether something is missing after the culprit, rather than wrong with it."""


class MissingHeader(Broken):
    """It stands before instructions that were pasted without their function, and has no text."""
