"""The least of an editor that it takes to time the server."""

import json
import re
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil

URI = "untitled:benchmark.ll"

_PUBLISH = "textDocument/publishDiagnostics"
_RESULT = re.compile(rb'\{"jsonrpc":"2.0","id":([0-9]+),"result":')


class Client:
    def __init__(self, path: Path | None = None, capabilities: object = None) -> None:
        """With the path of its document, that file's folder is the workspace."""
        self.uri, root = (path.as_uri(), path.parent.as_uri()) if path else (URI, None)
        self._process = subprocess.Popen(["ll-lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests = self._version = self._published = 0
        self._replies: dict[int, bytes] = {}
        self.diagnostics: list[object] = []
        """Those that were published last."""
        params = {"capabilities": capabilities or {}, "processId": None, "rootUri": root}
        self.request("initialize", params)
        self._send({"method": "initialized", "params": {}})

    def close(self) -> None:
        self.request("shutdown", None)
        self._send({"method": "exit"})
        self._process.wait()

    @property
    def resident_bytes(self) -> int:
        return psutil.Process(self._process.pid).memory_info().rss

    @property
    def is_checked(self) -> bool:
        return self._published == self._version

    def open(self, text: str) -> float:
        """Gives the time at which the text had been encoded, and sending it began."""
        self._version += 1
        item = {"uri": self.uri, "languageId": "llvm", "version": self._version}
        params = {"textDocument": item | {"text": text}}
        return self._send({"method": "textDocument/didOpen", "params": params})

    def close_document(self) -> None:
        self._send(
            {"method": "textDocument/didClose", "params": {"textDocument": {"uri": self.uri}}}
        )

    def time_edit(self, line: int, column: int, removed: str, text: str) -> float:
        """Seconds from an edit to its diagnostics."""
        began = self.edit(line, column, removed, text)
        self.wait_until_checked()
        return time.perf_counter() - began

    def edit(self, line: int, column: int, removed: str, text: str) -> float:
        """Gives the time at which it was sent."""
        self._version += 1
        *whole, last = (" " * column + removed).split("\n")
        start = {"line": line, "character": column}
        end = {"line": line + len(whole), "character": len(last)}
        params = {
            "textDocument": {"uri": self.uri, "version": self._version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        }
        return self._send({"method": "textDocument/didChange", "params": params})

    def wait_until_checked(self) -> None:
        while not self.is_checked:
            self._receive()

    def place(self, line: int, column: int) -> dict[str, object]:
        return {"textDocument": {"uri": self.uri}, "position": {"line": line, "character": column}}

    def time_request(self, feature: str, line: int, column: int) -> float:
        began = time.perf_counter()
        self.request(f"textDocument/{feature}", self.place(line, column))
        return time.perf_counter() - began

    def request(self, method: str, params: object) -> Any:
        return self.result(self.ask(method, params))

    def ask(self, method: str, params: object) -> int:
        """Sends a request, and gives its id."""
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        return self._requests

    def is_answered(self, request: int) -> bool:
        return request in self._replies

    def result(self, request: int) -> Any:
        while not self.is_answered(request):
            self._receive()
        reply = json.loads(self._replies.pop(request))
        if "error" in reply:
            raise RuntimeError(f"request {request}: {reply['error']}")
        return reply["result"]

    def _send(self, message: dict[str, object]) -> float:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        began = time.perf_counter()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()
        return began

    def _receive(self) -> None:
        assert self._process.stdout
        headers = dict(line.split(b": ") for line in iter(self._process.stdout.readline, b"\r\n"))
        body = self._process.stdout.read(int(headers[b"Content-Length"]))
        if reply := _RESULT.match(body):  # Decoding a long one would count against another.
            self._replies[int(reply[1])] = body
            return
        message = json.loads(body)
        if "method" not in message:
            self._replies[message["id"]] = body
        elif message["method"] == _PUBLISH and message["params"]["uri"] == self.uri:
            self._published = message["params"].get("version")
            self.diagnostics = message["params"]["diagnostics"]
