"""From an argument of a call to what the callee makes of it."""

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import memory_intrinsic
from ll_lsp.analysis.flow import crossing, library, order, positions
from ll_lsp.analysis.flow.answers import Move, Outcome, Step
from ll_lsp.analysis.flow.indirect import for_each_callee
from ll_lsp.analysis.flow.positions import ANYWHERE, moved
from ll_lsp.analysis.flow.search import Query
from ll_lsp.analysis.flow.sites import Call, Site, callbacks
from ll_lsp.analysis.flow.states import Exit
from ll_lsp.analysis.flow.uses import Use
from ll_lsp.llvm.library_flows import COPY, Behaviour, behaviour_of
from ll_lsp.llvm.memory_effects import READ, WRITE

_ONLY_LOOKING = tuple(
    f"@llvm.{name}"
    for name in (
        *("dbg.", "lifetime.", "invariant.", "assume", "va_end", "prefetch", "fake.use"),
        *("objectsize", "is.constant", "stackrestore", "var.annotation"),
    )
)


def follow(use: Use, call: Call) -> None:
    node, name = call.node, call.callee_name
    if name.startswith(_ONLY_LOOKING):
        return
    if any(use.operand in bundle.operands for bundle in node.bundles):
        use.end(Outcome.UNKNOWN_CALLEE)
    index = next((i for i, a in enumerate(node.arguments) if a.value is use.operand), None)
    if index is None:
        _is_called(use, Site.of(call))
    elif name.startswith("@llvm."):
        _intrinsic(use, call, name, index)
    else:
        for_each_callee(use.search, use.state.scope, Site.of(call), lambda s: _pass(use, s))


def _is_called(use: Use, site: Site) -> bool:
    """Answers a query for the calls of a function, if the use is the site's callee."""
    query = use.search
    if isinstance(query, Query) and site.pointer is use.operand and not use.depth:
        query.in_context(use.state.scope, lambda context: query.find((site, context)))
        return True
    return False


def _pass(use: Use, site: Site) -> None:
    for inner in callbacks(site):
        if _is_called(use, inner):
            return
        if _indices(use, inner):
            for_each_callee(use.search, use.state.scope, inner, lambda s: _pass(use, s))
    for index in _indices(use, site):
        if name := site.bodiless:
            _to_declaration(use, site, index, name)
        elif site.callee is None:
            use.end(Outcome.UNKNOWN_CALLEE)
        else:
            step = Step(Move.ARGUMENT, site.call, use.operand)
            crossing.enter(use.search, use.state, site, index, use.position, step)


def _indices(use: Use, site: Site) -> list[int]:
    return [i for i, each in enumerate(site.arguments) if each and each.value is use.operand]


def _to_declaration(use: Use, site: Site, index: int, name: str) -> None:
    call = site.call
    behaviour = None if site.is_callback else behaviour_of(name)
    if behaviour:
        _to_library(use, call, behaviour, index, name)
        if not (behaviour.more or behaviour.keeps):
            return
    contract = contracts.declared(site.callee.module if site.callee else call.module, name)
    if not site.is_callback:
        contract = contract.meet(contracts.as_written(call.module, call))
        use.derive(use.position if "returned" in contract.parameter(index) else None)
    if not use.depth:
        use.end(Outcome.DECLARATION, name)
        return
    needed = WRITE if use.search.backward and use.depth == 1 else READ
    may_access = contract.through(index) & needed or use.depth > 1
    stays = contract.parameter(index) & {"nocapture", "byval"}
    if not stays or (may_access and use.is_in_time):
        use.end(Outcome.DECLARATION_MEMORY, name)
        if use.depth > 1 and (unseen := positions.unseen(use.position)) != use.position:
            use.go_up(use.operand, unseen, None)


def _to_library(use: Use, call: Call, behaviour: Behaviour, index: int, name: str) -> None:
    search, state = use.search, use.state
    library.from_argument(search, state, call, behaviour, index, use.position)
    if behaviour.keeps:
        use.end(Outcome.UNKNOWN_CALLEE, name)
    if not use.depth:
        search.passes(state, Outcome.DECLARATION, name, call, use.operand)
        return
    ends = [passage.target if search.backward else passage.source for passage in behaviour.passages]
    if behaviour.callback and not search.backward:
        ends += behaviour.callback.arguments
    if index in ends and use.is_in_time:
        search.passes(state, Outcome.DECLARATION_MEMORY, name, call, use.operand)


def _intrinsic(use: Use, call: Call, name: str, index: int) -> None:
    kind, arguments, position = memory_intrinsic(name), call.node.arguments, use.position
    if kind in ("memcpy", "memmove", "va_copy") and arguments[1:]:
        library.from_argument(use.search, use.state, call, COPY, index, position)
    elif kind == "memset" and arguments[1:]:
        filled = library.length_of(call, 2)
        if index == 1 and not use.depth:
            use.go_up(arguments[0].value, (ANYWHERE, filled), Move.STORE, order.at(call))
        elif index == 0 and use.depth == 1 and use.wants_stores and position[1].within(filled):
            use.go_up(arguments[1].value, positions.ITSELF, Move.STORE)
    elif kind == "va_start":
        if use.depth > 1 and use.wants_stores:
            _from_va_list(use, call)
    elif not contracts.of_call(call).memory.anywhere:
        use.derive(moved(position, None))
    else:
        use.end(Outcome.DECLARATION_MEMORY if use.depth else Outcome.DECLARATION, name)
        use.end(Outcome.UNKNOWN_CALLEE, name)


def _from_va_list(use: Use, call: Call) -> None:
    """A read of the area that a `va_list` points to is a read of the variadic arguments."""
    function, position = call.function, use.position
    if position[2].role:
        inside, step = (ANYWHERE, *position[3:]), Step(Move.PARAMETER, call)
        crossing.leave(use.search, function, Exit(use.state, len(function.arguments), inside, step))
    else:
        use.end(Outcome.UNKNOWN_MEMORY)
