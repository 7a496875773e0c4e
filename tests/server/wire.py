"""A client that speaks plain JSON, for what a typed one could not send."""

import json
import queue
import subprocess
import sys
import threading
from itertools import count

from tests.server.session import PATIENCE, framed


class Wire:
    def __init__(self, folder, *arguments):
        self.log, self.received = folder / "server.log", []
        self._incoming, self._ids = queue.Queue(), count()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "ll_lsp", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folder,
            )
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as stream:
            while header := stream.readline():
                while stream.readline().strip():
                    pass
                self._incoming.put(json.loads(stream.read(int(header.split(b":")[1]))))
        self._incoming.put(None)

    def begin(self, capabilities, **params):
        """The server's capabilities."""
        result = self.ask("initialize", {"capabilities": capabilities, **params})
        self.tell("initialized", {})
        return result["capabilities"]

    def end(self):
        self.process.stdin.close()
        self.process.wait(PATIENCE)

    def send(self, message):
        self.process.stdin.write(framed(message))
        self.process.stdin.flush()

    def tell(self, method, params):
        self.send({"method": method, "params": params})

    def request(self, method, params):
        """The whole reply."""
        number = next(self._ids)
        self.send({"id": number, "method": method, "params": params})
        return self._take(lambda message: message.get("id") == number)

    def ask(self, method, params):
        reply = self.request(method, params)
        assert "error" not in reply
        return reply["result"]

    def next(self, method):
        """The first message with this method that has not been taken yet."""
        return self._take(lambda message: message.get("method") == method)

    def _take(self, is_wanted):
        while not (found := next(filter(is_wanted, self.received), None)):
            message = self._incoming.get(timeout=PATIENCE)
            assert message, "the server has ended"
            self.received.append(message)
        self.received.remove(found)
        return found

    def open(self, uri, text):
        item = {"uri": uri, "languageId": "llvm", "version": 1, "text": text}
        self.tell("textDocument/didOpen", {"textDocument": item})
        return {"textDocument": {"uri": uri}}

    def change(self, uri, version, *changes):
        target = {"uri": uri, "version": version}
        self.tell("textDocument/didChange", {"textDocument": target, "contentChanges": changes})

    def pushed(self):
        return self.next("textDocument/publishDiagnostics")["params"]["diagnostics"]
