"""Asks for every writing feature at random places, in a text that is being damaged."""

from contextlib import suppress

from ll_lsp.edit.changes import Edit
from ll_lsp.edit.refusal import Refusal
from ll_lsp.ide.actions import instructions, refactorings, upgrade
from ll_lsp.ide.completion import completions
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.filecheck.names import check_name_at
from ll_lsp.ide.formatting import formatted
from ll_lsp.ide.refactoring.extraction import extracted
from ll_lsp.ide.rename import renamable, rename
from ll_lsp.ide.signature_help import signature_at
from ll_lsp.model.document import Document
from ll_lsp.syntax.buffer import Position, Range
from tests.ide.rewrites import applied

_TYPED = ["", "", "", "\n", "%", "@", "!", "#", '"', ",", "(", ")", "{", "}", ":", "0", " ", "é"]


def sweep(text, generator, edits=6, positions=6):
    """Nothing may raise, no edits may overlap, and formatting may change only white space."""
    document = Document(text)
    near = _position(document.buffer, generator)
    for _ in range(edits + 1):
        for place in (near, *(_position(document.buffer, generator) for _ in range(positions))):
            if cursor := cursor_at(document, place):
                _ask(cursor, place, generator)
        tidy = applied(document, formatted(document))
        assert "".join(tidy.split()) == "".join(document.buffer.text.split())
        start, typed = _position(document.buffer, generator), generator.choice(_TYPED)
        end = Position(start.line, start.column + generator.choice([0, 1, 3, 500, 500]))
        document.edit(Range(start, end), typed)
        near = Position(start.line, start.column + len(typed))


def _position(buffer, generator):
    lines = [generator.randrange(buffer.line_count) for _ in range(6)]
    line = next((n for n in lines if buffer.line(n)[:1] in (" ", "d")), lines[0])
    return Position(line, generator.randrange(len(buffer.line(line)) + 1))


def _ask(cursor, place, generator):
    document = cursor.document
    signature_at(cursor)
    check_name_at(document, place)
    if (found := completions(cursor)) and found.items:
        assert found.word.start <= cursor.offset <= found.word.end
        item = generator.choice(found.items)
        applied(document, [Edit(found.word, item.text), *item.also])
    with suppress(Refusal):
        wanted = generator.choice(["fresh", "1", "a b"])
        applied(document, rename(document, cursor.module, renamable(cursor)[0], wanted))
    providers = instructions, refactorings, upgrade
    if offered := [a for each in providers for a in each.actions(document, Range(place, place))]:
        with suppress(Refusal):
            edits = generator.choice(offered).edits()
            applied(document, () if isinstance(edits, str) else edits)
    if cursor.function:
        assert extracted(cursor.function)
