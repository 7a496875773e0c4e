"""The least of an editor that it takes to time the server."""

import json
import subprocess
import time
from pathlib import Path
from typing import Any

import psutil

URI = "untitled:benchmark.ll"


class Client:
    def __init__(self, path: Path | None = None) -> None:
        """With the path of its document, that file's folder is the workspace."""
        self.uri, root = (path.as_uri(), path.parent.as_uri()) if path else (URI, None)
        self._process = subprocess.Popen(["ll-lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._requests = self._version = self._published = 0
        self.diagnostics: list[object] = []
        """Those that were published last."""
        self.request("initialize", {"capabilities": {}, "processId": None, "rootUri": root})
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
        self._version += 1
        *whole, last = (" " * column + removed).split("\n")
        start = {"line": line, "character": column}
        end = {"line": line + len(whole), "character": len(last)}
        params = {
            "textDocument": {"uri": self.uri, "version": self._version},
            "contentChanges": [{"range": {"start": start, "end": end}, "text": text}],
        }
        began = self._send({"method": "textDocument/didChange", "params": params})
        self.wait_until_checked()
        return time.perf_counter() - began

    def wait_until_checked(self) -> None:
        while not self.is_checked:
            self._receive()

    def time_request(self, feature: str, line: int, column: int) -> float:
        began = time.perf_counter()
        position = {"line": line, "character": column}
        self.request(
            f"textDocument/{feature}", {"textDocument": {"uri": self.uri}, "position": position}
        )
        return time.perf_counter() - began

    def request(self, method: str, params: object) -> Any:
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": params})
        while (reply := self._receive()).get("id") != self._requests or "method" in reply:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def _send(self, message: dict[str, object]) -> float:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        began = time.perf_counter()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self._process.stdin.flush()
        return began

    def _receive(self) -> dict[str, Any]:
        assert self._process.stdout
        headers = dict(line.split(b": ") for line in iter(self._process.stdout.readline, b"\r\n"))
        message: dict[str, Any] = json.loads(
            self._process.stdout.read(int(headers[b"Content-Length"]))
        )
        is_published = message.get("method") == "textDocument/publishDiagnostics"
        if is_published and message["params"]["uri"] == self.uri:
            self._published = message["params"].get("version")
            self.diagnostics = message["params"]["diagnostics"]
        return message
