"""Compares the scanners that read text without parsing it with what the parser makes of it."""

import pytest

from ll_lsp.ide import file_index
from ll_lsp.model.document import Document
from ll_lsp.store import read_ahead
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import ast, chunks
from ll_lsp.workspace.checker import check


def assert_scanners_agree(text, release=None):
    """Skims the text as a large module, so that `node_heads` stands in for the parser."""
    document = Document(text, release)
    _assert_index_agrees(document)
    for run_length in (0, 200):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(read_ahead, "MAX_HELD_TEXT", 10)
            patch.setattr(chunks, "_TARGET_SIZE", run_length)
            skimmed = _findings(Document(text, release))
        assert skimmed == _findings(document)


def _findings(document):
    return [(document.buffer.range(d.span), d.code, d.severity, d.message) for d in check(document)]


def _assert_index_agrees(document):
    buffer, (module,) = document.buffer, document.modules
    entries = [e for c in buffer.chunks for e in file_index.entries_in(c, buffer.first_line(c))]
    assert [(entry.name, entry.line) for entry in entries] == [
        (key_of(entity), buffer.range(entity.span()).start.line)
        for entity in module.outline()
        if isinstance(entity.node, ast.Global | ast.TypeDefinition)
    ]
