"""A `/*` can reach any distance, but an edit cuts again only as far as it does."""

import random

import pytest

from ll_lsp.model import Document
from ll_lsp.syntax import Buffer, Position, Range, buffer
from ll_lsp.workspace import checker
from tests.model.test_incremental import position

FUNCTIONS = "".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(30))


def at(line, start, end=None):
    return Range(Position(line, start), Position(line, start if end is None else end))


def test_a_comment_that_nothing_closes_is_one_error_and_hides_nothing():
    text = FUNCTIONS.replace("ret void", "ret void /* to do", 1) + "@p = global ptr @gone\n"
    found = [(each.code, each.span.text) for each in checker.check(Document(text))]
    assert found == [("syntax", "/*"), ("undefined-global", "@gone")]


@pytest.mark.parametrize("later", ["", "; */\n"])
def test_typing_an_opening_and_taking_it_back_cuts_only_what_it_reaches(later, monkeypatch):
    text = FUNCTIONS.replace("define void @f13", f"{later}define void @f13")
    held, lengths, cut = Buffer(text), [], buffer.cut
    before = list(held.chunks)
    monkeypatch.setattr(buffer, "cut", lambda part: lengths.append(len(part)) or cut(part))
    held.replace(at(31, 2), "/*")
    held.replace(at(31, 2, 4), "")
    assert held.text == text and max(lengths) < len(text) / 6
    assert held.chunks[:10] == before[:10] and held.chunks[13:] == before[13:]


@pytest.mark.parametrize("seed", range(40))
def test_edits_leave_the_chunks_of_a_fresh_open(seed):
    generator, held = random.Random(seed), Buffer(FUNCTIONS)
    for _ in range(40):
        text = held.text
        marks = [at for at, character in enumerate(text) if character in '*/";']
        start = generator.choice([generator.randrange(len(text)), *marks[: generator.randrange(3)]])
        end = min(start + generator.choice([0, 0, 1, 2, 40]), len(text))
        new = generator.choice(["", "/*", "/*", "*/", "/", "*", "/*/", '"', ";", "\n"])
        held.replace(Range(position(text, start), position(text, end)), new)
        fresh = Buffer(text[:start] + new + text[end:])
        assert [chunk.text for chunk in held.chunks] == [chunk.text for chunk in fresh.chunks]
