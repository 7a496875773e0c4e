"""The functions that a call can enter, and the calls that can enter a function.

Each answer is a search of its own, which may end after the question is put. So the one who asks
says what to do with each part of it.
"""

from collections.abc import Callable

from ll_lsp.analysis.call_targets import targets_of
from ll_lsp.analysis.flow.answers import Step
from ll_lsp.analysis.flow.operands import go_up
from ll_lsp.analysis.flow.positions import ITSELF
from ll_lsp.analysis.flow.search import Finding, Query, Search
from ll_lsp.analysis.flow.sites import Site
from ll_lsp.analysis.flow.states import Context, Link, Scope, State
from ll_lsp.llvm.library_flows import NEVER_CALLED
from ll_lsp.model import Callee, Function
from ll_lsp.syntax import ast


def for_each_callee(search: Search, scope: Scope, site: Site, then: Callable[[Site], None]) -> None:
    """Fills in a site with each callee, and with None if there may be others."""
    call, program = site.call, search.reader.program

    def found(callee: Finding | None) -> None:
        if not isinstance(callee, Callee):
            then(site)
        elif callee.name not in NEVER_CALLED or call.callee_name:
            callee = program.defining(callee)
            then(site._replace(callee=callee))
            if callee.replaceable:
                then(site)

    if not site.is_callback:
        if call.callee or call.callee_name or isinstance(site.pointer, ast.InlineAsm):
            found(call.callee)
            return
        if (evident := targets_of(call)).complete:
            for header in evident.headers:
                found(Callee(call.module, header))
            return

    def ask(context: Context | None) -> None:
        key = call, site.pointer, context
        if key not in search.queries:
            query = search.queries[key] = Query(search, True)
            go_up(query, context, call.operand(site.pointer), ITSELF, Link(None, None))
        search.queries[key].listen(found)

    search.in_context(scope, ask)


def for_each_caller(
    search: Search,
    function: Function,
    then: Callable[[Site, Context | None], None],
    lost: Callable[[Step], None],
) -> None:
    """Follows a function's address to each call of it, in the context that brings it there."""
    symbol = search.reader.symbol(function.module, function.name)
    if symbol is None:
        return

    def found(finding: Finding) -> None:
        if isinstance(finding, Step):
            lost(finding)
        elif not isinstance(finding, Callee):
            then(*finding)

    if symbol not in search.queries:
        query = search.queries[symbol] = Query(search, False)
        query.add(State(None, symbol, ITSELF, False), Link(None, None))
    search.queries[symbol].listen(found)
