"""A function's body: its blocks, instructions, names and edges."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar, cast

from ll_lsp.lazy import cached_property
from ll_lsp.llvm.opcodes import Opcode
from ll_lsp.llvm.types import LABEL, Type
from ll_lsp.model import attributes
from ll_lsp.model.attributes import AttributeSet
from ll_lsp.model.dominators import DominatorTree
from ll_lsp.model.module import Module
from ll_lsp.model.operands import Callee, Header, Operand, Use, as_kind
from ll_lsp.syntax import Span, Statement, ast
from ll_lsp.syntax.lookalikes import Lookalikes
from ll_lsp.syntax.statement import N_co

N = TypeVar("N", bound=ast.Node)

_INDEX = attrgetter("index")
_EXACT_KINDS = {k for k in vars(ast).values() if isinstance(k, type) and not k.__subclasses__()}
_LISTS = attrgetter("instructions", "successors", "predecessors")


class _Used:
    """An argument, a block or an instruction, as a value that instructions use."""

    __slots__ = ()

    @property
    def module(self) -> Module:
        return cast("Local", self).function.module

    @property
    def uses(self) -> list[Use]:
        """The operands that name it, in order, with those in metadata and debug records."""
        local = cast("Local", self)
        return local.function.uses.get(local.name or "", [])

    @property
    def users(self) -> list[Instruction]:
        """The instruction of each of its `uses`, once."""
        return list(dict.fromkeys([use.user for use in self.uses]))


class Instruction(Statement[N_co], _Used):
    """A statement of a body other than a label. It may be a debug record, or broken."""

    __slots__ = ("block", "index", "name", "type")

    block: Block
    index: int
    """Its place in `Function.statements`."""
    name: str | None
    """The written or implicit name of its result."""
    type: Type | None
    """None if unknown."""

    @property
    def function(self) -> Function:
        return self.block.function

    @property
    def module(self) -> Module:
        return self.block.function.module

    @property
    def opcode(self) -> Opcode | None:
        """Its opcode; None for a debug record, a use-list order or a broken statement."""
        node = self.node
        return node.opcode if isinstance(node, ast.Instruction) else None

    @property
    def operands(self) -> list[Operand]:
        """Its operands as they are written, with blocks and a call's callee among them."""
        return [Operand(self, value) for value in self.form.operands]

    def operand(self, value: ast.Value) -> Operand:
        """The operand for one of its node's values, as in `load.operand(load.node.pointer)`."""
        return Operand(self, value)

    @property
    def callee_name(self) -> str:
        """The global that a call names directly, declared or not; else empty."""
        node: ast.Node = self.node
        if type(node) is ast.Call and type(node.callee) is ast.GlobalRef:
            return self.slots[node.callee.slot]
        return ""

    @property
    def callee(self) -> Callee | None:
        """The one function that a call is certain to name, through aliases and casts."""
        module, name = self.block.function.module, self.callee_name
        if name and (header := module.find(name, ast.FunctionHeader)):
            return Callee(module, header, True)
        node = self.node
        return Callee.behind(Operand(self, node.callee)) if isinstance(node, ast.Call) else None

    @property
    def called_function(self: Instruction[ast.Call]) -> Header | None:
        """A direct callee of the call's own type. Only its attributes count for the verifier."""
        node = self.node
        if type(node.callee) is not ast.GlobalRef:
            return None
        header = self.block.function.module.find(self.slots[node.callee.slot], ast.FunctionHeader)
        return header if header and header.node.signature is node.signature else None

    @property
    def function_attributes(self: Instruction[ast.Call]) -> AttributeSet:
        """A call's own, without its callee's."""
        return attributes.function_attributes(self.module, self)

    def argument_attribute(
        self: Instruction[ast.Call], position: int, name: str
    ) -> ast.Attribute | None:
        """An attribute of a call's argument, or else of the parameter that it is passed for."""
        if found := attributes.find(self.node.arguments[position].attributes, name):
            return found
        callee = self.called_function
        parameters = callee.node.parameters[position : position + 1] if callee else ()
        return attributes.find(parameters[0].attributes, name) if parameters else None

    @property
    def name_node(self) -> ast.Name | None:
        node = self.node
        if isinstance(node, ast.Broken):
            return node.name
        return node.result if isinstance(node, ast.Instruction) else None

    @property
    def name_span(self) -> Span:
        """Its name, or the whole of it if no name is written."""
        return self.span(self.name_node)


class Argument(_Used):
    def __init__(self, function: Function, index: int, node: ast.Parameter) -> None:
        self.function = function
        self.header = function.header
        self.index = index
        self.node = node
        self.name = ""
        self.type = node.type_ref.type

    @cached_property
    def attributes(self) -> AttributeSet:
        return AttributeSet(self.node.attributes)

    @property
    def name_node(self) -> ast.Name | None:
        return self.node.name

    @property
    def name_span(self) -> Span:
        return self.header.span(self.name_node or self.node)


class Block(_Used):
    type = LABEL

    def __init__(
        self, function: Function, name: str, label: Statement[ast.Label] | None, index: int
    ) -> None:
        self.function = function
        self.name = name
        self.label = label
        self.index = index
        self.instructions: list[Instruction] = []
        """Without debug records. The last is the terminator, if the block has one."""
        self.terminated = False
        self.successors: list[Block] = []
        """Once for each edge."""
        self.predecessors: list[Block] = []
        """Once for each edge."""

    @property
    def terminator(self) -> Instruction | None:
        return self.instructions[-1] if self.terminated else None

    @property
    def phis(self) -> list[Instruction[ast.Phi]]:
        found = [i for i in self.instructions if isinstance(i.node, ast.Phi)]
        return cast("list[Instruction[ast.Phi]]", found)

    @property
    def first_non_phi(self) -> Instruction | None:
        return next((i for i in self.instructions if not isinstance(i.node, ast.Phi)), None)

    @property
    def first_statement(self) -> Instruction:
        """Debug records count too. The block must not be empty."""
        statements = self.function.statements
        return statements[bisect_left(statements, self.index, key=lambda s: s.block.index)]

    @property
    def name_node(self) -> ast.Name | None:
        return self.label.node.name if self.label else None

    @property
    def name_span(self) -> Span:
        if self.label:
            return self.label.span(self.name_node)
        return (self.instructions[0] if self.instructions else self.function.header).span()


Local = Argument | Block | Instruction


class Misnumbered(NamedTuple):
    local: Local
    expected: int


class Function:
    """Built by `ll_lsp.model.bodies`."""

    def __init__(self, module: Module, header: Statement, name: str, end: Statement | None) -> None:
        self.module = module
        self.header = header
        self._start = header.placed(header.chunk)
        """It stays with the body, whereas `header` follows its text through an edit."""
        self.node = header.node if isinstance(header.node, ast.FunctionHeader) else None
        """None if the header is broken."""
        self.is_excerpt = isinstance(header.node, ast.MissingHeader)
        """Whether it is only some instructions, which may come from any blocks in any order."""
        self.name = name
        self.end = end
        """Its `}`."""
        self.arguments: list[Argument] = []
        self.blocks: list[Block] = []
        self.statements: list[Instruction] = []
        """Instructions, debug records, use-list orders and broken statements, in order."""
        self.by_kind: dict[type, list[Instruction]] = defaultdict(list)
        """The same, by the exact kind of their nodes. Read it with `get`."""
        self.locals: dict[str, Local] = {}
        """The first definition of each name."""
        self.redefinitions: list[Local] = []
        self.misnumbered: list[Misnumbered] = []
        self.damaged = False
        """Whether the header or any statement is broken."""
        self.names_known = True
        """False if a broken statement may have been meant to define a name that we cannot see."""
        self.edges_known = True
        """False if a terminator or its target is missing or broken: trust no dominator then."""

    @property
    def function_attributes(self) -> AttributeSet:
        header = as_kind(self.header, ast.FunctionHeader)
        return attributes.function_attributes(self.module, header) if header else AttributeSet()

    @property
    def result_attributes(self) -> AttributeSet:
        return AttributeSet(self.node.result_attributes if self.node else ())

    def all(self, kind: type[N] | tuple[type[N], ...]) -> list[Instruction[N]]:
        by_kind: dict[Any, list[Any]] = self.by_kind
        if kind in _EXACT_KINDS:
            return by_kind[kind].copy() if kind in by_kind else []
        found = []
        for own in ast.exact_kinds(cast(type, kind)).intersection(by_kind):
            found += by_kind[own]
        found.sort(key=_INDEX)
        return found

    def definition(self, user: Statement, value: ast.Node) -> Local | None:
        """What an operand names; None for a constant, a global or an undefined name."""
        return self.locals.get(user.slots[value.slot]) if type(value) is ast.LocalRef else None

    def defining(self, user: Statement, value: ast.Node, kind: type[N]) -> Instruction[N] | None:
        """The instruction that an operand names, if it is of that kind."""
        found = self.definition(user, value)
        matches = type(found) is Instruction and isinstance(found.node, kind)
        return found if matches else None  # type: ignore[return-value]

    def block(self, user: Statement, value: ast.Node) -> Block | None:
        found = self.definition(user, value)
        return found if isinstance(found, Block) else None

    @cached_property
    def uses(self) -> dict[str, list[Use]]:
        """The uses of each name, defined or not, with those in metadata and debug records."""
        uses: dict[str, list[Use]] = defaultdict(list)
        new = tuple.__new__  # A named tuple's own constructor takes twice as long.
        for user in self.statements:
            for ref in user.form.local_uses:
                uses[user.slots[ref.slot]].append(new(Operand, (user, ref)))
        return dict(uses)

    @cached_property
    def names_in_broken(self) -> set[str]:
        """The slots of broken statements, any of which may be a use that `uses` lacks."""
        broken = [*self.all(ast.Broken), *([] if self.node else [self.header])]
        return {slot for statement in broken for slot in statement.slots}

    @cached_property
    def has_dangling_uses(self) -> bool:
        return not self.uses.keys() <= self.locals.keys()

    @cached_property
    def highest_number(self) -> int:
        return max((int(name[1:]) for name in self.locals if name[1:].isdigit()), default=-1)

    @property
    def doubtful_uses(self) -> list[Use]:
        """All uses but the many whose name has the written type and is plainly defined in time."""
        return self._survey[0]

    @property
    def use_counts(self) -> list[int]:
        """By index, how many uses name each statement."""
        return self._survey[1]

    @cached_property
    def _survey(self) -> tuple[list[Use], list[int]]:
        find, doubtful, counts = self.locals.get, [], [0] * len(self.statements)
        entry = self.blocks[0] if self.blocks else None
        invoke = entry and entry.terminator
        for user in self.statements:
            for ref in user.form.local_uses:
                found = find(user.slots[ref.slot])
                if type(found) is not Instruction:
                    is_in_time = True
                else:
                    counts[found.index] += 1
                    if found.block is user.block:
                        is_in_time = found.index < user.index and type(user.node) is not ast.Phi
                    else:
                        is_in_time = found.block is entry and found is not invoke
                if not (is_in_time and found is not None and found.type is ref.type):
                    doubtful.append(Operand(user, ref))
        return doubtful, counts

    @cached_property
    def dominators(self) -> DominatorTree[Block]:
        return DominatorTree(self.blocks)

    @cached_property
    def value_names(self) -> Lookalikes:
        return Lookalikes(n for n, local in self.locals.items() if not isinstance(local, Block))

    @cached_property
    def block_names(self) -> Lookalikes:
        """The blocks' names but the entry's, as nothing may branch to it."""
        return Lookalikes(b.name for b in self.blocks[1:] if self.locals.get(b.name) is b)

    @cached_property
    def orphans(self) -> list[Block]:
        """The blocks, other than the entry, that nothing branches to."""
        return [block for block in self.blocks[1:] if not block.predecessors]

    def parts(self) -> Iterator[object]:
        """Everything that a caller can hold the function by. See `store/ownership.py`."""
        lists = self.arguments, self.blocks, self.statements, self.redefinitions, self.misnumbered
        tables = self, self.locals, self.by_kind, *self.by_kind.values(), *self.misnumbered
        return chain(tables, lists, *lists[:3], chain.from_iterable(map(_LISTS, self.blocks)))

    def dismantle(self) -> None:
        """Breaks its cycles. Only the store calls this, once nothing holds any of its `parts`."""
        self.module.store.held.spare = self.statements
        for block in self.blocks:
            del block.instructions, block.successors, block.predecessors
        vars(self).clear()

    @property
    def span(self) -> Span:
        last = self.end or (self.statements[-1] if self.statements else self._start)
        return self._start.span().to(last.span())
