"""`ll-lsp effects`."""

import argparse
import json
from collections.abc import Iterator

from ll_lsp.analysis.sinking import Verdict, can_sink
from ll_lsp.cli import places
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide import effects, markup
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.effects import Touched
from ll_lsp.syntax import ast
from ll_lsp.workspace.display import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    places.add_arguments(parser, "the place of an instruction")


@places.asks_at
def run(arguments: argparse.Namespace, cursor: Cursor) -> int:
    instruction, path = cursor.instruction, arguments.place.path
    if instruction is None or not isinstance(instruction.node, ast.Instruction):
        raise CannotRun(f"{arguments.place}: there is no instruction here that parses")
    touched, verdict = effects.touched(instruction), can_sink(instruction)
    if arguments.format == "json":
        print(json.dumps(_as_json(cursor, path, touched, verdict), indent=2), flush=True)
    else:
        print("\n".join(map(printable, _as_text(cursor, path, touched, verdict))), flush=True)
    return 0


def _as_json(cursor: Cursor, path: str, touched: Touched, verdict: Verdict) -> dict[str, object]:
    blockers = [
        {
            "kind": blocker.obstacle,
            "message": places.plain(cursor, effects.reason(blocker)),
            **places.located(cursor, path, blocker.at.span()),
        }
        for blocker in verdict.blockers
    ]
    note = effects.release_note(verdict)
    return {
        "reads": [places.plain(cursor, (place,)) for place in touched.reads],
        "writes": [places.plain(cursor, (place,)) for place in touched.writes],
        "sinks": not blockers,
        "target": verdict.target and verdict.target.name,
        "blockers": blockers,
        "note": note and places.plain(cursor, markup.prose(note)),
    }


def _as_text(cursor: Cursor, path: str, touched: Touched, verdict: Verdict) -> Iterator[str]:
    yield places.plain(cursor, effects.describe(touched, cursor.call is not None))
    into = f" into {verdict.target.name}" if verdict.target else ""
    yield f"Cannot sink{into}:" if verdict.blockers else f"Can sink{into}."
    for blocker in verdict.blockers:
        yield f"  {places.plain(cursor, effects.reason(blocker))}"
        if blocker.at is not cursor.instruction:
            yield f"    {places.excerpt(cursor, path, blocker.at.span())}"
    if note := effects.release_note(verdict):
        yield places.plain(cursor, markup.prose(note))
