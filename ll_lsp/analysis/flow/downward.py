"""From a name to what its uses make of it."""

from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import memory_intrinsic
from ll_lsp.analysis.flow import crossing, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.positions import ANYWHERE, Bytes, Position, moved
from ll_lsp.analysis.flow.search import Exit, Link, Search, State
from ll_lsp.analysis.flow.sites import Call, Site, operands_by_global, sites_of
from ll_lsp.analysis.pointers import address_of, derivation, name_of
from ll_lsp.analysis.reloads import Store, loads_after, slot_of
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import Instruction, Operand
from ll_lsp.model.constants import unsigned_value
from ll_lsp.syntax import Statement, ast

_ONLY_LOOKING = tuple(
    f"@llvm.{name}"
    for name in (
        *("dbg.", "lifetime.", "invariant.", "assume", "va_end", "prefetch", "fake.use"),
        *("objectsize", "is.constant", "stackrestore", "var.annotation"),
    )
)
_LIBRARY_COPIES = ("@memcpy", "@memmove")


def advance(search: Search, state: State) -> None:
    holder = state.holder
    if isinstance(holder, str):
        for user in search.mentions(holder):
            _from_global(search, state, holder, user)
        return
    if holder.function.is_excerpt and isinstance(holder, Instruction) and not search.backward:
        search.end(state, Outcome.EXCERPT, None, holder)
    if holder.name in holder.function.names_in_broken:
        for broken in holder.function.all(ast.Broken):
            if holder.name in broken.slots and broken is not holder:
                search.end(state, Outcome.BROKEN, None, broken)
    for use in holder.uses:
        search.spend(1)
        if not search.is_spent:
            _Use(search, state, use, state.position).follow()


def _from_global(search: Search, state: State, name: str, user: Statement) -> None:
    node = user.node
    if isinstance(node, ast.Broken):
        search.end(state, Outcome.BROKEN, None, user)
    for ref, operand in operands_by_global(user.form):
        if user[ref] != name or isinstance(operand, ast.BlockAddress):
            continue
        if isinstance(user, Instruction):
            base, offset = address_of(user, operand)
            position = moved(state.position, offset if name_of(base) == name else None)
            _Use(search, state, user.operand(operand), position).follow()
        elif isinstance(node, ast.Alias):
            alias = State(None, user[node.name], moved(state.position, None), True)
            link = Link(state, Step(Move.DERIVED, user, node.name))
            search.add(alias._replace(up=len(alias.position) > 1), link)
        elif isinstance(node, ast.Variable):
            inside = (ANYWHERE, *moved(state.position, 0 if operand is ref else None))
            link = Link(state, Step(Move.STORE, user, ref))
            search.add(State(None, user[node.name], inside, True), link)


class _Use:
    """One operand of one instruction, which holds the traced value or leads to it."""

    def __init__(self, search: Search, state: State, use: Operand, position: Position) -> None:
        self.search, self.state, self.module = search, state, search.module
        self.user, self.operand, self.position = use.user, use.value, position
        self.depth = len(position) - 1
        """How many loads away the traced value is."""

    def follow(self) -> None:
        node, operand, position = self.user.node, self.operand, self.position
        step = derivation(self.user)
        if step and step[0] is operand:
            self._result(moved(position, step[1]))
            return
        match node:
            case ast.Select() if operand is node.condition:
                pass
            case ast.ExtractElement() | ast.InsertElement() if operand is node.index:
                pass
            case ast.Phi() | ast.Select() | ast.Unary():
                self._result(position)
            case ast.Cast() if self.depth and self._hides_a_short_pointer(node):
                self._end(Outcome.UNKNOWN_MEMORY)
            case ast.Cast() | ast.ExtractElement() | ast.InsertElement() | ast.ShuffleVector():
                self._result(moved(position, 0))
            case ast.BitExtract() | ast.BitInsert() if operand is node.offset:
                pass
            case ast.Binary() | ast.GetElementPtr() | ast.BitExtract() | ast.BitInsert():
                self._result(moved(position, None))
            case ast.ExtractValue() | ast.InsertValue():
                self._aggregate(node)
            case ast.Load():
                self._result(positions.loaded(self.module, position, self.user.type), Move.LOAD)
            case ast.VaArg() if self.depth >= 2:
                self._result((ANYWHERE, *position[3:]), Move.LOAD)
            case ast.Store() | ast.AtomicRmw():
                self._write(node.pointer, node.value)
            case ast.CmpXchg() if operand is not node.expected:
                self._write(node.pointer, node.replacement)
            case ast.Ret():
                exit_ = Exit(self.state, None, position, Step(Move.RETURN, self.user, operand))
                crossing.leave(self.search, self.user.function, exit_)
            case ast.Resume() | ast.FuncletPad():
                self._end(Outcome.UNKNOWN_CALLER, self.user.function.name)
            case ast.Call():
                self._call(cast(Call, self.user))

    def _hides_a_short_pointer(self, cast_: ast.Cast) -> bool:
        """In another address space, all of a pointer may fit an integer that is not followed."""
        source = cast_.operand.type
        is_foreign = isinstance(source, types.PointerType) and source.space != 0
        return is_foreign and not self.search.can_point(cast_.to.type)

    def _result(self, position: Position | None, move: Move = Move.DERIVED) -> None:
        # Backward, a value that is loaded is no source: only pointers are worth following down.
        if position is None or not self.user.name or (self.search.backward and not position[1:]):
            return
        is_mere_pointer = move is Move.DERIVED and len(position) > 1
        step = None if is_mere_pointer else Step(move, self.user, self.user.name_node)
        self.search.add(State(self.state.entry, self.user, position, False), Link(self.state, step))

    def _up(self, operand: ast.Value, position: Position | None, move: Move) -> None:
        # Forward, whatever else is stored beside the value matters only if it is a pointer to it.
        if position is not None and (self.search.backward or position[1:]):
            link = Link(self.state, Step(move, self.user))
            use = self.user.operand(operand)
            crossing.go_up(self.search, self.state.entry, use, position, link)

    def _end(self, outcome: Outcome, name: str | None = None) -> None:
        self.search.end(self.state, outcome, name, self.user, self.operand)

    def _aggregate(self, node: ast.ExtractValue | ast.InsertValue) -> None:
        indices = [index.value for index in node.indices]
        part = positions.member(self.module, node.aggregate.type, indices)
        if isinstance(node, ast.ExtractValue):
            self._result(positions.extracted(self.position, part))
        elif self.operand is node.element:
            self._result(positions.inserted(self.position, part))
        elif positions.survives_insertion(self.position, part):
            self._result(self.position)

    def _write(self, pointer: ast.Value, value: ast.Value) -> None:
        if self.operand is pointer:
            inside = positions.loaded(self.module, self.position, value.type)
            self._up(value, inside, Move.STORE)
            self._result(inside, Move.LOAD)
            return
        slot = slot_of(self.user.operand(pointer).definition)
        if slot is None:
            self._up(pointer, positions.stored(self.module, self.position, value.type), Move.STORE)
            return
        for load in loads_after(slot, cast(Store, self.user)):
            steps = Step(Move.LOAD, load, load.name_node), Step(Move.STORE, self.user)
            link = Link(self.state, steps[0], earlier_step=steps[1])
            self.search.add(State(self.state.entry, load, self.position, False), link)

    def _call(self, call: Call) -> None:
        node = call.node
        name = call.callee_name
        if name.startswith(_ONLY_LOOKING):
            return
        if any(self.operand in bundle.operands for bundle in node.bundles):
            self._end(Outcome.UNKNOWN_CALLEE)
        index = next((i for i, a in enumerate(node.arguments) if a.value is self.operand), None)
        if index is None:
            return
        if name.startswith("@llvm."):
            self._intrinsic(call, name, index)
            return
        if name in _LIBRARY_COPIES and len(node.arguments) == 3:
            self._copy(call, index)
            self._result(None if index else self.position)
        for site in sites_of(call):
            for position, argument in enumerate(site.arguments):
                if argument is node.arguments[index]:
                    self._hand_over(site, position)

    def _hand_over(self, site: Site, index: int) -> None:
        if name := site.bodiless:
            self._to_declaration(site, index, name)
        elif site.callee is None:
            self._end(Outcome.UNKNOWN_CALLEE)
        else:
            step = Step(Move.ARGUMENT, self.user, self.operand)
            crossing.enter(self.search, self.state, site, index, self.position, step)

    def _to_declaration(self, site: Site, index: int, name: str) -> None:
        contract = contracts.declared(self.module, name)
        if not site.is_callback:
            contract = contract.meet(contracts.as_written(self.module, site.call))
            self._result(self.position if "returned" in contract.parameter(index) else None)
        needed = WRITE if self.search.backward and self.depth == 1 else READ
        stays = contract.parameter(index) & {"nocapture", "byval"}
        if not self.depth:
            self._end(Outcome.DECLARATION, name)
        elif contract.through(index) & needed or not stays or self.depth > 1:
            self._end(Outcome.DECLARATION_MEMORY, name)

    def _intrinsic(self, call: Call, name: str, index: int) -> None:
        kind, arguments = memory_intrinsic(name), call.node.arguments
        if kind in ("memcpy", "memmove", "va_copy") and arguments[1:]:
            self._copy(call, index)
        elif kind == "memset" and arguments[1:]:
            if index == 1 and not self.depth:
                self._up(arguments[0].value, (ANYWHERE, _length(call)), Move.STORE)
            elif index == 0 and self.depth == 1 and self.position[1].within(_length(call)):
                self._up(arguments[1].value, positions.ITSELF, Move.STORE)
        elif kind == "va_start":
            if self.depth > 2 or (self.depth == 2 and self.search.backward):
                function, inside = call.function, (ANYWHERE, *self.position[3:])
                step = Step(Move.PARAMETER, call)
                exit_ = Exit(self.state, len(function.arguments), inside, step)
                crossing.leave(self.search, function, exit_)
        elif not contracts.of_call(call).memory.anywhere:
            self._result(moved(self.position, None))
        else:
            self._end(Outcome.DECLARATION_MEMORY if self.depth else Outcome.DECLARATION, name)
            self._end(Outcome.UNKNOWN_CALLEE, name)

    def _copy(self, call: Call, index: int) -> None:
        part = self.position[1].within(_length(call)) if self.depth and index < 2 else None
        is_source = index == 1
        if part and (self.depth > 1 or is_source != self.search.backward):
            other = call.node.arguments[1 - index].value
            self._up(other, (ANYWHERE, part, *self.position[2:]), Move.COPY)


def _length(call: Call) -> Bytes:
    arguments = call.node.arguments
    length = unsigned_value(arguments[2].value) if arguments[2:] else None
    return ANYWHERE if length is None else Bytes(0, length)
