"""A file or a line that is too large is refused, which never looks like a clean check."""

import pytest

import ll_lsp
from ll_lsp.workspace import limits
from tests.cli.command import ll_lsp as command
from tests.cli.command import write

LOWERED = "from ll_lsp.workspace import limits; limits.MAX_FILE, limits.MAX_LINE = 5000, 1000"
LONG_LINE = "\n;" + "x" * 1000 + "\n"
LONG_FILE = "; x\n" * 1251


@pytest.mark.parametrize("verb", ["check", "format"])
def test_a_huge_file_is_refused_without_being_read(tmp_path, verb):
    with (tmp_path / "huge.ll").open("wb") as sparse:
        sparse.truncate(4_000_000_001)
    capped = "from resource import *; setrlimit(RLIMIT_AS, (2 << 30, 2 << 30))"
    run = command(verb, "huge.ll", cwd=tmp_path, prelude=capped)
    assert run.status == 2
    assert "cannot read huge.ll: it is larger than 4,000 MB" in run.err
    assert "nothing found" not in run.err


def test_a_long_line_and_an_endless_stream_are_refused(tmp_path):
    write(tmp_path, {"line.ll": LONG_LINE, "fits.ll": LONG_LINE.replace("x", "", 1) * 4})
    for path, reason in [("line.ll", "line 2 is longer"), ("/dev/zero", "it is larger")]:
        run = command("check", path, cwd=tmp_path, prelude=LOWERED)
        assert (run.status, run.out) == (2, "")
        assert f"cannot read {path}: {reason}" in run.err
    assert command("check", "fits.ll", cwd=tmp_path, prelude=LOWERED).status == 0


@pytest.mark.parametrize("text", [LONG_LINE, LONG_FILE], ids=["line", "file"])
def test_the_api_raises(tmp_path, monkeypatch, text):
    monkeypatch.setattr(limits, "MAX_FILE", 5000)
    monkeypatch.setattr(limits, "MAX_LINE", 1000)
    write(tmp_path, {"a.ll": text})
    for source in text, tmp_path / "a.ll":
        with pytest.raises(ll_lsp.InputError, match="the most that ll-lsp reads"):
            ll_lsp.check(source)
