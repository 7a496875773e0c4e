from ll_lsp.llvm.attributes import ATTRIBUTES, TYPE_ATTRIBUTES, Argument, AttrPosition, TypeClass
from ll_lsp.llvm.releases import ALL, since, until


def test_old_spellings_are_still_read():
    assert ATTRIBUTES["nocapture"].releases == ALL
    places = ATTRIBUTES["argmemonly"].places
    assert [place for place in places if 22 in places[place]] == [AttrPosition.FUNCTION]


def test_arguments_follow_the_release():
    assert ATTRIBUTES["sret"].bare == until(11)
    assert ATTRIBUTES["sret"].with_argument == since(12)
    assert ATTRIBUTES["memory"].argument is Argument.MEMORY
    assert "byval" in TYPE_ATTRIBUTES
    assert "mustprogress" not in TYPE_ATTRIBUTES


def test_types_follow_the_release():
    assert ATTRIBUTES["align"].types_in(13) == [TypeClass.POINTER]
    assert ATTRIBUTES["align"].types_in(14) == [TypeClass.POINTER, TypeClass.POINTER_VECTOR]


def test_every_attribute_is_read_by_some_release_and_has_a_known_argument():
    for info in ATTRIBUTES.values():
        assert info.releases
        assert bool(info.with_argument) == (info.argument is not Argument.NONE), info.name
