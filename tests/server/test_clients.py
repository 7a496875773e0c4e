"""Clients that are older, newer or stranger than the ones that we ship packages for."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import ll_lsp
from tests.server.samples import UNDEFINED
from tests.server.session import PATIENCE, PULL, PUSH
from tests.server.wire import Wire

URI = "untitled:1"
CALLER = "declare void @step()\ndefine void @main() {\n  call void @step()\n  ret void\n}\n"
CALLEE = "define fastcc void @step() {\n  ret void\n}\n"
WITHOUT_REFRESH = {"textDocument": PULL["textDocument"]}


def at(line, character):
    return {"line": line, "character": character}


TYPO = {"start": at(1, 10), "end": at(1, 16)}


@pytest.fixture
def wire(tmp_path):
    started = Wire(tmp_path)
    yield started
    started.end()


def linked_files(folder):
    folder.mkdir()
    (folder / "ll-lsp.toml").write_text('linked = [["a.ll", "b.ll"]]')
    (folder / "a.ll").write_text(CALLER)
    (folder / "b.ll").write_text(CALLEE)
    return (folder / "a.ll").as_uri(), (folder / "b.ll").as_uri()


def test_any_character_may_be_in_a_workspace_path(wire, tmp_path):
    folders = [tmp_path / name for name in ("c#", "why?", "a%2Fb")]
    groups = [linked_files(folder) for folder in folders]
    wire.begin(PUSH, workspaceFolders=[{"uri": f.as_uri(), "name": f.name} for f in folders])
    for caller, callee in groups:
        asked = wire.open(caller, CALLER) | {"position": at(0, 15), "newName": "next"}
        assert wire.ask("textDocument/rename", asked)["changes"].keys() == {caller, callee}
    symbols = wire.ask("workspace/symbol", {"query": "step"})
    assert {symbol["location"]["uri"] for symbol in symbols} >= {callee for _, callee in groups}


def test_unknown_values_of_enumerations_are_passed_over(wire):
    newer = {
        "publishDiagnostics": {"tagSupport": {"valueSet": [1, 2, 3]}},
        "documentSymbol": {"symbolKind": {"valueSet": [12, 27]}},
        "hover": {"contentFormat": ["html", "markdown"]},
    }
    wire.begin({"textDocument": PUSH["textDocument"] | newer}, trace="compact")
    file = wire.open(URI, UNDEFINED)
    hover = wire.ask("textDocument/hover", file | {"position": at(0, 12)})
    assert hover["contents"]["kind"] == "markdown"
    foreign = {"range": TYPO, "message": "from another tool", "tags": [3], "severity": 5}
    context = {"diagnostics": [foreign], "triggerKind": 3}
    assert wire.ask("textDocument/codeAction", file | {"range": TYPO, "context": context})
    action = {"title": "Not ours", "diagnostics": [foreign]}
    assert wire.ask("codeAction/resolve", action) == action


@pytest.mark.parametrize("capabilities", [PUSH, PULL], ids=["push", "pull"])
def test_a_change_that_cannot_be_applied_is_told_and_stops_answers(wire, capabilities):
    def shown():
        if capabilities is PUSH:
            return wire.pushed()
        return wire.ask("textDocument/diagnostic", file)["items"]

    wire.begin(capabilities | {"workspace": {"diagnostics": {"refreshSupport": True}}})
    file = wire.open(URI, UNDEFINED)
    rename = file | {"position": at(0, 12), "newName": "g"}
    assert [found["code"] for found in shown()] == ["undefined-value"]

    wire.change(URI, 2, {"range": {"start": at(0, -1), "end": at(0, 0)}, "text": "\n"})
    assert "open it again" in wire.request("textDocument/rename", rename)["error"]["message"]
    assert "open it again" in wire.next("window/showMessage")["params"]["message"]
    (note,) = shown()
    assert "open it again" in note["message"]

    wire.change(URI, 3, {"range": TYPO, "text": "%count"})
    assert "error" in wire.request("textDocument/rename", rename)
    assert not [message for message in wire.received if message["method"] == "window/showMessage"]

    wire.change(URI, 4, {"text": UNDEFINED.replace("cuont", "count")})
    assert wire.ask("textDocument/rename", rename)
    assert shown() == []


def test_a_linked_file_that_is_out_of_step_is_not_edited(wire, tmp_path):
    caller, callee = linked_files(tmp_path / "program")
    wire.begin(PUSH, rootUri=tmp_path.as_uri())
    asked = wire.open(caller, CALLER) | {"position": at(0, 15), "newName": "next"}
    wire.open(callee, CALLEE)
    wire.change(callee, 2, {"range": "the first line", "text": ""})
    assert "b.ll" in wire.request("textDocument/rename", asked)["error"]["message"]


def test_a_file_that_could_not_be_opened_is_told_once(wire):
    wire.begin(PUSH)
    wire.tell("textDocument/didOpen", {"textDocument": {"uri": URI, "text": UNDEFINED}})
    wire.change(URI, 2, {"range": TYPO, "text": "%count"})
    wire.ask("workspace/symbol", {"query": ""})
    (told,) = [message for message in wire.received if message["method"] == "window/showMessage"]
    assert URI in told["params"]["message"]
    assert "ERROR ll_lsp" not in wire.log.read_text()


def test_a_pulling_client_is_told_that_files_depend_on_each_other(wire):
    assert wire.begin(PULL)["diagnosticProvider"]["interFileDependencies"] is True


def test_a_client_that_cannot_be_asked_to_pull_again_is_pushed_to(wire, tmp_path):
    caller, _ = linked_files(tmp_path / "program")
    assert "diagnosticProvider" not in wire.begin(WITHOUT_REFRESH, rootUri=tmp_path.as_uri())
    wire.open(caller, CALLER)
    while "declaration-mismatch" not in [found["code"] for found in wire.pushed()]:
        pass
    (tmp_path / "program/b.ll").write_text(CALLEE.replace("fastcc ", ""))
    assert wire.pushed() == []


@pytest.mark.skipif(sys.platform == "win32", reason="the client's process is not watched there")
def test_the_server_ends_with_the_process_named_on_its_command_line(tmp_path):
    waiting = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as client:
        wire = Wire(tmp_path, "--stdio", f"--clientProcessId={client.pid}")
        wire.begin(PUSH)
    assert wire.process.wait(PATIENCE) == 1
    wire.end()


def test_a_client_without_action_literals_gets_commands(wire):
    assert wire.begin({"workspace": {"applyEdit": True}})["codeActionProvider"] is True
    asked = wire.open(URI, UNDEFINED) | {"range": TYPO, "context": {"diagnostics": []}}
    commands = wire.ask("textDocument/codeAction", asked)
    assert {key for command in commands for key in command} == {"title", "command", "arguments"}
    assert "%count" in commands[0]["title"]

    wire.send({"id": "fix", "method": "workspace/executeCommand", "params": commands[0]})
    applying = wire.next("workspace/applyEdit")
    assert applying["params"]["edit"] == {"changes": {URI: [{"range": TYPO, "newText": "%count"}]}}
    wire.send({"id": applying["id"], "result": {"applied": True}})

    wire.change(URI, 2, {"text": "\n" + UNDEFINED})
    assert wire.request("workspace/executeCommand", commands[0])["error"]["code"] == -32801


def test_a_client_that_takes_no_edit_in_any_way_is_told_so(wire):
    wire.begin({})
    asked = wire.open(URI, UNDEFINED) | {"range": TYPO, "context": {"diagnostics": []}}
    commands = wire.ask("textDocument/codeAction", asked)
    assert "%count" in commands[0]["title"]
    wire.send({"id": "fix", "method": "workspace/executeCommand", "params": commands[0]})
    assert "check --fix" in wire.next("window/showMessage")["params"]["message"]


def test_nothing_about_a_closed_file_is_logged_as_a_fault(wire):
    wire.begin(PUSH)
    file = wire.open(URI, UNDEFINED)
    wire.tell("textDocument/didClose", file)
    wire.tell("textDocument/didSave", file)
    assert "error" in wire.request("textDocument/hover", file | {"position": at(0, 0)})
    assert wire.log.read_text() == ""


def test_pygls_is_pinned_to_a_minor_version_and_cattrs_is_declared():
    """`protocol.py` uses private members, which a minor release may change."""
    manifest = tomllib.loads((Path(ll_lsp.__file__).parents[1] / "pyproject.toml").read_text())
    needs = dict(re.findall(r"([\w.]+)(.*)", "\n".join(manifest["project"]["dependencies"])))
    major, minor = re.match(r">=(\d+)\.(\d+),", needs["pygls"]).groups()
    assert needs["pygls"].endswith(f",<{major}.{int(minor) + 1}")
    assert "cattrs" in needs
