"""Traces, effects and graphs go on into linked files, as they are in the editor."""

import pytest

from tests.linked_samples import LAST, MAIN, write_program


@pytest.fixture
async def main(start, tmp_path):
    write_program(tmp_path)
    return (await start()).open(MAIN, "main.ll")


async def graph(file, needle, kind):
    at = file.position(needle)
    position = {"line": at.line, "character": at.character}
    params = {"textDocument": {"uri": file.uri}, "position": position, "kind": kind}
    return await file.session.request("ll-lsp/graph", params)


def place(part):
    return getattr(part, "uri", "").rpartition("/")[2]


async def test_a_call_graph_follows_edits_in_linked_files(main, tmp_path):
    async def leaf():
        found = await graph(main, "@main", "calls")
        assert [place(edge) for edge in found.edges] == ["", "", "last.ll", "relay.ll"]
        node = next(node for node in found.nodes if node.faint and place(node) == "last.ll")
        return node.rows[0].text, node.extent.start.line

    assert await leaf() == ("@sink in lib/last.ll", 1)
    last = main.session.open(LAST, "lib/last.ll")
    last.replace("@sink", "@other", 1)
    assert await leaf() == ("@other in lib/last.ll", 2)
    last.close()
    assert await leaf() == ("@sink in lib/last.ll", 1)
    (tmp_path / "lib/last.ll").write_text("\n" + LAST, "utf-8")
    assert await leaf() == ("@sink in lib/last.ll", 2)
