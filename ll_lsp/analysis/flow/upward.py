"""From a name to what it was computed from."""

from collections.abc import Iterator
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.effects import private_globals
from ll_lsp.analysis.flow import crossing, library, order, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.indirect import for_each_callee
from ll_lsp.analysis.flow.operands import go_up, into_constant
from ll_lsp.analysis.flow.positions import ANYWHERE, Position, Role, extent, moved
from ll_lsp.analysis.flow.search import Query, Search, can_point
from ll_lsp.analysis.flow.sites import Call, Site
from ll_lsp.analysis.flow.states import Exit, Link, State, Symbol
from ll_lsp.analysis.pointers import derivation, is_constant, is_definitive, merged_operands
from ll_lsp.analysis.reloads import Load, stores_before
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.library_flows import behaviour_of
from ll_lsp.model import Argument, Callee, Instruction, as_kind
from ll_lsp.syntax import ast

_READS = (ast.Load, ast.AtomicRmw, ast.CmpXchg, ast.VaArg)


def advance(search: Search, state: State) -> None:
    holder, position = state.holder, state.position
    if isinstance(holder, Symbol):
        _global(search, state, holder)
    elif isinstance(holder, Argument):
        _argument(search, state, holder)
    elif isinstance(holder.node, ast.Broken):
        search.end(state, Outcome.BROKEN, None, holder)
    elif isinstance(holder.node, ast.Load) and _from_slot(search, state, cast(Load, holder)):
        return
    elif position[1:] and _makes_an_address(holder):
        _lost(search, state)
    elif sources := list(_sources(holder, position)):
        is_read = isinstance(holder.node, _READS)
        step = Step(Move.LOAD if is_read else Move.DERIVED, holder, holder.name_node)
        link = Link(state, None if position[1:] else step)
        kept = order.at(holder) if is_read else state.order
        for operand, source in sources:
            go_up(search, state.scope, holder.operand(operand), source, link, kept)
    elif isinstance(holder.node, ast.Call):
        _result(search, state, cast(Call, holder))
    elif not position[1:]:
        search.end(state, Outcome.ORIGIN, holder.name, holder, holder.name_node)
    elif isinstance(holder.node, ast.Alloca):
        _turn_at_allocation(search, state, holder)
    else:
        _lost(search, state)


def _makes_an_address(holder: Instruction) -> bool:
    """Whether it is a cast from something too narrow to have been followed as a pointer."""
    node = holder.node
    return isinstance(node, ast.Cast) and not can_point(holder.module, node.operand.type)


def _turn(search: Search, state: State, is_seen: bool) -> None:
    """At the pointer that all others to an object derive from, goes down to find them."""
    if state.position[1:]:
        position = state.position if is_seen else positions.unseen(state.position)
        search.add(State(state.scope, state.holder, position, False), Link(state, None))


def _turn_at_allocation(search: Search, state: State, root: Instruction) -> None:
    kept = order.from_object(state.order, root, state.position)
    search.add(state._replace(up=False, order=kept), Link(state, None))


def _lost(search: Search, state: State) -> None:
    _turn(search, state, False)
    search.end(state, Outcome.UNKNOWN_MEMORY, None, *state.place)


def _sources(instruction: Instruction, position: Position) -> Iterator[tuple[ast.Value, Position]]:
    module, node = instruction.module, instruction.node
    if step := derivation(instruction):
        offset, stride = positions.distance(instruction, step[1])
        yield step[0], moved(position, offset and -offset, stride)
        return
    yield from ((operand.value, position) for operand in merged_operands(instruction))
    mixed: list[ast.Value] = []
    match node:
        case ast.Cast() | ast.Unary():
            yield node.operand, moved(position, 0)
        case ast.Load() | ast.AtomicRmw() | ast.CmpXchg():
            whole = extent(module, instruction.type)
            yield node.pointer, positions.behind(position, whole, Role.READ)
        case ast.VaArg():
            read = ANYWHERE.with_role(Role.READ)
            yield node.list, (ANYWHERE, read, read, *position[1:])
        case ast.ExtractValue() | ast.ExtractElement():
            aggregate, part = positions.selected(module, node)
            yield aggregate, positions.inserted(position, part)
        case ast.InsertValue() | ast.InsertElement():
            aggregate, part = positions.selected(module, node)
            if inside := positions.extracted(position, part):
                yield node.element, inside
            if not part.covers(position[0]):
                yield aggregate, position
        case ast.Binary() | ast.ShuffleVector():
            mixed = [node.left, node.right]
        case ast.BitExtract():
            mixed = [node.source]
        case ast.BitInsert():
            mixed = [node.source, node.value]
        case ast.Call() if instruction.callee_name.startswith("@llvm."):
            is_pure = not contracts.of_call(cast(Call, instruction)).memory.anywhere
            mixed = [argument.value for argument in node.arguments] if is_pure else []
    for operand in mixed:
        if not isinstance(operand, ast.Integer | ast.Float | ast.Keyword | ast.MetadataValue):
            yield operand, moved(position, None)


def _from_slot(search: Search, state: State, load: Load) -> bool:
    slot = order.variable_at(load.operand(load.node.pointer))
    if slot is None:
        return False
    for store in stores_before(slot, load):
        stored, loaded = Step(Move.STORE, store), Step(Move.LOAD, load, load.name_node)
        link = Link(state, None) if state.position[1:] else Link(state, stored, earlier_step=loaded)
        value = store.operand(store.node.value)
        go_up(search, state.scope, value, state.position, link, state.order)
    return True


def _argument(search: Search, state: State, argument: Argument) -> None:
    """Where the call is known, the trace comes down again from the caller's object."""
    is_copy = "byval" in argument.attributes and len(state.position) > 1
    if is_copy or state.scope is None:
        _turn(search, state, state.scope is not None)
    if is_copy and not positions.wants_stores(state.position):
        return
    step = Step(Move.PARAMETER, *state.place)
    crossing.leave(search, argument.function, Exit(state, argument.index, state.position, step))


def _result(search: Search, state: State, call: Call) -> None:
    step = Step(Move.RESULT, call, call.name_node)
    contract = contracts.of_call(call)
    for index, argument in enumerate(call.node.arguments):
        if "returned" in contract.parameter(index):
            source = call.operand(argument.value)
            go_up(search, state.scope, source, state.position, Link(state, step), state.order)
            return

    def from_callee(site: Site) -> None:
        if name := site.bodiless:
            _from_declaration(search, state, site, name, "noalias" in contract.result)
        elif site.callee:
            crossing.enter(search, state, site, None, state.position, step)
        else:
            _turn(search, state, False)
            search.end(state, Outcome.UNKNOWN_CALLEE, None, call, site.pointer)

    for_each_callee(search, state.scope, Site.of(call), from_callee)


def _from_declaration(search: Search, state: State, site: Site, name: str, is_new: bool) -> None:
    call, position = site.call, state.position
    if behaviour := behaviour_of(name):
        library.from_result(search, state, call, behaviour)
        is_returned = any(passage.target is None for passage in behaviour.passages)
        if behaviour.keeps:
            search.end(state, Outcome.UNKNOWN_CALLEE, name, call, site.pointer)
        elif position[1:] and behaviour.new:
            _turn_at_allocation(search, state, call)
            return
        elif is_returned and not behaviour.more:
            if not position[1:]:
                search.passes(state, Outcome.DECLARATION, name, call, site.pointer)
            return
    _turn(search, state, False)
    if not position[1:]:
        search.end(state, Outcome.DECLARATION, name, call, site.pointer)
    elif not is_new:
        search.end(state, Outcome.UNKNOWN_MEMORY, name, call, site.pointer)
    elif search.backward or position[2:]:
        search.end(state, Outcome.DECLARATION_MEMORY, name, call, site.pointer)


def _global(search: Search, state: State, symbol: Symbol) -> None:
    (module, name), (entity, place) = symbol, state.place
    node, position, link = entity.node, state.position, Link(state, None)
    if isinstance(node, ast.Alias) and (position[1:] or isinstance(search, Query)):
        if node.keyword.text == "alias":
            into_constant(search, module, entity, node.target, position, link)
        if node.keyword.text != "alias" or node.linkage in REPLACEABLE:
            search.end(state, Outcome.UNKNOWN_MEMORY, name, entity, place)
        return
    if not position[1:]:
        if not isinstance(search, Query):
            search.end(state, Outcome.ORIGIN, name, entity, place)
        elif header := as_kind(entity, ast.FunctionHeader):
            search.find(Callee(module, header))
        elif not is_constant(entity):  # A union may hold a pointer to a constant as well.
            search.end(state, Outcome.UNKNOWN_CALLEE, name, entity)
        return
    is_read = positions.wants_stores(position)
    is_origin = is_read and not position[2:] and not isinstance(search, Query)
    if isinstance(node, ast.FunctionHeader) and not is_origin:
        return  # Only a union makes code look like memory that holds something.
    is_fixed = is_constant(entity) and (is_origin or is_definitive(cast(ast.Variable, node)))
    if not (is_read and is_fixed):
        is_own = isinstance(node, ast.Global) and node.linkage in crossing.LOCAL_LINKAGES
        if isinstance(node, ast.Variable):
            is_own = private_globals.is_local(module, name)
        _turn(search, state, is_own)
        if not is_own:
            search.end(state, Outcome.UNKNOWN_MEMORY, name, entity, place)
    elif positions.wants_loads(position):
        _turn(search, state, True)
    if not is_read or not isinstance(node, ast.Variable):
        return
    inside = positions.inside(position, extent(module, node.value_type))
    if is_origin:
        search.end(state, Outcome.ORIGIN, name, entity, node.initializer or place)
    elif node.initializer and inside:
        into_constant(search, module, entity, node.initializer, inside, link)
