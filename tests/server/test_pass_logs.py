from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from tests.llvm_tools import llvm_as
from tests.passes.support import log
from tests.server.session import PUSH


async def test_a_log_from_its_culprit_on(start, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    session = await start(PUSH | {"window": {"showDocument": {"support": True}}})
    file = session.open(log("convention-dropped"), "opt.log")
    [culprit] = await file.diagnostics()
    assert culprit.message.startswith("introduced by RebuildCallsPass: ")
    assert file.text_at(culprit.range) == "@step"
    assert file.text_at(culprit.related_information[-1].location.range) == "unreachable"

    offered = {action.title: action for action in await file.actions(culprit.range)}
    shown = session.client.shown_documents

    async def run(title):
        count, command = len(shown), offered[title].command
        params = types.ExecuteCommandParams(command.command, arguments=command.arguments)
        await session.request(types.WORKSPACE_EXECUTE_COMMAND, params)
        return (await session.until(lambda: shown[count:]))[0]

    line = (await run("Next change to this function")).selection.start.line
    assert "InstCombinePass on kernel" in file.text.split("\n")[line - 2]
    assert (
        await run("Previous change to this function")
    ).selection.start.line < culprit.range.start.line
    diff = Path(to_fs_path((await run("Diff with the previous version")).uri)).read_text()
    assert "\n-  call fastcc void @step(ptr noundef %0)\n" in diff
    module = Path(to_fs_path((await run("Extract this dump as a module")).uri)).read_text()
    assert llvm_as(module).accepted

    for method, params in (
        (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, types.DocumentSymbolParams(file.id)),
        (types.TEXT_DOCUMENT_FOLDING_RANGE, types.FoldingRangeParams(file.id)),
        (types.TEXT_DOCUMENT_HOVER, types.HoverParams(file.id, culprit.range.start)),
    ):
        assert await session.request(method, params)
    tokens = types.SemanticTokensParams(file.id)
    assert (await session.request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, tokens)).data


async def test_call_hierarchy_stays_within_a_dump(start):
    session = await start(PUSH)
    file = session.open(log("convention-dropped"), "opt.log")
    where = types.CallHierarchyPrepareParams(file.id, types.Position(516, 13))
    [step] = await session.request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY, where)
    incoming = types.CallHierarchyIncomingCallsParams(step)
    [call] = await session.request(types.CALL_HIERARCHY_INCOMING_CALLS, incoming)
    assert (step.name, call.from_.name) == ("@step", "@kernel")
    assert 516 in [site.start.line for site in call.from_ranges]
    outgoing = types.CallHierarchyOutgoingCallsParams(call.from_)
    calls = await session.request(types.CALL_HIERARCHY_OUTGOING_CALLS, outgoing)
    assert "@step" in [each.to.name for each in calls]
