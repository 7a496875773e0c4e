"""Takes a trace into callees and back out to callers."""

from typing import cast

from ll_lsp.analysis.flow import order as ordering
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.indirect import for_each_caller
from ll_lsp.analysis.flow.operands import go_up
from ll_lsp.analysis.flow.order import Order, When
from ll_lsp.analysis.flow.positions import ANYWHERE, Position, Role, behind, moved
from ll_lsp.analysis.flow.search import Search
from ll_lsp.analysis.flow.sites import Site
from ll_lsp.analysis.flow.states import (
    Caller,
    Context,
    Entry,
    Exit,
    Link,
    Scope,
    State,
    place_of,
)
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Argument, Callee, Function, Instruction, attributes
from ll_lsp.syntax import ast

LOCAL_LINKAGES = ("private", "internal")


def enter(
    search: Search, state: State, site: Site, index: int | None, position: Position, step: Step
) -> None:
    """Takes a trace into a body, by the argument at `index` or else upward by its result."""
    callee = cast(Callee, site.callee)
    function = search.reader.body_of(callee)
    if callee.header.node.linkage in REPLACEABLE:
        search.end(state, Outcome.UNKNOWN_CALLEE, function.name, site.call, site.pointer)
    when = None
    if index is not None and index >= len(function.arguments):
        position, index = _in_va_list(site.arguments[index], position), len(function.arguments)
    elif position[1:] and not site.is_callback and ordering.is_orderly(function):
        when = When.OUTSIDE if index is None else _when(state, site, function, index)
    if index in site.shifted:
        position = moved(position, None)
    entry = Entry(function, index, search.widened((function, index), position), when)
    (_join_in_context if entry in search.split else _join)(search, entry, Caller(site, state, step))


def _when(state: State, site: Site, function: Function, index: int) -> When | None:
    """A callee that neither overwrites nor returns a pointer needs no summary for each order."""
    when = ordering.during(state.order, site.call)
    if when is When.OUTSIDE and not isinstance(site.call.type, PointerType):
        return when if ordering.overwrites(function.arguments[index], 0) else None
    return when


def split(search: Search, entry: Entry) -> None:
    """Gives each caller a summary of its own, as an indirect call may depend on who called."""
    if entry not in search.split:
        search.split.add(entry)
        for caller in list(search.callers[entry]):
            _join_in_context(search, entry, caller)


def _join_in_context(search: Search, entry: Entry, caller: Caller) -> None:
    def join(outer: Context | None) -> None:
        context = search.reader.context(caller.site, outer, entry.function)
        _join(search, entry._replace(is_shared=False, context=context), caller)

    search.in_context(caller.state.scope, join)


def _join(search: Search, entry: Entry, caller: Caller) -> None:
    callers = search.callers.setdefault(entry, [])
    callers.append(caller)
    if len(callers) == 1:
        _start(search, entry, caller)
        return
    for exit_ in list(search.exits.get(entry, ())):
        _come_back(search, entry.function, exit_, caller.site, caller.state.scope, caller)


def _start(search: Search, entry: Entry, caller: Caller) -> None:
    function, index, position, when = entry[:4]
    state = caller.state
    if index is None:
        order = Order(when) if when else None
        for ret in function.all(ast.Ret):
            if value := ret.node.value:
                link = Link(state, Step(Move.RETURN, ret, value), caller)
                go_up(search, entry, ret.operand(value), position, link, order)
    elif index < len(function.arguments):
        argument = function.arguments[index]
        link = Link(state, Step(Move.PARAMETER, *place_of(argument)), caller)
        order = Order(when, argument, position[1]) if when else None
        search.add(State(entry, argument, position, False, order), link)
    else:
        for call in function.all(ast.Call):
            if call.callee_name.startswith("@llvm.va_start") and call.node.arguments:
                link = Link(state, Step(Move.PARAMETER, call), caller)
                go_up(search, entry, call.operand(call.node.arguments[0].value), position, link)
            elif call.node.argument_list.ellipsis:
                search.end(state, Outcome.UNKNOWN_CALLEE, None, call, call.node.callee)


def _in_va_list(argument: ast.Argument | None, position: Position) -> Position:
    """On every target, a `va_list` holds pointers to the areas that hold the arguments."""
    if argument and attributes.find(argument.attributes, "byval") and position[1:]:
        return (ANYWHERE, ANYWHERE, position[1].shifted(None), *position[2:])
    return (ANYWHERE, ANYWHERE, ANYWHERE, *position[1:])


def leave(search: Search, function: Function, exit_: Exit) -> None:
    """Takes a trace out of a body, to the calls that it came in by; if by none, to all."""
    state, scope = exit_.state, exit_.state.scope
    if isinstance(scope, Entry):
        search.exits.setdefault(scope, []).append(exit_)
        for caller in list(search.callers[scope]):
            _come_back(search, function, exit_, caller.site, caller.state.scope, caller)
    elif scope:
        site = scope.site
        scope.for_each_outer(lambda outer: _come_back(search, function, exit_, site, outer, None))
    else:
        if function.node is None or function.node.linkage not in LOCAL_LINKAGES:
            search.end(state, Outcome.UNKNOWN_CALLER, function.name, *exit_.step[1:])
        for_each_caller(
            search,
            function,
            lambda site, context: _come_back(search, function, exit_, site, context, None),
            lambda step: search.end(state, Outcome.UNKNOWN_CALLER, function.name, *step[1:]),
        )


def _come_back(
    search: Search, function: Function, exit_: Exit, site: Site, scope: Scope, caller: Caller | None
) -> None:
    call, index, position = site.call, exit_.parameter, exit_.position
    search.reader.spend(1)
    order = _order_in_caller(exit_, site, caller)
    if index is None and site.is_callback:
        search.end(exit_.state, Outcome.UNKNOWN_CALLER, function.name, call, site.pointer)
    elif index is None:
        link = Link(exit_.state, Step(Move.RESULT, call, call.name_node), None, caller, exit_.step)
        search.add(State(scope, call, position, False, order), link)
    else:
        is_variadic = index >= len(function.arguments)
        position = moved(position, None) if index in site.shifted else position
        for argument in site.arguments[index : None if is_variadic else index + 1]:
            if argument is None:
                search.end(exit_.state, Outcome.UNKNOWN_CALLER, function.name, call, site.pointer)
                continue
            step = Step(Move.ARGUMENT, call, argument.value)
            link = Link(exit_.state, step, None, caller, exit_.step)
            is_copied = is_variadic and attributes.find(argument.attributes, "byval")
            source = behind(position, ANYWHERE, Role.READ) if is_copied else position
            go_up(search, scope, call.operand(argument.value), source, link, order)


def _order_in_caller(exit_: Exit, site: Site, caller: Caller | None) -> Order | None:
    """An access in a callee happens at the call. A pointer that passes through keeps its order."""
    state = exit_.state
    if state.order is None or site.is_callback:
        return None
    if isinstance(state.order.when, Instruction):
        return ordering.at(site.call, state.order.or_later) if state.up else None
    is_same_pointer = isinstance(state.holder, Argument) if state.up else exit_.parameter is None
    return (
        caller.state.order if caller and is_same_pointer and caller.state.up == state.up else None
    )
