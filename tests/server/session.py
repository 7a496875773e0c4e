"""Drives a real server over stdio with pytest-lsp.

async def test_hover(session):
    file = session.open(text)
    hover = await session.client.text_document_hover_async(
        types.HoverParams(file.id, file.position("@f"))
    )
"""

import asyncio
import json
import re
from functools import cache

from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import LanguageClient
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features

from tests.fixture import source
from tests.server.forked import start_forked

PATIENCE = 120
"""Seconds, after which a missing message fails the test."""

_LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
BARE = {"textDocument": {"codeAction": _LITERALS}}
PUSH = {
    "textDocument": {
        "codeAction": _LITERALS,
        "publishDiagnostics": {"relatedInformation": True, "versionSupport": True},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
    },
}
PULL = {
    "workspace": {
        "configuration": True,
        "diagnostics": {"refreshSupport": True},
        "workspaceEdit": {"documentChanges": True},
    },
    "window": {"workDoneProgress": True},
    "textDocument": PUSH["textDocument"]
    | {
        "diagnostic": {},
        "codeAction": _LITERALS | {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}},
    },
}

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_LINE_END = re.compile(r"\r\n?|\n")


def framed(message):
    if not isinstance(message, bytes):
        message = json.dumps({"jsonrpc": "2.0"} | message).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(message), message)


@cache
def _converter():
    """lsprotocol takes a code action that has a command for a bare command.

    Sessions share it, as making its hooks takes longer than most tests.
    """
    converter = default_converter()
    converter.register_structure_hook(
        types.Command | types.CodeAction, lambda it, _: converter.structure(it, types.CodeAction)
    )
    return converter


class Session:
    def __init__(self, folder):
        self.folder = folder
        self.published = []
        self.statuses = []
        self.results = []
        self.client = LanguageClient(converter_factory=_converter)
        recorders = {
            types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: self.published.append(params),
            "ll-lsp/status": lambda params: self.statuses.append(params),
            "ll-lsp/result": lambda params: self.results.append(params),
        }
        register_lsp_features(self.client, DEFAULT_CLIENT_FEATURES | recorders)

    async def start(
        self,
        capabilities=PUSH,
        *,
        encoding="utf-16",
        options=None,
        settings=None,
        command=None,
        initialized=True,
    ):
        """`capabilities` is JSON; `settings` answers `workspace/configuration`.

        Without `initialized`, that notification is left for the test to send.
        """
        self.encoding = encoding
        self.client.set_configuration(settings, section="ll-lsp")
        if command:
            await self.client.start_io(*command, cwd=self.folder)
        else:
            await start_forked(self.client, self.folder)
        capabilities = capabilities | {"general": {"positionEncodings": [encoding]}}
        params = types.InitializeParams(
            _converter().structure(capabilities, types.ClientCapabilities),
            root_uri=self.folder.as_uri(),
            initialization_options=options,
        )
        self.client.capabilities = params.capabilities
        begin = self.client.initialize_session if initialized else self.client.initialize_async
        result = await asyncio.wait_for(begin(params), PATIENCE)
        self.capabilities = result.capabilities

    async def stop(self):
        """Shuts the server down, which must go cleanly."""
        process = self.client._server
        try:
            if process.returncode is None:
                await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
                assert process.returncode == 0
        finally:
            if process.returncode is None:
                process.kill()
            await self.client.stop()

    def open(self, text, name="test.ll"):
        """`name` is a path in the workspace, or a URI such as `untitled:1`."""
        uri = name if ":" in name else (self.folder / name).as_uri()
        file = File(self, uri, source(text))
        item = types.TextDocumentItem(uri, "llvm", file.version, file.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return file

    def change_settings(self, settings):
        self.client.set_configuration(settings, section="ll-lsp")
        params = types.DidChangeConfigurationParams({"ll-lsp": settings})
        self.client.workspace_did_change_configuration(params)

    async def request(self, method, params):
        return await asyncio.wait_for(
            self.client.protocol.send_request_async(method, params), PATIENCE
        )

    async def until(self, condition):
        """The first true value of `condition()`."""
        async with asyncio.timeout(PATIENCE):
            while not (value := condition()):
                assert self.client._server.returncode is None, "the server has ended"
                await asyncio.sleep(0.005)
        return value


class File:
    """The client's copy of an open document. Places in it are named by their text."""

    def __init__(self, session, uri, text):
        self.session, self.uri, self.text, self.version = session, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)

    def range(self, needle, occurrence=0):
        start = [found.start() for found in re.finditer(re.escape(needle), self.text)][occurrence]
        return types.Range(self._position(start), self._position(start + len(needle)))

    def position(self, needle, occurrence=0):
        return self.range(needle, occurrence).start

    def text_at(self, where):
        return self.text[self._offset(where.start) : self._offset(where.end)]

    def replace(self, old, new, occurrence=0):
        self.change([types.TextEdit(self.range(old, occurrence), new)])

    def change(self, edits):
        """Makes edits whose ranges are all in the present text, as one new version."""
        changes = []
        for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
            start, end = self._offset(edit.range.start), self._offset(edit.range.end)
            self.text = self.text[:start] + edit.new_text + self.text[end:]
            changes.append(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
        self.version += 1
        target = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        self.session.client.text_document_did_change(
            types.DidChangeTextDocumentParams(target, changes)
        )

    def after(self, edits):
        """The text that edits would give. The server is not told."""
        text = self.text
        for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
            start, end = self._offset(edit.range.start), self._offset(edit.range.end)
            text = text[:start] + edit.new_text + text[end:]
        return text

    def apply(self, workspace_edit):
        if workspace_edit.document_changes:
            (change,) = workspace_edit.document_changes
            assert change.text_document.version == self.version
            self.change(change.edits)
        else:
            self.change(workspace_edit.changes[self.uri])

    def save(self):
        self.session.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))

    def close(self):
        self.session.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    def pushed(self):
        """Each list of diagnostics that was pushed for the present version."""
        published = self.session.published
        return [
            list(p.diagnostics) for p in published if (p.uri, p.version) == (self.uri, self.version)
        ]

    async def diagnostics(self):
        """Those of the present version: pulled if the server offers that, else awaited."""
        if not self.session.capabilities.diagnostic_provider:
            return (await self.session.until(self.pushed))[-1]
        params = types.DocumentDiagnosticParams(self.id)
        return list((await self.session.request(types.TEXT_DOCUMENT_DIAGNOSTIC, params)).items)

    async def codes(self):
        return [diagnostic.code for diagnostic in await self.diagnostics()]

    async def actions(self, where, only=None):
        params = types.CodeActionParams(self.id, where, types.CodeActionContext([], only))
        return list(await self.session.request(types.TEXT_DOCUMENT_CODE_ACTION, params))

    def _position(self, offset):
        codec, unit = _CODECS[self.session.encoding]
        *lines, last = _LINE_END.split(self.text[:offset])
        return types.Position(len(lines), len(last.encode(codec)) // unit)

    def _offset(self, position):
        codec, unit = _CODECS[self.session.encoding]
        start = [0, *(end.end() for end in _LINE_END.finditer(self.text))][position.line]
        rest = self.text[start : start + position.character].encode(codec)
        return start + len(rest[: position.character * unit].decode(codec))
