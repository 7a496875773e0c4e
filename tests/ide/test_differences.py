import random

from ll_lsp.ide.differences import edits_between
from ll_lsp.rules.fixing import apply


def test_the_edits_turn_one_text_into_the_other():
    choices = random.Random(0)
    for _ in range(2000):
        old, new = ("".join(choices.choices("ab\n\n", k=choices.randrange(9))) for _ in range(2))
        assert apply(old, edits_between(old, new)) == new, (old, new)


def test_lines_that_stay_are_not_touched():
    edits = edits_between("a\nb\nc\nd\n", "A\nb\nc\nD\n")
    assert [(edit.range.start.line, edit.text) for edit in edits] == [(0, "A\n"), (3, "D\n")]
