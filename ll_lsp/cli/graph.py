"""`ll-lsp graph`."""

import argparse

from ll_lsp.cli import options, places
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.graphs import Kind, graph_at
from ll_lsp.ide.graphs.notations import NOTATIONS
from ll_lsp.workspace import checker

_MISSING = {
    Kind.CONTROL_FLOW: "this line is not in a function with a body",
    Kind.CALLS: "the module has no functions",
}
_NO_VALUE = "there is no value here; give the column of a parameter or an operand"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    places.add_arguments(parser, "a place in a function; for a trace, a value", tuple(NOTATIONS))
    parser.add_argument(
        "--kind",
        choices=[kind.value for kind in Kind],
        default=Kind.CONTROL_FLOW.value,
        help="what to draw (default: %(default)s)",
    )


@places.asks_at
def run(arguments: argparse.Namespace, cursor: Cursor) -> int:
    kind = Kind(arguments.kind)
    selection = options.settings_of(arguments.place.path).settings.selection
    graph = graph_at(cursor, kind, checker.reported(cursor.document, selection), abridged=False)
    if graph is None:
        raise CannotRun(f"{arguments.place}: {_MISSING.get(kind, _NO_VALUE)}")
    print(NOTATIONS[arguments.format](graph), end="", flush=True)
    return 0
