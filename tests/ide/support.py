"""Asks for a feature at the `<|>` cursor."""

from ll_lsp.ide import markup
from ll_lsp.ide.cursor import cursor_at
from ll_lsp.ide.hover import hover
from ll_lsp.model.document import Document
from tests.fixture import with_cursor

URI = "file:///project/a.ll"


def cursor(text):
    text, position = with_cursor(text)
    return cursor_at(Document(text), position)


def places(at, spans):
    """Each span as `LINE:text`, counting lines from 1."""
    return [f"{at.document.buffer.range(span).start.line + 1}:{span.text}" for span in spans]


def go(feature, text, *arguments):
    at = cursor(text)
    return places(at, feature(at, *arguments))


def plain_hover(text):
    at = cursor(text)
    found = hover(at)
    return found and markup.plain_text(found.blocks, at.document.buffer)


def markdown_hover(text):
    at = cursor(text)
    return markup.markdown(hover(at).blocks, at.document.buffer, URI)
