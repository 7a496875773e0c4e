"""Sinks an instruction into the block that uses it, hoists it out of its loop, or deletes it."""

from collections.abc import Iterator

from ll_lsp.analysis.effects.inference import EDITOR_BUDGET, Inference
from ll_lsp.analysis.hoisting import can_hoist
from ll_lsp.analysis.lifetimes import markers
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.analysis.sinking import can_sink, insertion_point
from ll_lsp.edit import deletion
from ll_lsp.edit.hoisting import has_room, hoisted
from ll_lsp.edit.naming import moved
from ll_lsp.edit.numbering import titled
from ll_lsp.ide.actions import Action
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.model import Document
from ll_lsp.model.funclets import PADS
from ll_lsp.syntax import Range, ast


def actions(document: Document, where: Range, budget: int = EDITOR_BUDGET) -> Iterator[Action]:
    cursor = cursor_at(document, where.start)
    instruction = cursor.instruction if cursor else None
    if cursor is None or instruction is None or not isinstance(instruction.node, ast.Instruction):
        return
    function, inference = instruction.function, Inference(budget)
    verdict = can_sink(instruction, inference)
    if (target := verdict.target) and not verdict.blockers:
        move = moved(instruction, insertion_point(target), "sunk")
        yield Action(titled(f"Sink into {target.name}", move), "refactor.rewrite", lambda: move)
    loop, blockers, is_speculative = can_hoist(instruction, inference)
    if loop and not blockers and has_room(loop):
        lift = hoisted(instruction, loop, is_speculative)
        into = loop.preheader.name if loop.preheader else f"a new preheader of {loop.header.name}"
        yield Action(titled(f"Hoist into {into}", lift), "refactor.rewrite", lambda: lift)
    if instruction.node.is_terminator or isinstance(instruction.node, PADS):
        return
    title, doomed = "Delete instruction", deletion.with_dependants(instruction)
    if is_marker(instruction):
        calls = ([marker.call for marker in own] for own in markers(function).values())
        if together := next((own for own in calls if instruction in own), None):
            title, doomed = "Delete this object's lifetime markers", [*together]
    if doomed:
        title = deletion.titled_removal(title, function, doomed)
        yield Action(title, "refactor.rewrite", lambda: deletion.removal(function, doomed))
