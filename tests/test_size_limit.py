"""A file or a line that is too large is refused, which never looks like a clean check."""

import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

import ll_lsp
from ll_lsp.workspace import limits
from tests.cli.command import ll_lsp as command
from tests.cli.command import write
from tests.server.asking import ask_about
from tests.server.session import PULL, PUSH, Session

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


def test_a_linked_file_that_is_too_large_is_not_passed_over(tmp_path, monkeypatch):
    caller = "declare void @g(ptr)\ndefine void @f(ptr %p) {\n  %q = freeze ptr %p\n  call void @g(ptr %q)\n  ret void\n}\n"
    write(
        tmp_path, {"a.ll": caller, "b.ll": LONG_FILE, "ll-lsp.toml": 'linked = [["a.ll", "b.ll"]]'}
    )
    for arguments in ["check", "a.ll"], ["trace", "a.ll:3"]:
        run = command(*arguments, cwd=tmp_path, prelude=LOWERED)
        assert run.status == 2
        assert "b.ll: it is larger" in run.err
    monkeypatch.setattr(limits, "MAX_FILE", 5000)
    with pytest.raises(ll_lsp.InputError, match=r"b\.ll: it is larger"):
        ll_lsp.check(tmp_path / "a.ll")


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
async def test_the_server_says_why_it_checks_and_answers_nothing(tmp_path, capabilities):
    write(tmp_path, {"closed.ll": LONG_FILE})
    session = Session(tmp_path)
    serving = f"{LOWERED}; from ll_lsp.server.main import serve; serve()"
    await session.start(capabilities, command=[sys.executable, "-c", serving])
    try:
        await session.until(lambda: "closed.ll: it is larger" in str(session.client.messages))
        opened, grown = session.open("@g = global i8 0" + LONG_LINE), session.open("; a", "b.ll")
        grown.replace("a", LONG_LINE)
        for file in opened, grown:
            with pytest.raises(JsonRpcException, match="the most that ll-lsp reads"):
                await ask_about(file, types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
            if capabilities is PULL:
                (note,) = await file.diagnostics()
            else:
                (note,) = [p for p in session.published if p.uri == file.uri][-1].diagnostics
            assert "the most that ll-lsp reads" in note.message
    finally:
        await session.stop()
