"""`ll-lsp trace`."""

import argparse
import json
from collections.abc import Iterator

from ll_lsp.analysis.flow import trace
from ll_lsp.analysis.flow.answers import Trace
from ll_lsp.analysis.flow.search import Holder
from ll_lsp.cli import places
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide import flow
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.short_names import with_short_names
from ll_lsp.syntax import ast
from ll_lsp.workspace.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    places.add_arguments(parser, "the line that defines a value, or the column of its name")
    parser.add_argument("--backward", action="store_true", help="find where it can come from")


@places.asks_at
def run(arguments: argparse.Namespace, cursor: Cursor) -> int:
    found = trace(cursor.module, _value(cursor, arguments.place), arguments.backward)
    if arguments.format == "json":
        print(json.dumps(_as_json(cursor, arguments, found), indent=2), flush=True)
    else:
        print("\n".join(map(printable, _as_text(cursor, arguments, found))), flush=True)
    return 0


def _value(cursor: Cursor, place: places.FileLocation) -> Holder:
    if value := flow.value_at(cursor):
        return value
    statement, instruction = cursor.statement, cursor.instruction
    if place.column:
        raise CannotRun(f"{place}: this is not the name of a value")
    if instruction and instruction.name:
        return instruction
    if statement and isinstance(statement.node, ast.FunctionHeader | ast.Instruction):
        raise CannotRun(f"{place}: add the column of a parameter or an operand to trace")
    raise CannotRun(f"{place}: this line defines no value")


def _as_json(cursor: Cursor, arguments: argparse.Namespace, found: Trace) -> dict[str, object]:
    paths = [
        {
            "outcome": route.outcome,
            "name": route.name,
            "possible": route.possible,
            "message": places.plain(
                cursor, flow.ending(route, arguments.backward, flow.name_for_scripts)
            ),
            "steps": [
                {
                    **places.located(cursor, arguments.place.path, step.span),
                    "kind": step.move,
                    "callee": flow.callee_at(route, index),
                }
                for index, step in enumerate(route.steps)
            ],
        }
        for route in found.routes
    ]
    return {"reaches": found.declarations, "complete": found.complete, "paths": paths}


def _as_text(cursor: Cursor, arguments: argparse.Namespace, found: Trace) -> Iterator[str]:
    for route in found.routes:
        yield flow.plain_ending(route, arguments.backward, cursor.document.buffer)
        for index, step in enumerate(route.steps):
            excerpt = places.excerpt(cursor, arguments.place.path, step.span)
            yield f"  {flow.with_callee(excerpt, route, index)}"
        yield ""
    names = ", ".join(with_short_names(found.declarations).values()) or "none"
    verb = "come from" if arguments.backward else "reach"
    yield f"Functions without a body that it can {verb}: {names}"
    if not found.complete:
        yield "There may be more, beyond where the trace lost track."
