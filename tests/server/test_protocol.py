"""Faults of the client's, and of our own features, leave the server working."""

import asyncio
import json
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.server.samples import UNDEFINED, many_functions
from tests.server.session import PATIENCE, PULL, framed

INITIALIZE = {"id": "start", "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN, EXIT = {"id": "stop", "method": "shutdown"}, {"method": "exit"}
NOWHERE = types.Range(types.Position(0, 0), types.Position(0, 0))

WITH_FAULTS = """
from ll_lsp.model.module import Module
from ll_lsp.server.main import create_server, serve

server = create_server()
load = Module.__init__

def fragile(self, store, *arguments):
    assert "poisoned" not in store.chunks[0].text
    load(self, store, *arguments)

Module.__init__ = fragile

@server.feature("test/fail")
def fail(params):
    print("this must not reach the client", flush=True)
    raise RuntimeError("on purpose")

serve(server)
"""


def converse(*messages):
    """The exit status, and each reply's id and error code."""
    done = subprocess.run(
        [sys.executable, "-m", "ll_lsp", "--stdio"],
        input=b"".join(map(framed, messages)),
        capture_output=True,
        timeout=PATIENCE,
    )
    before, *frames = done.stdout.split(b"Content-Length: ")
    assert before == b""
    replies = [json.loads(frame.partition(b"\r\n\r\n")[2]) for frame in frames]
    return done.returncode, [
        (r["id"], r.get("error", {}).get("code")) for r in replies if "id" in r
    ]


def test_every_bad_request_gets_an_error_reply():
    actions = "textDocument/codeAction"
    start = {"line": 0, "character": 0}
    sound = {
        "textDocument": {"uri": "file:///never-opened.ll"},
        "range": {"start": start, "end": start},
        "context": {"diagnostics": []},
    }
    assert converse(
        {"id": 1, "method": actions, "params": sound},
        INITIALIZE,
        {"id": 2, "method": actions},
        {"id": 3, "method": actions, "params": sound | {"range": "all"}},
        {"id": 4, "method": "textDocument/semanticTokens/range", "params": sound},
        {"id": 5, "method": "no/such"},
        b"{ not JSON",
        b"[]",
        {"method": "textDocument/didChange", "params": 7},
        {"method": "$/cancelRequest", "params": {"id": 99}},
        {"id": 98, "result": None},
        SHUTDOWN,
        {"id": 6, "method": actions, "params": sound},
        EXIT,
    ) == (
        0,
        [
            (1, -32002),
            ("start", None),
            (2, -32602),
            (3, -32602),
            (4, -32602),
            (5, -32601),
            (None, -32700),
            (None, -32600),
            ("stop", None),
            (6, -32600),
        ],
    )


@pytest.mark.parametrize("ending", [[EXIT], []], ids=["exit", "end of input"])
def test_ending_without_shutdown_gives_status_1(ending):
    assert converse(INITIALIZE, *ending) == (1, [("start", None)])


@pytest.mark.skipif(sys.platform == "win32", reason="the client's process is not watched there")
def test_the_server_ends_when_its_client_dies_with_the_pipe_open():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], **pipes) as client,
        subprocess.Popen([sys.executable, "-m", "ll_lsp"], **pipes) as server,
    ):
        params = {"capabilities": {}, "processId": client.pid}
        server.stdin.write(framed(INITIALIZE | {"params": params}))
        server.stdin.flush()
        assert server.stdout.readline().startswith(b"Content-Length")
        client.communicate()
        assert server.wait(PATIENCE) == 1


async def test_a_cancelled_pull_is_answered_and_the_check_goes_on(start):
    session = await start(PULL)
    file = session.open(many_functions(4000) + UNDEFINED)
    params = types.DocumentDiagnosticParams(file.id)
    pull = session.client.protocol.send_request(types.TEXT_DOCUMENT_DIAGNOSTIC, params, msg_id="it")
    session.client.cancel_request(types.CancelParams("it"))
    with pytest.raises(JsonRpcException) as refusal:
        await asyncio.wait_for(asyncio.wrap_future(pull), PATIENCE)
    assert refusal.value.code == types.LSPErrorCodes.RequestCancelled
    assert await file.codes() == ["undefined-value"]


async def test_actions_asked_of_an_old_version_are_refused(session):
    file = session.open(UNDEFINED + many_functions(4000))
    params = types.CodeActionParams(file.id, file.range("%cuont"), types.CodeActionContext([]))
    actions = session.client.protocol.send_request(types.TEXT_DOCUMENT_CODE_ACTION, params)
    file.replace("define", "\ndefine")
    with pytest.raises(JsonRpcException) as refusal:
        await asyncio.wait_for(asyncio.wrap_future(actions), PATIENCE)
    assert refusal.value.code == types.LSPErrorCodes.ContentModified


@pytest.mark.parametrize(
    ("method", "params"),
    [
        (types.CODE_ACTION_RESOLVE, types.CodeAction("Fix", data={"uri": "untitled:1"})),
        (types.CODE_LENS_RESOLVE, types.CodeLens(NOWHERE, data={"uri": []})),
    ],
)
async def test_damaged_data_is_refused_as_such(session, method, params):
    session.open(UNDEFINED, "untitled:1")
    with pytest.raises(JsonRpcException) as refusal:
        await session.request(method, params)
    assert refusal.value.code == types.ErrorCodes.InvalidParams


async def test_requests_about_a_large_file_wait_for_it_and_hold_up_no_others(session):
    large, small = session.open(many_functions(8000), "large.ll"), session.open(UNDEFINED)
    answered = []

    def jump(file, name):
        params = types.DefinitionParams(file.id, file.position(name, -1))
        request = session.client.protocol.send_request(types.TEXT_DOCUMENT_DEFINITION, params)
        request.add_done_callback(answered.append)
        return request

    overtaken = jump(large, "%y")
    large.replace("define", "\ndefine")
    in_large, in_small = jump(large, "%y"), jump(small, "%count")
    await session.until(lambda: len(answered) == 3)
    assert answered[0] is in_small
    assert in_large.result()[0].range.start.line == 4 * 7999 + 2
    assert overtaken.exception().code == types.LSPErrorCodes.ContentModified


async def test_shutdown_in_the_middle_of_a_check_is_clean(session):
    session.open(many_functions(6000))
    await session.stop()
    assert session.published == []


async def test_a_failing_feature_or_check_costs_only_its_own_answer(start):
    session = await start(command=[sys.executable, "-c", WITH_FAULTS])
    with pytest.raises(JsonRpcException, match="on purpose"):
        await session.request("test/fail", {})
    session.client.protocol.notify("test/fail", {})
    file = session.open("; poisoned\n" + UNDEFINED)
    assert await file.codes() == ["internal-error"]
    file.replace("poisoned", "cured")
    assert await file.codes() == ["undefined-value"]
