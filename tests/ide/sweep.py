"""Asks for every reading feature at random places, in a text and in edits of it."""

from ll_lsp.analysis.interfaces import interfaces
from ll_lsp.ide import call_hierarchy, file_index, flow, folding, markup, navigation
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.graphs import Kind, graph_at
from ll_lsp.ide.graphs.notations import NOTATIONS
from ll_lsp.ide.highlights import highlights
from ll_lsp.ide.hover import hover
from ll_lsp.ide.inlay_hints import hints
from ll_lsp.ide.selection import selections
from ll_lsp.ide.semantic_tokens import tokens_in
from ll_lsp.ide.symbols import outline
from ll_lsp.model.document import Document
from ll_lsp.rules.lint.declaration_mismatch import check_declarations
from ll_lsp.syntax.buffer import Position, Range

_TYPED = ["", "", "\n", "%", "@", "!", '"', ",", "(", ")", "{", "}", ":", "0", " ", "call ", "é"]


def sweep(text, generator, edits=3, positions=15):
    """After each edit, the answers must be those of the same text opened afresh."""
    document = Document(text)
    near = _position(document.buffer, generator)
    for _ in range(edits + 1):
        places = [near, *(_position(document.buffer, generator) for _ in range(positions))]
        assert _answers(document, places) == _answers(Document(document.buffer.text), places)
        near = _position(document.buffer, generator)
        end = Position(near.line, near.column + generator.choice([0, 1, 3, 200]))
        document.edit(Range(near, end), generator.choice(_TYPED))


def _position(buffer, generator):
    lines = [generator.randrange(buffer.line_count) for _ in range(3)]
    line = next((n for n in lines if buffer.line(n).strip()[:1] not in ("", ";")), lines[0])
    return Position(line, generator.randrange(len(buffer.line(line)) + 1))


def _answers(document, places):
    buffer = document.buffer
    items = list(outline(document))
    for item in items:
        assert item.extent.start <= item.name_range.start <= item.name_range.end <= item.extent.end
    for chunk in buffer.chunks:
        for entry in file_index.entries_in(chunk, buffer.first_line(chunk)):
            assert buffer.line(entry.line).startswith((entry.lead + entry.written).split("\n")[0])
    defined = [one for _, one in sorted(interfaces(document).items())[:1]]
    mismatches = check_declarations(document, lambda name: [("b.ll", one) for one in defined])
    whole = Range(Position(0, 0), Position(buffer.line_count, 0))
    return [
        items,
        folding.folds(buffer, 1000),
        [kind for m in document.modules for c in m.chunks for _, _, kind in tokens_in(m, c)],
        [(buffer.range(hint.place), hint.label) for hint in hints(document, whole)],
        [(found.message, len(found.fixes())) for found in mismatches],
        *(_answers_at(cursor) for place in places if (cursor := cursor_at(document, place))),
    ]


def _answers_at(cursor):
    buffer, module = cursor.document.buffer, cursor.module
    found, symbol = hover(cursor), navigation.symbol_at(cursor)
    spans = [
        *navigation.definition(cursor),
        *navigation.declaration(cursor),
        *flow.sources(cursor),
        *flow.destinations(cursor),
        *navigation.implementation(cursor),
        *navigation.type_definition(cursor),
        *(navigation.references(module, symbol, True) if symbol else ()),
        *(mention.span for mention in highlights(cursor)),
        *selections(cursor),
        *([found.span] if found else []),
    ]
    for header in call_hierarchy.functions_at(cursor):
        edges = [*call_hierarchy.incoming(module, header), *call_hierarchy.outgoing(module, header)]
        spans += [site for edge in edges for site in edge.sites]
    blocks = found.blocks if found else []
    shown = markup.markdown(blocks, buffer, "file:///a.ll"), markup.plain_text(blocks, buffer)
    graphs = filter(None, (graph_at(cursor, kind, [], abridged=True) for kind in Kind))
    drawn = [notation(graph) for graph in graphs for notation in NOTATIONS.values()]
    return [text.encode() for text in (*shown, *drawn)], list(map(buffer.range, spans))
