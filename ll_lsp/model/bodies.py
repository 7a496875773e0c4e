"""Builds functions from their statements, and finds them in a module."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import chain, repeat
from typing import Any

from ll_lsp.llvm import features, keywords, opcodes
from ll_lsp.llvm.types import VOID, Type
from ll_lsp.model.function import Argument, Block, Function, Instruction, Local, Misnumbered
from ll_lsp.model.module import Module, derived, while_held
from ll_lsp.model.value_types import NEEDING_THE_MODULE, evident_type, result_type
from ll_lsp.store.outline import Body, key_of
from ll_lsp.syntax import Chunk, Form, Statement, ast, per_chunk, per_form, per_pattern
from ll_lsp.syntax.name_search import digest_bit, globals_digest, may_mention

HIGHEST_NUMBER = 2**32 - 1


def functions_in(module: Module, chunk: Chunk) -> list[Function]:
    """A chunk's functions. Each stays the same object while anyone holds it, until an edit."""
    held, bodies = module.store.held, enumerate(module.store.bodies(chunk))
    return [held.function(chunk, i, partial(_build, module, chunk, body)) for i, body in bodies]


def statements_in(module: Module, chunk: Chunk) -> list[Statement]:
    """A chunk's entities, then the statements of its bodies other than labels."""
    statements = [*module.section(chunk).entities]
    for function in functions_in(module, chunk):
        statements += function.statements
    return statements


@while_held
def statements_by_form(module: Module, chunk: Chunk) -> dict[Form, list[Statement]]:
    """`statements_in`, for a check that has work to do for only some forms."""
    groups = defaultdict(list)
    for statement in statements_in(module, chunk):
        groups[statement.form].append(statement)
    return groups


def function_named(module: Module, name: str) -> Function | None:
    header = module.lookup(name)
    return function_of(module, header) if header else None


def function_of(module: Module, header: Statement) -> Function | None:
    """The body that goes with a header; None for a declaration."""
    node = header.node
    if isinstance(node, ast.Global) and node.keyword.text != "define":
        return None
    return next((f for f in functions_in(module, header.chunk) if f.header is header), None)


def all_functions(module: Module, mentioning: str | None = None) -> Iterator[Function]:
    """With a name, passes over most of the functions that do not mention it, unread."""
    for chunk in chunks_mentioning(module, mentioning) if mentioning else module.all_chunks():
        yield from functions_in(module, chunk)


@derived
def chunks_mentioning(module: Module, name: str) -> list[Chunk]:
    """The chunks that `may_mention` a name."""
    chunks = _chunks_with_bit(module, digest_bit(name)) if name[0] == "@" else module.all_chunks()
    return [chunk for chunk in chunks if may_mention(chunk, name)]


@derived
def _chunks_with_bit(module: Module, bit: int) -> list[Chunk]:
    """However many names are searched for, there are only so many bits."""
    return [chunk for chunk in module.all_chunks() if globals_digest(chunk) >> bit & 1]


def chunks_mentioning_any(module: Module, names: list[str]) -> list[Chunk]:
    wanted = {chunk for name in names for chunk in chunks_mentioning(module, name)}
    return list(filter(wanted.__contains__, module.chunks))


@derived
def addressed_blocks(module: Module) -> dict[str, list[Chunk]]:
    """For each function, the chunks with a `blockaddress` or `uselistorder_bb` of its blocks."""
    found: dict[str, list[Chunk]] = {}
    for chunk in filter(_may_address_blocks, module.all_chunks()):
        statements = statements_in(module, chunk)
        for name in {s[a.function] for s in statements for a in s.form.all(ast.BlockAddress)}:
            found.setdefault(name, []).append(chunk)
    return found


def addressed_names(module: Module, function: Function) -> set[str]:
    """The names that a `blockaddress` gives for blocks of a function."""
    chunks = addressed_blocks(module).get(function.name, ())
    return {
        statement[address.block]
        for chunk in chunks
        for statement in statements_in(module, chunk)
        for address in statement.form.all(ast.BlockAddress)
        if statement[address.function] == function.name
    }


@per_chunk
def _may_address_blocks(chunk: Chunk) -> bool:
    return "blockaddress" in chunk.text or "uselistorder_bb" in chunk.text


def _build(module: Module, chunk: Chunk, body: Body) -> Function:
    return _Builder(module, module.section(chunk).entities[body.header], body).function


_Role = tuple[int | None, Type | None, bool, bool, bool]
"""What the statements of one form are to their function: the slot of their name, their type, and
whether they take a number, are instructions and end a block. A plain tuple is quickest to unpack.
"""
_NO_INSTRUCTION: _Role = None, VOID, False, False, False


def _role_with(node: ast.Instruction, type_: Type | None) -> _Role:
    slot = node.result.slot if node.result else None
    return slot, type_, type_ is not VOID, True, node.is_terminator


@per_form
def _evident_role(form: Form) -> _Role | None:
    node = form.node
    if isinstance(node, ast.Instruction):
        return None if type(node) in NEEDING_THE_MODULE else _role_with(node, evident_type(node))
    return None if isinstance(node, ast.Broken) else _NO_INSTRUCTION


@per_pattern
def _target_slots(form: Form) -> list[int | None]:
    """For each edge of a terminator; None where its target is not known."""
    if not isinstance(form.node, ast.Instruction):
        return [None]
    return [each.slot if isinstance(each, ast.LocalRef) else None for each in form.node.targets]


class _Builder:
    def __init__(self, module: Module, header: Statement, body: Body) -> None:
        self._module = module
        self.function = Function(module, header, key_of(header), body.end)
        self._next = 0
        self._counted = True
        """False after a broken statement, which may or may not have taken a number."""
        self._implicit: set[str] = set()
        self._roles: dict[Form, _Role] = {}
        spare, module.store.held.spare = module.store.held.spare, []
        self._blanks: Iterator[Instruction] = chain(spare, map(object.__new__, repeat(Instruction)))
        self._take_parameters()
        for start, statements in body.parts:
            self._take_statements(start, statements)
        self._link()

    def _take_parameters(self) -> None:
        function = self.function
        header = function.header
        if function.node is None:
            function.damaged, function.names_known, self._counted = True, False, False
            function.edges_known = not function.is_excerpt
            return
        for index, parameter in enumerate(function.node.parameters):
            argument = Argument(function, index, parameter)
            written = header[parameter.name] if parameter.name else None
            argument.name = self._define(written, argument)
            function.arguments.append(argument)

    def _take_statements(self, start: int, statements: list[Statement]) -> None:
        function = self.function
        roles, chunk, blank = self._roles, function.header.chunk, self._blanks.__next__
        body, locals_, by_kind = function.statements, function.locals, function.by_kind
        block = function.blocks[-1] if function.blocks else None
        for statement in statements:
            kind = type(statement.node)
            if kind is ast.Label:
                label: Statement[Any] = statement
                block = self._open(label if label.chunk is chunk else label.placed(chunk, start))
                continue
            form = statement.form
            if not (role := roles.get(form)):
                role = roles[form] = _evident_role(form) or self._role(form)
            name_slot, type_, takes_number, is_instruction, terminates = role
            if block is None or (block.terminated and self._starts_block(statement.node)):
                block = self._open(None)
            new = blank()
            new.chunk, new.form, new.node = chunk, form, form.node
            new.slots = statement.slots
            new.at = statement.at + start if start else statement.at  # A sum is one more object.
            new.block, new.index, new.type = block, len(body), type_
            new.name = None
            body.append(new)
            by_kind[kind].append(new)
            if name_slot is not None:
                name = new.name = statement.slots[name_slot]
                if locals_.setdefault(name, new) is not new:
                    self._define(name, new)
                elif name < "%:":  # Digits come before `:`, and letters after it.
                    if name == f"%{self._next}":
                        self._next += 1
                        self._counted = True
                    else:
                        self._count(name, new)
            elif takes_number:
                new.name = self._define(None, new)
            elif type_ is None:
                self._counted = False
            if is_instruction and not block.terminated:
                block.instructions.append(new)
                block.terminated = terminates

    def _starts_block(self, node: ast.Node) -> bool:
        if isinstance(node, ast.Broken):
            return node.opening in opcodes.OPCODES or node.name is not None
        return not isinstance(node, ast.UseListOrder)

    def _role(self, form: Form) -> _Role:
        node = form.node
        if isinstance(node, ast.Instruction):
            return _role_with(node, result_type(self._module, node))
        assert isinstance(node, ast.Broken)
        function = self.function
        function.damaged = True
        recognised = node.opening in opcodes.OPCODES | keywords.TAIL_MARKERS
        terminates = node.opening in opcodes.TERMINATORS
        if node.name is None and (not recognised or form.tokens[0].text == "="):
            function.names_known = False
        if terminates or not (recognised or node.name):
            function.edges_known = False
        return node.name.slot if node.name else None, None, False, True, terminates

    def _open(self, label: Statement[ast.Label] | None) -> Block:
        block = Block(self.function, "", label, len(self.function.blocks))
        block.name = self._define(label.slots[0] if label else None, block)
        self.function.blocks.append(block)
        return block

    def _define(self, name: str | None, local: Local) -> str:
        function = self.function
        if name is None or name == '%""':
            name = f"%{self._next}"
            self._next += 1
            if function.locals.setdefault(name, local) is local:
                self._implicit.add(name)
            return name
        if function.locals.setdefault(name, local) is not local:
            if name not in self._implicit:
                function.redefinitions.append(local)
                return name
            # A written number wins over an implicit one: it is what the uses mean.
            self._implicit.remove(name)
            function.locals[name] = local
        self._count(name, local)
        return name

    def _count(self, name: str, local: Local) -> None:
        if (digits := name[1:]).isdigit():
            number = int(digits)
            if number != self._next and self._counted and not self._may_skip_to(number):
                self.function.misnumbered.append(Misnumbered(local, self._next))
            self._next, self._counted = number + 1, True

    def _may_skip_to(self, number: int) -> bool:
        has_gaps = self._module.release in features.NUMBERING_GAPS
        return has_gaps and self._next < number <= HIGHEST_NUMBER

    def _link(self) -> None:
        function = self.function
        locals_ = function.locals
        if any(isinstance(local, Block) for local in function.redefinitions):
            function.edges_known = False
        for block in function.blocks:
            if not block.terminated:
                function.edges_known = False
                continue
            last = block.instructions[-1]
            for slot in _target_slots(last.form):
                found = None if slot is None else locals_.get(last.slots[slot])
                if type(found) is Block:
                    block.successors.append(found)
                    found.predecessors.append(block)
                else:
                    function.edges_known = False
