import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from tests.graph_samples import LOOP, SORTING


async def graph(file, needle, **fields):
    at = file.position(needle)
    place = {
        "textDocument": {"uri": file.uri},
        "position": {"line": at.line, "character": at.character},
    }
    return await file.session.request("ll-lsp/graph", place | {"kind": "control-flow"} | fields)


def text_of(file, part):
    return file.text_at(types.Range(*(types.Position(p.line, p.character) for p in part.range)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_control_flow_follows_edits(start, encoding):
    file = (await start(encoding=encoding)).open(LOOP.replace("%more", '%"😀"'))
    found = await graph(file, "%next =")
    assert found.title == "Control flow of @count"
    assert [(edge.label, edge.back) for edge in found.edges] == [
        *(("", False), ("true", True), ("false", False))
    ]
    assert text_of(file, found.edges[-1]) == "%exit"
    last = found.nodes[-1].rows[-1]
    assert text_of(file, last) == last.text == "ret i32 %missing"
    assert [fault.severity for fault in last.faults] == ["error"]

    file.replace("%missing", "%next")
    last = (await graph(file, "%next =")).nodes[-1].rows[-1]
    assert (last.text, last.faults) == ("ret i32 %next", [])


async def test_other_kinds_and_formats(session):
    file = session.open(LOOP)
    calls = await graph(file, "%next =", kind="calls")
    assert [text_of(file, node.rows[0]) for node in calls.nodes] == ["@sink", "@relay", "@count"]
    assert "passed to @sink" in await graph(file, "%next =", kind="forward-trace", format="dot")
    back = await graph(file, "%value", kind="backward-trace", format="mermaid")
    assert "\nflowchart TD\n  %% Where #37;value can come from\n" in back
    assert await graph(file, "declare") is None


async def test_a_fold_opens_and_follows_edits(session):
    file = session.open(SORTING)
    found = await graph(file, "ret", kind="calls", whole=True)
    assert (found.title, found.direction) == ("Calls in the module", "right")
    found = await graph(file, "ret", kind="calls", unfolded=found.nodes[-1].unfolds)
    assert found.note.startswith("4 of 8 functions.")
    file.replace('call void @"_ZSt4swapv"()', "")
    found = await graph(file, "ret", kind="calls")
    assert [row.text for row in found.nodes[-1].rows] == ["std::sort", "+ 3 more"]


async def test_bad_parameters(session):
    file = session.open(LOOP)
    for bad in (
        {"kind": "pie"},
        {"format": "png"},
        {"position": 3},
        {"textDocument": None},
        {"unfolded": "@f"},
    ):
        with pytest.raises(JsonRpcInvalidParams, match="takes a textDocument"):
            await graph(file, "%next =", **bad)
    with pytest.raises(JsonRpcInvalidParams, match="is not open"):
        await graph(file, "%next =", textDocument={"uri": "untitled:other"})
