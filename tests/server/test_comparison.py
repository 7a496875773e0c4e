"""The `ll-lsp.compare` command."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.diff.samples import ALIGNED, NEW, OLD, commit, git
from tests.passes.support import line_of, log
from tests.server.session import PUSH


async def compare(session, **argument):
    params = types.ExecuteCommandParams("ll-lsp.compare", arguments=[argument])
    return await session.request(types.WORKSPACE_EXECUTE_COMMAND, params)


async def test_with_another_file(start, tmp_path):
    session = await start(PUSH)
    file, old = session.open(NEW, "new.ll"), tmp_path / "old file.ll"
    old.write_text(OLD.replace("\n", "\r\n"))
    found = await compare(session, uri=file.uri, old=old.as_uri())
    assert (found["title"], found["old"]) == ("old file.ll ↔ new.ll", ALIGNED)
    assert "\n+  %3 = sub i32 %0, %2\n" in found["unified"]
    unsaved = session.open(NEW, "unsaved.ll")
    assert (await compare(session, uri=file.uri, old=unsaved.uri))["unified"] == ""
    with pytest.raises(JsonRpcException, match="there is no file"):
        await compare(session, uri=file.uri, old=tmp_path.as_uri())


async def test_with_git_which_runs_no_filter(start, tmp_path):
    session = await start(PUSH)
    file = session.open(NEW, "new.ll")
    with pytest.raises(JsonRpcException, match=r"git has no committed version of new\.ll"):
        await compare(session, uri=file.uri)
    commit(tmp_path / "new.ll", OLD)
    (tmp_path / ".gitattributes").write_text("*.ll diff=x filter=x")
    for key in "diff.x.textconv", "filter.x.smudge":
        git(tmp_path, "config", key, "touch ran")
    found = await compare(session, uri=file.uri)
    assert (found["title"], found["old"]) == ("new.ll (HEAD) ↔ new.ll", ALIGNED)
    assert not (tmp_path / "ran").exists()


async def test_in_a_log(start):
    session, text = await start(PUSH), log("operands-swapped")
    file = session.open(text, "opt.log")
    found = await compare(session, uri=file.uri, line=line_of(text, "sub", "After"))
    assert found["title"] == "SwapPass on @main"
    assert set(found["old"].split("\n")) ^ set(found["new"].split("\n")) == {
        "  %old.1 = mul i32 3, 1",
        "  %3 = sub i32 %1, %2",
        "  %3 = sub i32 %2, %1",
    }
    with pytest.raises(JsonRpcException, match="no earlier version"):
        await compare(session, uri=file.uri, line=line_of(text, "mul"))
    with pytest.raises(JsonRpcException, match="takes an object"):
        await compare(session, uri=file.uri, line="1")
