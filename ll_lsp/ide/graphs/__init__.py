"""Graphs as plain values: a function's control flow, its calls, and a value's trace."""

from collections.abc import Collection, Iterable
from enum import StrEnum

from ll_lsp.checking import Diagnostic
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs.calls import call_graph
from ll_lsp.ide.graphs.control_flow import control_flow_graph
from ll_lsp.ide.graphs.graph import Graph, Source
from ll_lsp.ide.graphs.traces import trace_graph


class Kind(StrEnum):
    CONTROL_FLOW = "control-flow"
    CALLS = "calls"
    FORWARD_TRACE = "forward-trace"
    BACKWARD_TRACE = "backward-trace"


def graph_at(
    cursor: Cursor,
    kind: Kind,
    diagnostics: Iterable[Diagnostic],
    *,
    abridged: bool,
    whole: bool = False,
    unfolded: Collection[str] = (),
) -> Graph | None:
    """The graph, if there is a body or value to draw. An abridged one is quick to lay out.

    For calls, `whole` asks for the module's wherever the cursor is, and `unfolded` is from the
    `unfolds` of earlier answers.
    """
    source = Source(cursor.document.buffer, diagnostics)
    if kind is Kind.CONTROL_FLOW:
        return control_flow_graph(cursor, source, abridged)
    if kind is Kind.CALLS:
        return call_graph(cursor, source, abridged, whole, unfolded)
    return trace_graph(cursor, source, abridged, backward=kind is Kind.BACKWARD_TRACE)
