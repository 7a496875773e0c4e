"""Where a value can go, and where it can come from, across functions and through memory.

Both directions use the same two moves: *down* from a name to its uses, and *up* from a name to
what it was computed from. A value that is stored goes up the pointer to the object, then down
from the object to every load. A value that is loaded does the same, to every store.
"""

from ll_lsp.analysis.flow import downward, upward
from ll_lsp.analysis.flow.answers import Move, Step, Trace
from ll_lsp.analysis.flow.positions import ITSELF
from ll_lsp.analysis.flow.search import Holder, Link, Search, State
from ll_lsp.model import Module

FULL_BUDGET = 1_000_000
"""Roughly, how many instructions a trace may look at."""


def trace(module: Module, start: Holder, backward: bool, budget: int = FULL_BUDGET) -> Trace:
    """`start` is an argument, an instruction or the name of a global."""
    search = Search(module, start, backward, budget)
    first = Step(Move.START, *search.place_of(start))
    search.add(State(None, start, ITSELF, backward), Link(None, first))
    for state in search:
        (upward if state.up else downward).advance(search, state)
    return search.result()
