"""`parse`, and read-only views of the model."""

from __future__ import annotations

from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.api.source import InputError, read, reading_linked_files
from ll_lsp.lazy import cached_property
from ll_lsp.llvm import conventions
from ll_lsp.llvm.types import Type
from ll_lsp.model import Document, Header, Operand, as_kind
from ll_lsp.model import function as model
from ll_lsp.model.attributes import function_attributes
from ll_lsp.model.bodies import all_functions, function_of
from ll_lsp.model.program import Program
from ll_lsp.model.value_types import global_type
from ll_lsp.rules.verify.unreadable_file import why_not_ir
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Span, Statement, ast
from ll_lsp.workspace.links import Links
from ll_lsp.workspace.programs import program_on_disk

_Definition = model.Argument | model.Block | Statement


def parse(source: object, llvm_version: int | str | None = None) -> Module:
    """One module, which need not be valid: `check` tells whether it is."""
    given = read(source, llvm_version)
    document = given.document
    if unreadable := why_not_ir(document):
        raise InputError(f"{given.name}: {unreadable}")
    if len(document.modules) != 1:
        what = "a pass log" if document.log else f"{len(document.modules)} modules"
        raise InputError(f"{given.name}: expected one module, found {what}")
    return Module(document, given.name, given.links)


class Module:
    """Only `parse` makes these objects. Two for the same thing are equal."""

    def __init__(self, document: Document, name: str, links: Links | None) -> None:
        self._buffer, (self._model,) = document.buffer, document.modules
        self._document, self._name, self._links = document, name, links

    @cached_property
    def _program(self) -> Program:
        with reading_linked_files():
            return program_on_disk(self._name, self._document, self._links)

    @property
    def functions(self) -> list[Function]:
        """Definitions and declarations, in order."""
        return [Function(self, header) for header in self._model.entities(ast.FunctionHeader)]

    def _line(self, span: Span) -> int:
        return self._buffer.range(span).start.line + 1

    def _value(self, operand: Operand) -> Value:
        found = operand.definition
        if isinstance(found, model.Block):
            return Block(self, found)
        if isinstance(found, model.Instruction):
            return Instruction(self, found)
        if header := as_kind(found, ast.FunctionHeader):
            return Function(self, header)
        return Value(self, found) if found else _Written(self, operand)


class Value:
    """A parameter, a global or a constant, and the base of the other kinds of value."""

    def __init__(self, module: Module, definition: _Definition | None) -> None:
        self._module, self._definition = module, definition

    @property
    def name(self) -> str | None:
        """With its sigil, as in `%5` and `@main`. None for a constant or a void instruction."""
        found = self._definition
        if isinstance(found, model.Argument | model.Block | model.Instruction):
            return found.name
        return key_of(found) if found else None

    @property
    def type(self) -> str | None:
        """As LLVM spells it. None where broken IR leaves it unknown."""
        found = self._definition
        if isinstance(found, model.Argument | model.Block | model.Instruction):
            return _spelled(found.type)
        return _spelled(global_type(self._module._model, self.name or ""))

    @property
    def line(self) -> int:
        """Where it is defined or, for a constant, written. It counts from 1."""
        return self._module._line(self._span)

    @property
    def text(self) -> str:
        """As written: an instruction, a parameter, a label, a header or a constant."""
        return self._span.text

    @property
    def users(self) -> list[Instruction]:
        """The instructions that use it, in order, each once. Debug info is no use."""
        found, name = self._definition, self.name
        if isinstance(found, model.Argument | model.Block | model.Instruction):
            users = found.users
        else:
            functions = all_functions(self._module._model, name) if found and name else ()
            users = [s for function in functions for s in function.statements if name in s.slots]
        return [Instruction(self._module, user) for user in users if _is_real(user)]

    @property
    def _span(self) -> Span:
        found = self._definition
        assert found is not None
        if isinstance(found, model.Argument):
            return found.header.span(found.node)
        return found.name_span if isinstance(found, model.Block) else found.span()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Value) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> object:
        return self._definition

    def __repr__(self) -> str:
        kind = "Value" if type(self) is _Written else type(self).__name__
        return f"<{kind} {self.name or self.text}, line {self.line}>"


def _spelled(type_: Type | None) -> str | None:
    return None if type_ is None else str(type_)


def _is_real(user: model.Instruction[ast.Node]) -> bool:
    return not is_debug_statement(user) and not isinstance(user.node, ast.UseListOrder)


class _Written(Value):
    """An operand that nothing defines: a constant, or an undefined name."""

    def __init__(self, module: Module, operand: Operand) -> None:
        super().__init__(module, None)
        self._operand = operand

    @property
    def name(self) -> str | None:
        user, value = self._operand
        return user[value] if isinstance(value, ast.LocalRef | ast.GlobalRef) else None

    @property
    def type(self) -> str | None:
        return _spelled(self._operand.type)

    @property
    def users(self) -> list[Instruction]:
        return [Instruction(self._module, self._operand.user)]

    @property
    def _span(self) -> Span:
        return self._operand.span

    @property
    def _key(self) -> object:
        return self._operand


class Function(Value):
    """A definition or a declaration."""

    _definition: Header

    @property
    def is_declaration(self) -> bool:
        return self._definition.node.is_declaration

    @property
    def arguments(self) -> list[Value]:
        """Its parameters. A declaration has none that could be used."""
        body = function_of(self._module._model, self._definition)
        return [Value(self._module, each) for each in body.arguments] if body else []

    @property
    def blocks(self) -> list[Block]:
        body = function_of(self._module._model, self._definition)
        return [Block(self._module, each) for each in body.blocks] if body else []

    @property
    def calling_convention(self) -> str:
        """Such as `ccc` or `fastcc`."""
        return conventions.spelling(convention_of(self._definition.node))

    @property
    def attributes(self) -> frozenset[str]:
        """The names of its function attributes, groups included. A string's has its quotes."""
        return frozenset(function_attributes(self._module._model, self._definition).by_name)


class Block(Value):
    _definition: model.Block

    @property
    def instructions(self) -> list[Instruction]:
        """Without debug records."""
        return [Instruction(self._module, each) for each in self._definition.instructions]

    @property
    def successors(self) -> list[Block]:
        """Once for each edge."""
        return [Block(self._module, each) for each in self._definition.successors]

    @property
    def predecessors(self) -> list[Block]:
        """Once for each edge."""
        return [Block(self._module, each) for each in self._definition.predecessors]


class Instruction(Value):
    _definition: model.Instruction[ast.Node]

    @property
    def block(self) -> Block:
        return Block(self._module, self._definition.block)

    @property
    def opcode(self) -> str | None:
        """Such as `call`. None for a line that does not parse."""
        opcode = self._definition.opcode
        return opcode and opcode.value

    @property
    def operands(self) -> list[Value]:
        """In the order in which they are written, with blocks and a call's callee among them."""
        return list(map(self._module._value, self._definition.operands))

    @property
    def callee(self) -> Function | None:
        """The function that a call is certain to name, through casts and aliases."""
        callee = self._definition.callee
        return callee and Function(self._module, callee.header)
