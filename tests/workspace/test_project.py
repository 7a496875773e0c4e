import re
from pathlib import Path

import pytest

from ll_lsp.workspace.project import find_project
from ll_lsp.workspace.settings import Settings

FIRST_RELEASE = """\
llvm-version = 19
select = ["syntax", "convention-mismatch", "undefined-value"]
ignore = ["undefined-value"]
exclude = ["build/", "/lexers/*.ll", "*.broken.ll", "!keep.broken.ll"]

[severity]
convention-mismatch = "error"
"""
"""Users have files like this one. It must always be read, and mean the same."""


def project(folder, text):
    (folder / "ll-lsp.toml").write_bytes(text.encode("utf-8", "surrogateescape"))
    return find_project(folder / "below" / "that")


@pytest.mark.parametrize("saved", [FIRST_RELEASE, "\ufeff" + FIRST_RELEASE.replace("\n", "\r\n")])
def test_the_first_releases_file(tmp_path, saved):
    found = project(tmp_path, saved)
    assert found.problems == ()
    assert found.settings == Settings(
        19,
        frozenset({"syntax", "convention-mismatch", "undefined-value"}),
        frozenset({"undefined-value"}),
        {"convention-mismatch": "error"},
        ("build/", "/lexers/*.ll", "*.broken.ll", "!keep.broken.ll"),
    )
    excluded = ["build/a.ll", "x/build/y/a.ll", "lexers/a.ll", "x/a.broken.ll"]
    others = ["build.ll", "x/lexers/a.ll", "keep.broken.ll"]
    assert [
        path for path in excluded + others if found.for_file(tmp_path / path).is_excluded
    ] == excluded


def test_the_documented_example_is_sound(tmp_path):
    page = (Path(__file__).parents[2] / "docs/configuration.md").read_text(encoding="utf-8")
    found = project(tmp_path, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert found.problems == ()
    assert found.settings.llvm_version == 19


def test_only_the_nearest_file_counts(tmp_path):
    (tmp_path / "below").mkdir()
    (tmp_path / "below/ll-lsp.toml").write_text('llvm-version = "auto"')
    assert project(tmp_path, FIRST_RELEASE).settings == Settings("auto")


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("llvm-version = 99", "`llvm-version`"),
        ("llvm-version = true", "`llvm-version`"),
        ("llvm_version = 19", "did you mean `llvm-version`"),
        ('select = "syntax"', "`select`"),
        ('select = ["sintax"]', "did you mean `syntax`"),
        ('severity = { syntax = "fatal" }', "'fatal'"),
        ("severity = { syntax = [] }", "`severity`"),
        ("exclude = [1]", "`exclude`"),
        ('exclude = ["!"]', "`exclude`"),
        ('exclude = ["[z-a]"]', "`exclude` is left at its default: a pattern is invalid"),
        ('linked = [["[z-a]"]]', "z-a"),
    ],
)
def test_a_bad_setting_is_named_and_left_at_its_default(tmp_path, line, named):
    found = project(tmp_path, f'ignore = ["syntax"]\n{line}')
    assert found.settings == Settings(ignore=frozenset({"syntax"}))
    (problem,) = found.problems
    assert named in problem


@pytest.mark.parametrize("text", ["select = [", "# \udcff"])
def test_a_file_that_is_not_toml_gives_the_defaults(tmp_path, text):
    found = project(tmp_path, text)
    assert found.settings == Settings()
    assert found.problems[0].startswith(str(tmp_path / "ll-lsp.toml"))
