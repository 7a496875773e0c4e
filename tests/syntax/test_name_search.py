import pytest

from ll_lsp.syntax.chunks import Chunk
from ll_lsp.syntax.name_search import may_mention


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("@f", "call void @f()"),
        ("@f", 'call void @"f"()'),
        ("@f", r'call void @"\66"()'),
        ("@a$b", 'call void @"a$b"()'),
        ('@"a b"', r'call void @"a\20b"()'),
        (r'@"a\09b"', 'call void @"a\tb"()'),
        ("@7", "call void @007()"),
        ("@g", '{ [2 x i8] c"a@", ptr @g, [1 x i8] c"b" }'),
        ("%T", r'alloca %"\54"'),
        ("!7", "!{!07}"),
    ],
)
def test_every_spelling_is_found(name, text):
    assert may_mention(Chunk(text), name)


@pytest.mark.parametrize(("name", "text"), [("@f", "@ff %f"), ("!7", "!70 i7"), ("%T", "@T")])
def test_other_names_are_passed_over(name, text):
    assert not may_mention(Chunk(text), name)
