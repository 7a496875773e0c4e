"""Guesses the fields of undefined structs from the way that they are used."""

from collections.abc import Iterable

from ll_lsp.analysis.accesses import footprint
from ll_lsp.analysis.pointers import address_of
from ll_lsp.llvm import types
from ll_lsp.llvm.types import I8, I32, ArrayType, NamedType, StructType, Type
from ll_lsp.model import Instruction, Module, attributes
from ll_lsp.model import attribute_arguments as arguments
from ll_lsp.model.bodies import statements_in
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import constant_index, step_into
from ll_lsp.syntax import Statement, ast

_MAX_FIELDS = 10_000


class _Guess:
    """What is known of one type: all of it, some of its fields, or its elements."""

    def __init__(self) -> None:
        self.exact: Type | None = None
        self.members: dict[int, _Guess] = {}
        self.element: _Guess | None = None
        self.extent = 0
        """How many bytes of a stack slot of this type are accessed."""

    def struct(self, module: Module) -> Type:
        if self.exact:
            return self.exact
        guessed = self.type()
        fields = guessed.fields if isinstance(guessed, StructType) else (guessed,)
        size = size_of(module, StructType(fields, False))
        lacking = self.extent - (size.allocated if size else 0)
        return StructType((*fields, ArrayType(lacking, I8)) if lacking > 0 else fields, False)

    def type(self) -> Type:
        if self.exact and not (self.members or self.element):
            return self.exact
        count = max(self.members, default=0) + 1
        if self.element:
            return ArrayType(count, self.element.type())
        if not self.members:
            return I32  # A narrower one would often leave later fields misaligned.
        return StructType(tuple(self.members.get(i, _Guess()).type() for i in range(count)), False)


def guessed_structs(module: Module, missing: list[str]) -> dict[str, Type]:
    """A body for each name, with which all of its uses are valid."""
    guesser = _Guesser(module, missing)
    for chunk in module.chunks if missing else ():
        for statement in statements_in(module, chunk):
            for node in statement.form.nodes:
                guesser.learn(statement, node)
    return {name: guess.struct(module) for name, guess in guesser.named.items()}


class _Guesser:
    def __init__(self, module: Module, missing: list[str]) -> None:
        self._module = module
        self.named = {name: _Guess() for name in missing}

    def learn(self, statement: Statement, node: ast.Node) -> None:
        instruction = statement if isinstance(statement, Instruction) else None
        result = instruction if node is statement.node else None
        match node:
            case ast.Aggregate(type=NamedType(name=name)) if name in self.named:
                fields = tuple(element.type or I8 for element in node.elements)
                self.named[name].exact = StructType(fields, node.opener == "<{")
            case ast.GetElementPtr():
                reached = self._follow(node.source.type, node.indices[1:])
                if reached and result and not reached.exact:
                    reached.exact = _accessed_type(result)
            case ast.ExtractValue() | ast.InsertValue():
                indices = [_field_index(index.value) for index in node.indices]
                if reached := self._follow(node.aggregate.type, indices):
                    written = node.element.type if isinstance(node, ast.InsertValue) else None
                    reached.exact = written or _used_type(result) or reached.exact
        if result:
            self._learn_extent(result)

    def _learn_extent(self, instruction: Instruction) -> None:
        reached = [(access.pointer, access.size) for access in footprint(instruction).accesses]
        if isinstance(instruction.node, ast.Call):
            reached += [(each.value, _dereferenceable(each)) for each in instruction.node.arguments]
        for pointer, size in reached:
            base, offset = address_of(instruction, pointer)
            if isinstance(base, Instruction) and isinstance(base.node, ast.Alloca):
                held = base.node.allocated.type
                while isinstance(held, ArrayType):
                    held = held.element
                if isinstance(held, NamedType) and (guess := self.named.get(held.name)):
                    guess.extent = max(guess.extent, (offset or 0) + (size or 0))

    def _follow(self, start: Type | None, indices: Iterable[ast.Value]) -> _Guess | None:
        """The part of a missing struct that some indices lead to, if they lead into one."""
        known, guess = start, None
        for index in indices:
            if guess is None and isinstance(known, NamedType):
                guess = self.named.get(known.name)
            if guess is None:
                known = known and step_into(self._module, known, index)
                continue
            field = constant_index(index)
            if index.type is I32 and field is not None and 0 <= field < _MAX_FIELDS:
                guess = guess.members.setdefault(field, _Guess())
            else:
                guess.element = guess.element or _Guess()
                guess = guess.element
        return guess


def _dereferenceable(argument: ast.Argument) -> int | None:
    attribute = attributes.find(argument.attributes, "dereferenceable")
    return arguments.readable(arguments.byte_count, attribute) if attribute else None


def _field_index(value: int) -> ast.Value:
    index = ast.Integer(value)
    index.type = I32
    return index


def _used_type(value: Instruction | None) -> Type | None:
    return next((use.value.type for use in value.uses if use.value.type), None) if value else None


def _accessed_type(address: Instruction) -> Type | None:
    pointer = _used_type(address)
    if isinstance(pointer, types.PointerType) and pointer.pointee:
        return pointer.pointee
    for use in address.uses:
        node = use.user.node
        if isinstance(node, ast.Load | ast.Store) and node.pointer is use.value:
            accessed = node.type_ref.type if isinstance(node, ast.Load) else node.value.type
            # A named type might be the struct itself, which cannot be its own field.
            return accessed if accessed and not isinstance(accessed, NamedType) else None
    return None
