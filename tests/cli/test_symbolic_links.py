"""A search of a folder does not follow a symbolic link out of it."""

import pytest

from tests.cli.command import ll_lsp, write

FAULTY = "@private = global i32 0.0\n"
DEFINITION = "define i32 @private() { ret i32 0 }"
NOTICE = "Skipped 1 symbolic link that leads out of the folder.\n"


@pytest.fixture
def project(tmp_path):
    write(tmp_path, {"project-2/outside.ll": FAULTY, "project/sound.ll": ""})
    (tmp_path / "project/link.ll").symlink_to("../project-2/outside.ll")
    return tmp_path / "project"


def test_its_target_is_neither_shown_nor_fixed(project):
    (project / "chain.ll").symlink_to("link.ll")
    run = ll_lsp("check", "--fix", "--unsafe-fixes", "--format", "json", project)
    assert run == (0, "[]\n", "Skipped 2 symbolic links that lead out of the folder.\n")
    assert (project / "link.ll").read_text() == FAULTY


def test_a_named_link_is_followed(project):
    run = ll_lsp("check", ".", "link.ll", cwd=project)
    assert "@private" in run.out
    assert "Skipped" not in run.err


def test_a_link_that_stays_inside_is_followed(project, tmp_path):
    write(project, {"kept/faulty.txt": FAULTY})
    (project / "inside.ll").symlink_to(project / "kept/faulty.txt")
    (tmp_path / "alias").symlink_to(project)
    run = ll_lsp("check", "--format", "json", "alias", cwd=tmp_path)
    assert ([found["path"] for found in run.json], run.err) == (["alias/inside.ll"], NOTICE)


def test_a_link_group_leaves_it_out(project):
    write(project, {"ll-lsp.toml": 'linked = [["*.ll"]]', "main.ll": "declare void @private()"})
    (project / "link.ll").write_text(DEFINITION)
    assert ll_lsp("check", "--format", "json", "main.ll", cwd=project) == (0, "[]\n", NOTICE)
    (project / "link.ll").unlink()
    write(project, {"link.ll": DEFINITION})
    assert "declaration-mismatch" in ll_lsp("check", "main.ll", cwd=project).out
