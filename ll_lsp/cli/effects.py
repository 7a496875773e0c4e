"""`ll-lsp effects`."""

import argparse
import json
from collections.abc import Iterator

from ll_lsp.analysis.effects.aliases import relations
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.hoisting import can_hoist, is_invariant
from ll_lsp.analysis.moves import Blocker
from ll_lsp.analysis.sinking import can_sink
from ll_lsp.cli import places
from ll_lsp.cli.errors import CannotRun
from ll_lsp.ide import aliases, effects, markup
from ll_lsp.ide.cursor import Cursor
from ll_lsp.model import Instruction
from ll_lsp.syntax import ast
from ll_lsp.workspace.display import printable

_Answer = tuple[dict[str, object], list[str]]
"""As JSON, and as lines of text."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    places.add_arguments(parser, "the place of an instruction")
    parser.add_argument(
        "--alias",
        type=int,
        metavar="LINE",
        help="say instead whether it may touch the same memory as the instruction on that line",
    )


@places.asks_at
def run(arguments: argparse.Namespace, cursor: Cursor) -> int:
    instruction, path = cursor.instruction, arguments.place.path
    if instruction is None or not isinstance(instruction.node, ast.Instruction):
        raise CannotRun(f"{arguments.place}: there is no instruction here that parses")
    if arguments.alias is None:
        answer, lines = _moves(cursor, path, instruction)
    else:
        answer, lines = _aliasing(cursor, path, instruction, arguments.alias)
    is_json = arguments.format == "json"
    print(json.dumps(answer, indent=2) if is_json else "\n".join(map(printable, lines)), flush=True)
    return 0


def _aliasing(cursor: Cursor, path: str, one: Instruction, line: int) -> _Answer:
    other = aliases.instruction_on(cursor.document, line - 1)
    if other is None or not isinstance(other.node, ast.Instruction):
        raise CannotRun(f"{path}:{line}: there is no instruction here that parses")
    if other.function is not one.function:
        raise CannotRun(f"{path}:{line}: this instruction is not in {one.function.name}")
    found = relations(Inference(), one, other)
    reasons = [
        {"kind": each.reason, "message": places.plain(cursor, aliases.reason(each))}
        for each in found
    ]
    text = places.plain(cursor, aliases.describe(found))
    return {"alias": aliases.verdict(found), "reasons": reasons}, [text]


def _moves(cursor: Cursor, path: str, instruction: Instruction) -> _Answer:
    inference = Inference()
    touched = effects.touched(instruction, inference, as_written=True)
    sinking, hoisting = can_sink(instruction, inference), can_hoist(instruction, inference)
    loop, words = hoisting.loop, effects.release_note(sinking)
    note = words and places.plain(cursor, markup.prose(words))
    invariant = loop is not None and is_invariant(instruction, loop, inference)
    answer: dict[str, object] = {
        "reads": [places.plain(cursor, (place,)) for place in touched.reads],
        "writes": [places.plain(cursor, (place,)) for place in touched.writes],
        "basis": effects.basis(instruction, inference),
        "sinks": not sinking.blockers,
        "target": sinking.target and sinking.target.name,
        "blockers": [_as_json(cursor, path, each) for each in sinking.blockers],
        "note": note,
        "loop": loop and loop.header.name,
        "invariant": invariant,
        "hoists": not hoisting.blockers,
        "hoist_blockers": [_as_json(cursor, path, each) for each in hoisting.blockers],
    }
    into = f" into {sinking.target.name}" if sinking.target else ""
    lines = [
        places.plain(cursor, effects.describe_instruction(instruction, inference)),
        f"Cannot sink{into}:" if sinking.blockers else f"Can sink{into}.",
        *_as_text(cursor, path, sinking.blockers),
        *([note] if note else []),
    ]
    if loop:
        lines.append(places.plain(cursor, effects.describe_hoisting(hoisting, invariant)))
        lines += _as_text(cursor, path, hoisting.blockers)
    return answer, lines


def _as_json(cursor: Cursor, path: str, blocker: Blocker) -> dict[str, object]:
    return {
        "kind": blocker.obstacle,
        "message": places.plain(cursor, effects.reason(blocker, as_written=True)),
        **places.located(cursor, path, blocker.at.span()),
    }


def _as_text(cursor: Cursor, path: str, blockers: list[Blocker]) -> Iterator[str]:
    for blocker in blockers:
        yield f"  {places.plain(cursor, effects.reason(blocker))}"
        if blocker.at is not cursor.instruction:
            yield f"    {places.excerpt(cursor, path, blocker.at.span())}"
