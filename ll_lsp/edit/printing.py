"""Turns changes into edits of the text, and applies those."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby

from ll_lsp.edit import edits, new_text, respelling
from ll_lsp.edit.changes import Change, Edit, FunctionChange, Move, Removal
from ll_lsp.edit.numbering import Numbering
from ll_lsp.model import Block, Document, Instruction, Module
from ll_lsp.pausing import checkpoint, joined, one_by_one
from ll_lsp.syntax import Chunk, Span, Statement, names
from ll_lsp.syntax.buffer import LINE_END


def printed(document: Document, changes: Iterable[Change]) -> list[Edit]:
    """Edits that do not overlap, in the order of the text."""
    changes = list(changes)
    by_function: dict[Statement, list[FunctionChange]] = {}
    for change in one_by_one(changes):
        if not isinstance(change, Edit):
            by_function.setdefault(change.function.header, []).append(change)
    numberings: dict[Module | None, list[Numbering]] = defaultdict(list)
    for header, own in by_function.items():
        if any(map(_affects_names, own)):
            numberings[document.module_of(header.chunk)].append(Numbering(own[0].function, own))
    found = disjoint(
        e for change in changes if not isinstance(change, Move) for e in own_edits(change)
    )
    if numberings:
        found = [
            edit
            for chunk, group in groupby(found, lambda edit: edit.span.chunk)
            for edit in new_text.respelled(list(group), numberings[document.module_of(chunk)])
        ]
    moves: list[Edit] = []  # They go first: what else is inserted there may use them.
    for move in (change for change in changes if isinstance(change, Move)):
        module = document.module_of(move.instruction.chunk)
        moves += _moved(move, numberings[module]) if module else ()
    for module, all_own in numberings.items():
        found += (e for each in all_own if module for e in respelling.in_function(each))
    first_line = document.buffer.first_line
    return sorted(disjoint(moves + found), key=lambda edit: first_line(edit.span.chunk))


def _moved(move: Move, numberings: list[Numbering]) -> list[Edit]:
    instruction, inner = move.instruction, list[Edit]()
    for numbering in numberings:
        inner += respelling.in_addresses(numbering, instruction)
        if numbering.function.header is move.function.header:
            inner += respelling.in_statement(numbering, instruction)
    text = edited(instruction.span(), inner)
    return [edits.remove_statement(instruction), edits.insert_before(move.before, text)]


def _affects_names(change: FunctionChange) -> bool:
    if isinstance(change, Removal):
        return bool(change.stand_in) or names.is_numbered(change.local.name or "")
    return not isinstance(change, Move)


def own_edits(change: Change) -> list[Edit]:
    """What a change does to the text, apart from names and numbers."""
    match change:
        case Edit():
            return [change]
        case Move(_, instruction, before):
            text = instruction.text()
            return [edits.remove_statement(instruction), edits.insert_before(before, text)]
        case Removal(local=Instruction() as instruction):
            return [edits.remove_statement(instruction)]
        case Removal(local=Block(label=label)) if label:
            return [edits.remove_label(label)]
    return []


def applied(document: Document, changes: Iterable[Change], text: str | None = None) -> str:
    """The document's text after the changes.

    `text` is the document as it was saved. Its line ends are kept, and new lines end as its first.
    """
    buffer = document.buffer
    text = buffer.text if text is None else text
    if "\r" not in text:
        by_chunk = groupby(printed(document, changes), lambda edit: edit.span.chunk)
        new = {chunk: edited(Span(chunk, 0, len(chunk.text)), own) for chunk, own in by_chunk}
        return joined([new.get(chunk, chunk.text) for chunk in buffer.chunks])
    ends = list(LINE_END.finditer(text))
    starts = [0, *(end.end() for end in ends)]
    line_end = ends[0][0] if ends else "\n"
    pieces, done = [], 0
    for edit in printed(document, changes):
        start, end = buffer.range(edit.span)
        kept = text[done : starts[start.line] + start.column]
        pieces += [kept, edit.text.replace("\n", line_end)]
        done = starts[end.line] + end.column
    return "".join(pieces) + text[done:]


def edited(span: Span, edits: Iterable[Edit]) -> str:
    """The text of a span after edits, all of which lie within it."""
    pieces, done = [], span.start
    for edit in disjoint(edits):
        pieces += [span.chunk.text[done : edit.span.start], edit.text]
        done = edit.span.end
    return "".join(pieces) + span.chunk.text[done : span.end]


def disjoint(edits: Iterable[Edit]) -> list[Edit]:
    """In order within each chunk, and without those that lie in text that another replaces."""
    by_chunk: dict[Chunk, list[Edit]] = {}
    for edit in one_by_one(edits):
        by_chunk.setdefault(edit.span.chunk, []).append(edit)
    kept = []
    for chunk, own in by_chunk.items():
        checkpoint()
        done = 0
        for edit in sorted(own, key=_order):
            span = edit.span
            if span.start >= done:
                kept.append(edit)
            elif span.end > done:  # Two removals that both take the space between them.
                kept.append(Edit(Span(chunk, done, span.end), edit.text))
            done = max(done, span.end)
    return kept


def _order(edit: Edit) -> tuple[int, bool, int]:
    _, start, end = edit.span.locate()
    return start, end > start, -end
