"""Adds a function's inferred attributes, and answers whether two selected accesses alias."""

from collections.abc import Iterator

from ll_lsp.analysis.accesses import ACCESSING
from ll_lsp.analysis.effects.aliases import relations
from ll_lsp.analysis.effects.inference import EDITOR_BUDGET, Inference, is_exact
from ll_lsp.edit.inferred_attributes import additions
from ll_lsp.ide import aliases, markup
from ll_lsp.ide.actions import Action
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.model import Document, Instruction, as_kind
from ll_lsp.syntax import Position, Range, ast


def actions(document: Document, where: Range, budget: int = EDITOR_BUDGET) -> Iterator[Action]:
    if where.start.line == where.end.line:
        yield from _attributes(document, where.start, budget)
        return
    last = where.end.line - (where.end.column == 0)
    one, other = _access_on(document, where.start.line), _access_on(document, last)
    if one and other and one is not other and one.function is other.function:
        found = relations(Inference(EDITOR_BUDGET), one, other)
        answer = markup.plain_text([markup.paragraph(*aliases.describe(found))], document.buffer)
        yield Action(answer, "", list, is_answer=True)


def _access_on(document: Document, line: int) -> Instruction | None:
    instruction = aliases.instruction_on(document, line)
    return instruction if instruction and isinstance(instruction.node, ACCESSING) else None


def _attributes(document: Document, position: Position, budget: int) -> Iterator[Action]:
    cursor = cursor_at(document, position)
    header = as_kind(cursor.statement, ast.FunctionHeader) if cursor else None
    if cursor is None or header is None or not is_exact(cursor.module, header):
        return
    module, name = cursor.module, header[header.node.name]
    summary = module.lookup(name) is header and Inference(budget).summary(module, name)
    found = additions(module, header, summary) if summary else []
    if found:
        yield Action(
            "Add inferred attributes",
            "refactor.rewrite",
            lambda: [edit for addition in found for edit in addition()],
        )
