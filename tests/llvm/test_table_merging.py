"""Regenerating the tables for one release keeps what they say about the others."""

from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest

from ll_lsp.llvm.tables import DATA


@pytest.fixture
def tables(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    names = ("attributes", "intrinsics", "metadata")
    return SimpleNamespace(**{name: import_module(f"tables.{name}") for name in names})


def toolchain(release, says=""):
    return SimpleNamespace(release=release, complaints=lambda _: says, records=lambda _: {})


def table(*rows):
    return "\n".join(["heading", *(row.replace("|", "\t") for row in rows)])


def rows(text):
    return text.replace("\t", "|").splitlines()[1:]


def test_asking_no_release_changes_nothing(tables):
    for name, build in [
        ("attributes.tsv", tables.attributes.attribute_table),
        ("metadata_fields.tsv", tables.metadata.field_table),
        ("metadata_words.tsv", tables.metadata.word_table),
    ]:
        text = Path(DATA, name).read_text()
        assert build([], text) == text
    texts = {path.stem: path.read_text() for path in Path(DATA, "intrinsics").glob("*.tsv")}
    assert tables.intrinsics.intrinsic_tables([], texts) == texts


@pytest.mark.parametrize(
    ("release", "expected"),
    [
        (14, ["14|i8|-|new", " added", "7-13,15-22|i8|-|old", " gone", "7-22|i8|-|old", " same"]),
        (22, ["22|i8|-|new", " added", "7-21|i8|-|old", " gone", "7-22|i8|-|new", " same"]),
    ],
)
def test_intrinsics_have_the_properties_of_their_newest_release(
    tables, monkeypatch, release, expected
):
    row = tables.intrinsics._Row("i8", "-", ("new",))
    reader = SimpleNamespace(intrinsics=lambda: [("x86", "added", row), ("x86", "same", row)])
    monkeypatch.setattr(tables.intrinsics, "_Reader", lambda *_: reader)
    previous = {"x86": table("7-22|i8|-|old", " gone", " same")}
    merged = tables.intrinsics.intrinsic_tables([toolchain(release)], previous)
    assert rows(merged["x86"]) == expected


def test_attributes_that_the_headers_no_longer_list_are_still_tried(tables, monkeypatch):
    monkeypatch.setattr(tables.attributes, "_keywords", lambda _: [("new", False)])
    monkeypatch.setattr(tables.attributes, "_probe", lambda *_: ["bare"])
    rest = "|-" * 12
    previous = table(f"old|no|7-21|-|7-22{rest}")
    merged = tables.attributes.attribute_table([toolchain(22)], previous)
    assert rows(merged) == [f"new|no|22|-|-{rest}", f"old|no|7-22|-|7-21{rest}"]


@pytest.mark.parametrize(("release", "expected"), [(14, "F|w|1|14,18-19"), (22, "F|w|2|18-19,22")])
def test_a_word_has_the_value_of_its_newest_release(tables, monkeypatch, release, expected):
    monkeypatch.setattr(tables.metadata, "_LISTED_WORDS", {})
    monkeypatch.setattr(tables.metadata, "_words_in_headers", lambda _: [("F", "w", 2)])
    merged = tables.metadata.word_table([toolchain(release)], table("F|w|1|18-19"))
    assert rows(merged) == [expected]
