"""Traces, effects and graphs go on into linked files, as they are in the editor."""

import pytest
from lsprotocol import types

from tests.linked_samples import LAST, MAIN, ROUTE, write_program
from tests.server.asking import ask


@pytest.fixture
async def main(start, tmp_path):
    write_program(tmp_path)
    return (await start()).open(MAIN, "main.ll")


async def request(file, method, needle, **more):
    at = file.position(needle)
    position = {"line": at.line, "character": at.character}
    params = {"textDocument": {"uri": file.uri}, "position": position, **more}
    return await file.session.request(method, params)


def place(part):
    return getattr(part, "uri", "").rpartition("/")[2]


async def test_a_call_graph_follows_edits_in_linked_files(main, tmp_path):
    async def leaf():
        found = await request(main, "ll-lsp/graph", "@main", kind="calls")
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


async def test_steps_are_in_their_own_files(main, tmp_path):
    expected = [((tmp_path / name).as_uri(), line - 1) for name, line in ROUTE]
    (route,) = (await request(main, "ll-lsp/trace", "%p")).routes
    assert route.message == "passed to @sink"
    assert [(step.uri, step.range.start.line) for step in route.steps] == expected
    assert route.steps[3].text.endswith("[calls last]")
    listed = await ask(main, types.TEXT_DOCUMENT_IMPLEMENTATION, "%p")
    assert [(at.uri, at.range.start.line) for at in listed] == expected
    drawn = await request(main, "ll-lsp/graph", "%p", kind="forward-trace")
    assert {place(node) for node in drawn.nodes} == {"", "relay.ll", "last.ll"}
    last = main.session.open(LAST, "lib/last.ll")
    listed = await ask(last, types.TEXT_DOCUMENT_DECLARATION, "%r")
    assert expected[0] in [(at.uri, at.range.start.line) for at in listed]


async def test_hovers_follow_an_edit_in_a_linked_file(main, tmp_path):
    async def hover(needle):
        return (await ask(main, types.TEXT_DOCUMENT_HOVER, needle)).contents.value

    await request(main, "ll-lsp/trace", "%p")  # It waits for the index, as a hover does not.
    assert f"[`@sink`]({(tmp_path / 'lib/last.ll').as_uri()}#L5," in await hover("%p")
    assert "no memory" not in await hover("call void")
    last = main.session.open(LAST, "lib/last.ll")
    last.replace("call void @sink(ptr %r)", "")
    assert "@sink" not in await hover("%p")
    assert "no memory" in await hover("call void")


async def test_a_trace_enters_a_closed_file_whose_functions_are_packed(start, tmp_path):
    write_program(tmp_path)
    others = "".join(f"define void @other{n}() {{\n  ret void ; é\n}}\n" for n in range(1000))
    (tmp_path / "lib/last.ll").write_text(LAST + others, "utf-8")
    main = (await start()).open(MAIN, "main.ll")
    (route,) = (await request(main, "ll-lsp/trace", "%p")).routes
    expected = [((tmp_path / name).as_uri(), line - 1) for name, line in ROUTE]
    assert [(step.uri, step.range.start.line) for step in route.steps] == expected
