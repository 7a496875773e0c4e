"""Nonsense for the lexer, the parser, the checks and the fixes, none of which may fail."""

import hypothesis
import pytest
from hypothesis import strategies as st

from ll_lsp.edit.printing import applied
from ll_lsp.model.document import Document
from ll_lsp.workspace import checker
from tests.compilers import clang
from tests.nonsense import SEEDS, UNTIMED, cut_up, reworded, soup

RELEASES = [None, None, None, 7, 14, 17, 22]


def try_out(text, release, caplog):
    caplog.clear()
    document = Document(text, release)
    for found in checker.check(document):
        assert found.code != "internal-error", found.message
        assert 0 <= found.span.start <= found.span.end <= len(found.span.chunk.text)
        for fix in found.fixes():
            assert applied(document, fix.edits, text) != text, fix.title
    assert not caplog.records


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("texts", [soup, cut_up, reworded])
def test_nothing_fails(texts, seed, caplog):
    @hypothesis.seed(seed)
    @hypothesis.settings(UNTIMED, max_examples=50)
    @hypothesis.given(texts(), st.sampled_from(RELEASES))
    def run(text, release):
        try_out(text, release, caplog)

    run()


def test_a_half_typed_subprogram_with_key_instructions(caplog):
    text = clang("kernel.c", "-O1", "-g")
    assert "keyInstructions: true" in text
    try_out(text.replace("scopeLine:", "scopeLin:"), None, caplog)
