"""Takes a trace through a call of the C or C++ library, by its `Behaviour`."""

from ll_lsp.analysis.flow import order, positions
from ll_lsp.analysis.flow.answers import Move, Step
from ll_lsp.analysis.flow.operands import go_up
from ll_lsp.analysis.flow.positions import ANYWHERE, Bytes, Position, Role, moved
from ll_lsp.analysis.flow.search import Search
from ll_lsp.analysis.flow.sites import Call
from ll_lsp.analysis.flow.states import Link, State
from ll_lsp.llvm.library_flows import Behaviour, Passage
from ll_lsp.model.constants import unsigned_value


def from_argument(
    search: Search, state: State, call: Call, behaviour: Behaviour, index: int, position: Position
) -> None:
    is_in_time = order.matters(state.order, call)
    for passage in _passages(call, behaviour):
        is_readable = is_in_time and positions.wants_loads(position)
        if passage.source == index and (is_readable or not passage.from_memory):
            _onward(search, state, call, passage, position)
        if passage.target == index and is_in_time and positions.wants_stores(position):
            _back(search, state, call, passage, position)


def from_result(search: Search, state: State, call: Call, behaviour: Behaviour) -> None:
    is_read = positions.wants_stores(state.position)
    for passage in _passages(call, behaviour):
        if passage.target is None and (is_read or not passage.to_memory):
            _back(search, state, call, passage, state.position)


def _passages(call: Call, behaviour: Behaviour) -> list[Passage]:
    count = len(call.node.arguments)
    return [p for p in behaviour.passages if max(p.source, p.target or 0) < count]


def _onward(search: Search, state: State, call: Call, passage: Passage, at: Position) -> None:
    position = _across(call, passage, at, passage.from_memory, passage.to_memory, Role.WRITTEN)
    if position is None:
        return
    link = Link(state, Step(Move.COPY if passage.to_memory else Move.RESULT, call))
    if passage.target is not None:
        target = call.operand(call.node.arguments[passage.target].value)
        go_up(search, state.scope, target, position, link, order.at(call))
    else:
        kept = None if passage.from_memory else state.order
        search.add(State(state.scope, call, position, False, kept), link)


def _back(search: Search, state: State, call: Call, passage: Passage, at: Position) -> None:
    position = _across(call, passage, at, passage.to_memory, passage.from_memory, Role.READ)
    if position is None:
        return
    link = Link(state, Step(Move.COPY if passage.to_memory else Move.RESULT, call))
    source = call.operand(call.node.arguments[passage.source].value)
    kept = order.at(call) if passage.from_memory else None if passage.to_memory else state.order
    go_up(search, state.scope, source, position, link, kept)


def _across(
    call: Call, passage: Passage, at: Position, from_memory: bool, to_memory: bool, role: Role
) -> Position | None:
    """The position at the other end of a passage, in either direction."""
    offset = 0 if passage.keeps_offsets else None
    if from_memory and to_memory:
        part = at[1].within(length_of(call, passage.length))
        if part is None:
            return None
        copied = part.shifted(offset).with_role(role and at[1].role)
        # `strsep` moves the pointer that it finds; `qsort` moves the pointers about.
        rest = moved(at[1:], offset)[1:] if passage.source == passage.target else at[2:]
        return (ANYWHERE, copied, *rest)
    if from_memory:
        return moved(at[1:], offset)
    value = moved(at, offset)
    return positions.behind(value, ANYWHERE, role) if to_memory else value


def length_of(call: Call, index: int | None) -> Bytes:
    arguments = call.node.arguments
    if index is None or index >= len(arguments):
        return ANYWHERE
    length = unsigned_value(arguments[index].value)
    return ANYWHERE if length is None else Bytes(0, length)
