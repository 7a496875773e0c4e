"""Takes a trace from an operand to its name, into callees and back out to callers."""

from typing import cast

from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.positions import ANYWHERE, Position, moved
from ll_lsp.analysis.flow.search import Caller, Entry, Exit, Link, Search, State
from ll_lsp.analysis.flow.sites import Site, operands_by_global, sites_of
from ll_lsp.analysis.pointers import address_of, name_of
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.model import Argument, Function, Header, Instruction, Operand, as_call, attributes
from ll_lsp.syntax import Statement, ast

LOCAL_LINKAGES = ("private", "internal")


def go_up(search: Search, entry: Entry | None, at: Operand, position: Position, link: Link) -> None:
    """Continues upward at whatever an operand names."""
    user, operand = at
    local = user.function.definition(user, operand)
    if isinstance(local, Argument | Instruction):
        search.add(State(entry, local, position, True), link)
        return
    base, offset = address_of(user, operand)
    if position[1:] and (name := name_of(base)):
        search.add(State(None, name, moved(position, offset and -offset), True), link)
    elif isinstance(operand, ast.LocalRef):
        outcome = Outcome.EXCERPT if user.function.is_excerpt else Outcome.BROKEN
        search.end(link, outcome, user[operand], user, operand)
    elif not position[1:]:
        search.end(link, Outcome.ORIGIN, user.text(operand), user, operand)
    elif _may_be_an_address(search, user, operand):
        search.end(link, Outcome.UNKNOWN_MEMORY, None, user, operand)


def _may_be_an_address(search: Search, user: Instruction, constant: ast.Value) -> bool:
    """`null` stands for no object, unless the instruction itself accesses it or counts from it."""
    if isinstance(constant, ast.Integer):
        return bool(constant.value) and search.can_point(constant.type)
    if isinstance(constant, ast.Keyword):
        return constant is getattr(user.node, "pointer", None)
    return not isinstance(constant, ast.Float)


def enter(
    search: Search, state: State, site: Site, index: int | None, position: Position, step: Step
) -> None:
    """Takes a trace into a body, by the argument at `index` or else upward by its result."""
    header = cast(Header, site.callee)
    function = search.function_of(header)
    if header.node.linkage in REPLACEABLE:
        search.end(state, Outcome.UNKNOWN_CALLEE, function.name, site.call, site.pointer)
    if index is not None and index >= len(function.arguments):
        position, index = _in_va_list(site.arguments[index], position), len(function.arguments)
    entry = Entry(function, index, position)
    if entry not in search.callers:
        entry = entry._replace(position=search.widened((function, index), position))
    caller = Caller(site, state, step)
    search.callers.setdefault(entry, []).append(caller)
    for exit_ in search.exits.get(entry, ()):
        _come_back(search, exit_, site, caller)
    if len(search.callers[entry]) > 1:
        return
    if index is None:
        for ret in function.all(ast.Ret):
            if value := ret.node.value:
                link = Link(state, Step(Move.RETURN, ret, value), caller)
                go_up(search, entry, ret.operand(value), entry.position, link)
    elif index < len(function.arguments):
        argument = function.arguments[index]
        link = Link(state, Step(Move.PARAMETER, *search.place_of(argument)), caller)
        search.add(State(entry, argument, entry.position, False), link)
    else:
        for call in function.all(ast.Call):
            if call.callee_name.startswith("@llvm.va_start") and call.node.arguments:
                link = Link(state, Step(Move.PARAMETER, call), caller)
                va_list = call.operand(call.node.arguments[0].value)
                go_up(search, entry, va_list, entry.position, link)
            elif call.node.argument_list.ellipsis:
                search.end(state, Outcome.UNKNOWN_CALLEE, None, call, call.node.callee)


def _in_va_list(argument: ast.Argument | None, position: Position) -> Position:
    """On every target, a `va_list` holds pointers to the areas that hold the arguments."""
    is_copied = argument and attributes.find(argument.attributes, "byval") and position[1:]
    return (ANYWHERE, ANYWHERE, ANYWHERE, *position[2 if is_copied else 1 :])


def leave(search: Search, function: Function, exit_: Exit) -> None:
    """Takes a trace out of a body, to the calls that it came in by; if by none, to all."""
    entry = exit_.state.entry
    if entry is not None:
        search.exits.setdefault(entry, []).append(exit_)
        for caller in search.callers[entry]:
            _come_back(search, exit_, caller.site, caller)
        return
    if function.node is None or function.node.linkage not in LOCAL_LINKAGES:
        search.end(exit_.state, Outcome.UNKNOWN_CALLER, function.name, *exit_.step[1:])
    for user in search.mentions(function.name):
        sites = _sites_entering(user, function)
        for site in sites:
            _come_back(search, exit_, site, None)
        if _takes_address(user, function, sites):
            search.end(exit_.state, Outcome.UNKNOWN_CALLER, function.name, user)


def _sites_entering(user: Statement, function: Function) -> list[Site]:
    call = as_call(user)
    return [site for site in sites_of(call) if site.callee is function.header] if call else []


def _takes_address(user: Statement, function: Function, sites: list[Site]) -> bool:
    pointers = [site.pointer for site in sites]
    return isinstance(user.node, ast.Broken) or any(
        user[ref] == function.name
        and operand not in pointers
        and not isinstance(operand, ast.BlockAddress | ast.MetadataValue)
        and not isinstance(user.node, ast.MetadataDefinition)
        for ref, operand in operands_by_global(user.form)
    )


def _come_back(search: Search, exit_: Exit, site: Site, caller: Caller | None) -> None:
    call, index = site.call, exit_.parameter
    entry = caller.state.entry if caller else None
    header = cast(Header, site.callee)
    if index is None and site.is_callback:
        search.end(exit_.state, Outcome.UNKNOWN_CALLER, name_of(header), call, site.pointer)
    elif index is None:
        step = Step(Move.RESULT, call, call.name_node)
        link = Link(exit_.state, step, None, caller, exit_.step)
        search.add(State(entry, call, exit_.position, False), link)
    else:
        is_variadic = index >= len(header.node.parameters)
        for argument in site.arguments[index : None if is_variadic else index + 1]:
            if argument is None:
                search.end(exit_.state, Outcome.UNKNOWN_CALLER, name_of(header), call, site.pointer)
                continue
            step = Step(Move.ARGUMENT, call, argument.value)
            link = Link(exit_.state, step, None, caller, exit_.step)
            go_up(search, entry, call.operand(argument.value), exit_.position, link)
