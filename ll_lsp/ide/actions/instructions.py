"""Sinks an instruction into the block that uses it, or deletes it."""

from collections.abc import Iterable, Iterator
from typing import cast

from ll_lsp.analysis.facts import Facts
from ll_lsp.analysis.lifetimes import markers
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.analysis.sinking import can_sink, insertion_point
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.renumbering import Renumbering, fresh_name
from ll_lsp.ide.actions import Action
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ir.document import Document
from ll_lsp.ir.function import Block, Instruction
from ll_lsp.rules.behaviour import deletion
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.buffer import Range
from ll_lsp.syntax.statement import Span

_Instruction = Instruction[ast.Node]


def actions(document: Document, where: Range) -> Iterator[Action]:
    cursor = cursor_at(document, where.start)
    instruction = cursor.instruction if cursor else None
    if cursor is None or instruction is None or not isinstance(instruction.node, ast.Instruction):
        return
    facts = Facts(cursor.module, instruction.block.function)
    verdict = can_sink(facts, instruction)
    if (target := verdict.target) and not verdict.blockers:
        title = f"Sink into {target.name}"
        yield Action(title, "refactor.rewrite", lambda: _sunk(facts, instruction, target))
    if instruction.node.is_terminator or isinstance(
        instruction.node, ast.LandingPad | ast.FuncletPad
    ):
        return
    title, doomed = "Delete instruction", deletion.with_dependants(facts, instruction)
    if is_marker(instruction):
        calls = ([marker.call for marker in own] for own in markers(facts).values())
        if together := next((own for own in calls if instruction in own), None):
            title, doomed = "Delete this object's lifetime markers", [*together]
    if doomed:
        yield Action(title, "refactor.rewrite", lambda: _spans(deletion.removal(facts, doomed)))


def _sunk(facts: Facts, instruction: _Instruction, target: Block) -> list[Edit]:
    """A numbered value gets a name, since its number would be out of sequence."""
    name = instruction.name or ""
    is_numbered = names.is_numbered(name)
    name = fresh_name(facts.function, name, "sunk") if is_numbered else name
    renumbering = Renumbering(facts.module, facts.function, [instruction], {instruction: name})
    moved = edits.insert_before(insertion_point(target), renumbering.text(instruction))
    numbers = renumbering.edits() if is_numbered else []
    return _spans([edits.remove_statement(instruction), moved, *numbers])


def _spans(made: Iterable[Edit]) -> list[Edit]:
    return [Edit(cast(Span, edit.place), edit.text) for edit in made]
