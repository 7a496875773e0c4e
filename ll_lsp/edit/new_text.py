"""Brings the names in the text that edits write up to date with a renumbering.

Only the grammar can tell a value from a type or another function's block, so the text is parsed
in its place.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import cast

from ll_lsp.edit import respelling
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.numbering import Numbering
from ll_lsp.model import Block, bindings
from ll_lsp.syntax import Chunk, Span, Statement, ast, comments
from ll_lsp.syntax.dialect import Dialect
from ll_lsp.syntax.reader import read


def respelled(edits: list[Edit], numberings: list[Numbering]) -> list[Edit]:
    """`edits` are all of one chunk's, in order. `numberings` are all of its module's."""
    chunk = edits[0].span.chunk
    own = [each for each in numberings if each.function.header.chunk is chunk]
    if not any(("%" if own else "blockaddress") in edit.text for edit in edits):
        return edits
    ends = [0, *(edit.span.end for edit in edits)]
    pieces = [
        piece
        for done, edit in zip(ends, edits, strict=False)
        for piece in (chunk.text[done : edit.span.start], edit.text)
    ]
    draft = Chunk("".join(pieces) + chunk.text[ends[-1] :])
    starts = list(accumulate(map(len, pieces)))[::2]
    extents = [each.function.span for each in own]

    def index_of(span: Span) -> int | None:
        index = bisect_right(starts, span.start) - 1
        return index if index >= 0 and span.end <= starts[index] + len(edits[index].text) else None

    def numbering_at(span: Span) -> Numbering | None:
        at = -1 if (index := index_of(span)) is None else edits[index].span.start
        return next((n for n, e in zip(own, extents, strict=True) if e.start <= at <= e.end), None)

    found: list[Edit] = []
    for statement in read(draft, Dialect()):
        found += (e for each in numberings for e in respelling.in_addresses(each, statement))
        for node in _local_names(statement) if own else ():
            if numbering := numbering_at(span := statement.span(node)):
                found.append(Edit(span, _spelling(numbering, statement[node], node, span.text)))
    for comment in comments.comments_in(Span(draft, 0, len(draft.text))) if own else ():
        for written, span in comments.blocks_named_in(comment):
            if numbering := numbering_at(span):
                found += respelling.in_comment(numbering, written, span)
    texts = [edit.text for edit in edits]
    for edit in sorted(found, key=lambda edit: -edit.span.start):
        if (index := index_of(edit.span)) is not None:
            start, end = edit.span.start - starts[index], edit.span.end - starts[index]
            texts[index] = texts[index][:start] + edit.text + texts[index][end:]
    return [edit._replace(text=text) for edit, text in zip(edits, texts, strict=True)]


def _local_names(statement: Statement) -> Iterator[ast.Slot]:
    yield from statement.form.local_uses
    if isinstance(statement.node, ast.Broken):
        yield from (cast(ast.Slot, t) for t in statement.form.tokens if t.type == "LOCAL")
    if isinstance(statement.node, ast.Instruction) and statement.node.result:
        yield statement.node.result


def _spelling(numbering: Numbering, name: str, node: ast.Slot, written: str) -> str:
    if isinstance(node, ast.LocalRef) and node.type is Block.type:
        new = numbering.of_label(name, bindings.block_meanings(numbering.function, name, True))
    else:
        new = numbering.of_name(name)
    return written if new == name else new
