"""Where a value can go, and where it can come from, across functions and through memory.

Both directions use the same two moves: *down* from a name to its uses, and *up* from a name to
what it was computed from. A value that is stored goes up the pointer to the object, then down
from the object to every load. A value that is loaded does the same, to every store. The target of
an indirect call is found by another such search, back from the pointer.

The search is made on demand. A `State` is a value, and the `Position` of the traced value relative
to it. A function is searched once for each `Entry`, whose exits are a summary that all such calls
share. An indirect call splits that summary by calling `Context`, and a `Query` finds its targets by
the same search, backward. `order.py` passes over accesses that come too early or late.
`llvm/library_flows.py` says what the C and C++ libraries do with pointers. After a change, run
`tests/analysis/test_flow_runs.py` with more seeds: it compares traces with runs under `lli`.
"""

from ll_lsp.analysis.flow import crossing, downward, upward
from ll_lsp.analysis.flow.answers import Move, Outcome, Route, Step, Trace
from ll_lsp.analysis.flow.positions import ITSELF
from ll_lsp.analysis.flow.reader import Reader
from ll_lsp.analysis.flow.search import Holder, Search
from ll_lsp.analysis.flow.states import Link, State, Symbol
from ll_lsp.model import Module, as_call
from ll_lsp.syntax import ast

FULL_BUDGET = 1_000_000
"""Roughly, how many instructions a trace may look at."""


def trace(module: Module, start: Holder, backward: bool, budget: int = FULL_BUDGET) -> Trace:
    """`start` is an argument, an instruction or the name of a global."""
    reader = Reader(module, budget, None if isinstance(start, str) else start.function)
    search = Search(reader, backward)
    first = State(
        None, Symbol(module, start) if isinstance(start, str) else start, ITSELF, backward
    )
    search.add(first, Link(None, Step(Move.START, *first.place)))
    _run(search, first)
    return Trace([_with_possible_callees(reader, route) for route in search.routes()])


def _run(main: Search, latest: State) -> None:
    """The trace itself comes before its queries, which take turns."""
    reader = main.reader
    while main.pending or main.waiting:
        search = main if main.pending else main.waiting.popleft()
        state = search.take()
        if search is main:
            latest = state
        elif search.pending:
            main.waiting.append(search)
        reader.spend(1)
        if not reader.is_spent:
            (upward if state.up else downward).advance(search, state)
        while main.to_split:
            crossing.split(*main.to_split.pop())
        if reader.is_spent:
            main.end(latest, Outcome.BUDGET, None, *latest.place)
            return


def _with_possible_callees(reader: Reader, route: Route) -> Route:
    call = as_call(route.steps[-1].statement)
    is_unknown = route.outcome is Outcome.UNKNOWN_CALLEE and not route.name
    if call and is_unknown and isinstance(call.node.callee, ast.LocalRef):
        return route._replace(possible=reader.possible_callees(call))
    return route
