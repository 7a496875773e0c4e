import os
import signal
import subprocess

import pytest

from ll_lsp.workspace import files
from tests.cli.command import ll_lsp, write

BROKEN = "; caf\udce9\x0c\r\ndefine i32 @f(i32\xa0%count) {\n\tret i32 %cuont ; 😀\r}"
SAFELY_FIXED = BROKEN.replace("\xa0", " ")
FIXED = SAFELY_FIXED.replace("cuont", "count")
LOADED = "import sys, ll_lsp.syntax.parser as p; p.shared_parser(); sys.dont_write_bytecode = True"
"""Python and lark must have written their caches before there is no room."""
NO_ROOM = "from resource import *; setrlimit(RLIMIT_FSIZE, (20, 20))"


def test_fix_applies_safe_fixes_and_unsafe_ones_on_request(tmp_path):
    write(tmp_path, {"a.ll": BROKEN})
    assert ll_lsp("check", "--fix", tmp_path).status == 1
    assert files.read_text(tmp_path / "a.ll") == SAFELY_FIXED
    run = ll_lsp("check", "--fix", "--unsafe-fixes", "--format=json", tmp_path)
    assert (run.status, run.json) == (0, [])
    assert files.read_text(tmp_path / "a.ll") == FIXED


def test_an_ignored_finding_is_not_fixed():
    run = ll_lsp("check", "--fix", "--unsafe-fixes", "--ignore=undefined-value", "-", stdin=BROKEN)
    assert (run.status, run.out) == (0, SAFELY_FIXED)


def test_links_and_modes_are_kept_and_a_sound_file_is_not_written(tmp_path):
    write(tmp_path, {"real/a.ll": BROKEN, "sound.ll": FIXED})
    real, link, sound = tmp_path / "real/a.ll", tmp_path / "link.ll", tmp_path / "sound.ll"
    real.chmod(0o751)
    link.symlink_to(real)
    inode = sound.stat().st_ino
    ll_lsp("check", "--fix", link, sound)
    assert link.is_symlink()
    assert files.read_text(real) == SAFELY_FIXED
    assert real.stat().st_mode & 0o777 == 0o751
    assert os.listdir(real.parent) == ["a.ll"]
    assert sound.stat().st_ino == inode


def test_a_diff_changes_nothing_and_can_be_applied(tmp_path):
    write(tmp_path, {"a b.ll": BROKEN})
    run = ll_lsp("check", "--diff", "--unsafe-fixes", "a b.ll", cwd=tmp_path)
    assert run.status == 1
    assert files.read_text(tmp_path / "a b.ll") == BROKEN
    subprocess.run(["git", "apply", "-p0"], input=files.encoded(run.out), cwd=tmp_path, check=True)
    assert files.read_text(tmp_path / "a b.ll") == FIXED


@pytest.mark.parametrize("given", [".", "{}/real/a.ll", "link.ll", "real/../real/a.ll"])
def test_a_diff_names_the_real_file_from_the_current_folder(tmp_path, given):
    write(tmp_path, {"real/a.ll": BROKEN})
    (tmp_path / "link.ll").symlink_to("real/a.ll")
    run = ll_lsp("check", "--diff", given.format(tmp_path), cwd=tmp_path)
    assert run.out.startswith("--- real/a.ll\n+++ real/a.ll\n")
    subprocess.run(["git", "apply", "-p0"], input=files.encoded(run.out), cwd=tmp_path, check=True)
    assert files.read_text(tmp_path / "link.ll") == SAFELY_FIXED


@pytest.mark.parametrize(
    ("mode", "prelude", "complaint"),
    [
        (0o444, None, "read-only"),
        (0o644, NO_ROOM, "too large"),
    ],
    ids=["read-only", "no room"],
)
def test_a_failed_write_loses_nothing(tmp_path, mode, prelude, complaint):
    write(tmp_path, {"a.ll": BROKEN})
    (tmp_path / "a.ll").chmod(mode)
    run = ll_lsp("check", "--fix", "--format=json", tmp_path, prelude=f"{LOADED}\n{prelude or ''}")
    assert run.status == 2
    assert complaint in run.err
    assert [entry["code"] for entry in run.json] == ["invisible-character", "undefined-value"]
    assert files.read_text(tmp_path / "a.ll") == BROKEN
    assert os.listdir(tmp_path) == ["a.ll"]


def test_being_killed_while_writing_loses_nothing(tmp_path):
    write(tmp_path, {"a.ll": BROKEN})
    fatal = "from signal import *; signal(SIGXFSZ, SIG_DFL); setrlimit(RLIMIT_CORE, (0, 0))"
    run = ll_lsp("check", "--fix", tmp_path / "a.ll", prelude=f"{LOADED}\n{NO_ROOM}\n{fatal}")
    assert run.status == -signal.SIGXFSZ
    assert files.read_text(tmp_path / "a.ll") == BROKEN


def test_a_file_that_changed_meanwhile_is_left_alone(tmp_path):
    write(tmp_path, {"a.ll": "newer"})
    with pytest.raises(OSError, match="changed"):
        files.rewrite(str(tmp_path / "a.ll"), "older", "fixed")
    assert files.read_text(tmp_path / "a.ll") == "newer"
