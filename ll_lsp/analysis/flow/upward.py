"""From a name to what it was computed from."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.flow import crossing, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.positions import ANYWHERE, Position, moved
from ll_lsp.analysis.flow.search import Exit, Link, Search, State
from ll_lsp.analysis.flow.sites import Call, operands_by_global, sites_of
from ll_lsp.analysis.pointers import derivation, is_constant, merged_operands
from ll_lsp.analysis.reloads import Load, slot_of, stores_before
from ll_lsp.model import Argument, Instruction, Module
from ll_lsp.syntax import ast


def advance(search: Search, state: State) -> None:
    holder = state.holder
    if isinstance(holder, str):
        _global(search, state, holder)
    elif isinstance(holder, Argument):
        _argument(search, state, holder)
    elif isinstance(holder.node, ast.Broken):
        search.end(state, Outcome.BROKEN, None, holder)
    elif isinstance(holder.node, ast.Load) and _from_slot(search, state, cast(Load, holder)):
        return
    elif state.position[1:] and _makes_an_address(search, holder.node):
        _turn(search, state)
        search.end(state, Outcome.UNKNOWN_MEMORY, None, holder, holder.name_node)
    elif sources := list(_sources(holder, state.position)):
        is_read = isinstance(holder.node, ast.Load | ast.AtomicRmw | ast.CmpXchg | ast.VaArg)
        step = Step(Move.LOAD if is_read else Move.DERIVED, holder, holder.name_node)
        link = Link(state, None if state.position[1:] else step)
        for operand, position in sources:
            crossing.go_up(search, state.entry, holder.operand(operand), position, link)
    elif isinstance(holder.node, ast.Call):
        _result(search, state, cast(Call, holder))
    elif not state.position[1:]:
        search.end(state, Outcome.ORIGIN, holder.name, holder, holder.name_node)
    else:
        _turn(search, state)
        if not isinstance(holder.node, ast.Alloca):
            search.end(state, Outcome.UNKNOWN_MEMORY, None, holder, holder.name_node)


def _makes_an_address(search: Search, node: ast.Node) -> bool:
    """Whether it is a cast from something too narrow to have been followed as a pointer."""
    return isinstance(node, ast.Cast) and not search.can_point(node.operand.type)


def _turn(search: Search, state: State) -> None:
    """At the pointer that all others to an object derive from, goes down to find them."""
    if state.position[1:]:
        search.add(state._replace(up=False), Link(state, None))


def _sources(instruction: Instruction, position: Position) -> Iterator[tuple[ast.Value, Position]]:
    module, node = instruction.module, instruction.node
    if step := derivation(instruction):
        yield step[0], moved(position, step[1] and -step[1])
        return
    yield from ((operand.value, position) for operand in merged_operands(instruction))
    mixed: list[ast.Value] = []
    match node:
        case ast.Cast() | ast.Unary():
            yield node.operand, moved(position, 0)
        case ast.Load() | ast.AtomicRmw() | ast.CmpXchg():
            yield node.pointer, positions.stored(module, position, instruction.type)
        case ast.VaArg():
            yield node.list, (ANYWHERE, ANYWHERE, ANYWHERE, *position[1:])
        case ast.ExtractValue() | ast.InsertValue():
            yield from _aggregate(module, node, position)
        case ast.Binary() | ast.ShuffleVector():
            mixed = [node.left, node.right]
        case ast.BitExtract():
            mixed = [node.source]
        case ast.BitInsert():
            mixed = [node.source, node.value]
        case ast.ExtractElement():
            mixed = [node.vector]
        case ast.InsertElement():
            mixed = [node.vector, node.element]
        case ast.Call() if instruction.callee_name.startswith("@llvm."):
            is_pure = not contracts.of_call(cast(Call, instruction)).memory.anywhere
            mixed = [argument.value for argument in node.arguments] if is_pure else []
    for operand in mixed:
        if not isinstance(operand, ast.Integer | ast.Float | ast.Keyword | ast.MetadataValue):
            yield operand, moved(position, None)


def _aggregate(
    module: Module, node: ast.ExtractValue | ast.InsertValue, position: Position
) -> Iterator[tuple[ast.Value, Position]]:
    part = positions.member(module, node.aggregate.type, [index.value for index in node.indices])
    if isinstance(node, ast.ExtractValue):
        yield node.aggregate, positions.inserted(position, part)
        return
    if inside := positions.extracted(position, part):
        yield node.element, inside
    if positions.survives_insertion(position, part):
        yield node.aggregate, position


def _from_slot(search: Search, state: State, load: Load) -> bool:
    slot = slot_of(load.operand(load.node.pointer).definition)
    if slot is None:
        return False
    for store in stores_before(slot, load):
        stored, loaded = Step(Move.STORE, store), Step(Move.LOAD, load, load.name_node)
        link = Link(state, None) if state.position[1:] else Link(state, stored, earlier_step=loaded)
        crossing.go_up(search, state.entry, store.operand(store.node.value), state.position, link)
    return True


def _argument(search: Search, state: State, argument: Argument) -> None:
    _turn(search, state)
    if "byval" in argument.attributes and len(state.position) == 2 and not search.backward:
        return
    step = Step(Move.PARAMETER, *search.place_of(argument))
    crossing.leave(search, argument.function, Exit(state, argument.index, state.position, step))


def _result(search: Search, state: State, call: Call) -> None:
    _turn(search, state)
    step = Step(Move.RESULT, call, call.name_node)
    contract = contracts.of_call(call)
    for index, argument in enumerate(call.node.arguments):
        if "returned" in contract.parameter(index):
            link = Link(state, step)
            crossing.go_up(search, state.entry, call.operand(argument.value), state.position, link)
            return
    for site in sites_of(call):
        if site.is_callback:
            continue
        name = site.bodiless
        if site.callee is None and not name:
            search.end(state, Outcome.UNKNOWN_CALLEE, None, call, site.pointer)
        elif not name:
            crossing.enter(search, state, site, None, state.position, step)
        elif not state.position[1:]:
            search.end(state, Outcome.DECLARATION, name, call, site.pointer)
        elif "noalias" not in contract.result:
            search.end(state, Outcome.UNKNOWN_MEMORY, name, call, site.pointer)
        elif search.backward or state.position[2:]:
            search.end(state, Outcome.DECLARATION_MEMORY, name, call, site.pointer)


def _global(search: Search, state: State, name: str) -> None:
    entity, place = search.place_of(name)
    node, position = entity.node, state.position
    if not position[1:]:
        search.end(state, Outcome.ORIGIN, name, entity, place)
        return
    _turn(search, state)
    is_shared = isinstance(node, ast.Global) and node.linkage not in crossing.LOCAL_LINKAGES
    if is_shared and not (search.backward and is_constant(entity) and not position[2:]):
        search.end(state, Outcome.UNKNOWN_MEMORY, name, entity, place)
    if not isinstance(node, ast.Variable):
        return
    if not position[2:] and search.backward:
        search.end(state, Outcome.ORIGIN, name, entity, node.initializer or place)
    for ref, _ in operands_by_global(entity.form) if position[2:] else ():
        if search.module.lookup(entity[ref]):
            pointee = State(None, entity[ref], (ANYWHERE, ANYWHERE, *position[3:]), True)
            search.add(pointee, Link(state, None))
