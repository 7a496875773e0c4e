import random

from ll_lsp.edit.printing import applied
from ll_lsp.ide.differences import edits_between
from ll_lsp.model.document import Document


def test_the_edits_turn_one_text_into_the_other():
    choices = random.Random(0)
    pieces = [*"ab\n\n", "\ndefine "]  # A definition starts a new chunk.
    for _ in range(2000):
        old, new = ("".join(choices.choices(pieces, k=choices.randrange(9))) for _ in range(2))
        document = Document(old)
        assert applied(document, edits_between(document.buffer, new)) == new, (old, new)


def test_lines_that_stay_are_not_touched():
    edits = edits_between(Document("a\nb\nc\nd\n").buffer, "A\nb\nc\nD\n")
    assert [(edit.span.text, edit.text) for edit in edits] == [("a\n", "A\n"), ("d\n", "D\n")]


def test_changes_far_apart_stay_small():
    old = "".join(f"define void @f{n}() {{\n  ret void\n}}\n" for n in range(3000))
    new = old.replace("@f1(", "@first(").replace("@f2998(", "@last(")
    edits = edits_between(Document(old).buffer, new)
    assert [edit.text for edit in edits] == ["define void @first() {\n", "define void @last() {\n"]
