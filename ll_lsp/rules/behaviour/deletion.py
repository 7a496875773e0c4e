"""Edits that remove instructions and blocks, and leave nothing dangling."""

import re
from collections.abc import Iterable, Iterator
from typing import cast

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import footprint, is_ordered, is_volatile
from ll_lsp.analysis.aliasing import is_debug_use
from ll_lsp.analysis.facts import Facts
from ll_lsp.analysis.pointers import callee_name
from ll_lsp.analysis.reloads import is_marker
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.renumbering import Renumbering
from ll_lsp.ir.function import Block, Instruction, Local
from ll_lsp.rules.mending.values import is_pure
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span

_Instruction = Instruction[ast.Node]

_LABEL_COMMENT = re.compile(r"[ \t]*; (?:preds = .*|No predecessors!)")
_PREDECESSORS = re.compile(r"[ \t]*; preds = (.*)")


def has_no_effect(facts: Facts, instruction: _Instruction) -> bool:
    """Whether nothing but its result would be missed."""
    node = instruction.node
    if isinstance(node, ast.Load):
        return not is_volatile(instruction) and not is_ordered(node)
    if not isinstance(node, ast.Call):
        return is_pure(node) or isinstance(node, ast.Alloca)
    if node.is_terminator or callee_name(instruction, node).startswith("@llvm.dbg."):
        return False
    contract = contracts.of_call(facts.module, cast("Instruction[ast.Call]", instruction))
    if not contract.properties >= {"nounwind", "willreturn"}:
        return False
    return not footprint(facts, instruction).mode & contracts.WRITE


def with_dependants(facts: Facts, instruction: _Instruction) -> list[_Instruction] | None:
    """An instruction, its markers, their casts and its debug records; None if it has a real use."""
    doomed = [instruction]
    seen = {instruction}
    for current in doomed:
        if current.name in facts.names_in_broken_statements:
            return None
        uses = facts.function.uses.get(current.name or "", ())
        if current is not instruction and current.name and not uses:
            return None
        for use in uses:
            user = use.user
            if user in seen:
                continue
            leads_on = isinstance(user.node, ast.Cast | ast.GetElementPtr)
            if not (leads_on or is_marker(user) or is_debug_use(use) or _is_order(user)):
                return None
            seen.add(user)
            doomed.append(user)
    return doomed


def _is_order(statement: _Instruction) -> bool:
    return isinstance(statement.node, ast.UseListOrder)


def removal(
    facts: Facts, instructions: Iterable[_Instruction], blocks: Iterable[Block] = ()
) -> list[Edit]:
    """Removes statements and whole blocks, with the phi entries and use-list orders they upset."""
    function, gone = facts.function, set(blocks)
    doomed = {*instructions, *(s for s in function.statements if s.block in gone)}
    for name in [statement.name for statement in doomed]:
        doomed.update(use.user for use in function.uses.get(name or "", ()) if is_debug_use(use))
    doomed.update(facts.all(ast.UseListOrder))
    named = {name for statement in doomed for name in statement.slots}
    orders = [s for s in facts.module.entities(ast.UseListOrder) if named.intersection(s.slots)]
    removed: list[Local] = [*doomed, *gone]
    renumbering = Renumbering(facts.module, function, removed)
    cuts = [edits.remove_statement(s) for s in (*sorted(doomed, key=lambda s: s.index), *orders)]
    for block in function.blocks if gone else ():
        cuts += _without_label(block) if block in gone else _unlinked(block, gone, renumbering)
    return [*cuts, *_outside(renumbering.edits(), cuts)]


def _without_label(block: Block) -> Iterator[Edit]:
    if block.label is None:
        return
    span = block.label.span()
    chunk, start = span.chunk, span.chunk.line_start(span.start)
    comment = _LABEL_COMMENT.match(chunk.text, span.end)
    end = comment.end() if comment else span.end
    if chunk.text[start : span.start].strip() or chunk.text[end : end + 1] != "\n":
        yield edits.remove_statement(block.label)
    else:
        blank_above = chunk.text[max(start - 2, 0) : start] == "\n\n"
        yield Edit(Span(block.label, start - blank_above, end + 1), "")


def _unlinked(block: Block, gone: set[Block], renumbering: Renumbering) -> Iterator[Edit]:
    if gone.isdisjoint(block.predecessors):
        return
    for phi in block.phis:
        entries = phi.node.entries
        stale = [entry for entry in entries if block.function.block(phi, entry.block) in gone]
        yield from edits.remove_items(phi, entries, stale)
    label = block.label
    if label and (listed := _PREDECESSORS.match(label.chunk.text, label.span().end)):
        staying = [renumbering.name(other) for other in block.predecessors if other not in gone]
        yield Edit(Span(label, *listed.span(1)), ", ".join(reversed(staying)))


def _outside(candidates: list[Edit], cuts: list[Edit]) -> Iterator[Edit]:
    spans = [cast(Span, cut.place) for cut in cuts]
    covered = {(span.chunk, offset) for span in spans for offset in range(span.start, span.end)}
    for edit in candidates:
        span = cast(Span, edit.place)
        if (span.chunk, span.start) not in covered:
            yield edit
