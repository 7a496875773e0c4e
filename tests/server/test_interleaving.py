"""A real server that pauses at every checkpoint answers on linked files as a fresh one does."""

import json
import random
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from tests.linked_samples import write_program
from tests.server.session import PULL
from tests.server.test_fuzz import Peer, parameters, position

REQUESTS = ["hover", "references", "rename", "codeAction", "documentSymbol", "diagnostic"]
METHODS = [*(f"textDocument/{name}" for name in REQUESTS), "ll-lsp/graph", "ll-lsp/trace"]


class HastyPeer(Peer):
    """Sends requests without waiting for the answers."""

    def __init__(self, process, log, folder):
        self.process, self.log, self.sent = process, log, 0
        capabilities = {"textDocument": PULL["textDocument"]}
        self.ask("initialize", {"capabilities": capabilities, "rootUri": folder.as_uri()})
        self.tell("initialized", {})

    def open_all(self, texts):
        for uri, text in texts.items():
            item = {"uri": uri, "languageId": "llvm", "version": 0, "text": text}
            self.tell("textDocument/didOpen", {"textDocument": item})

    def send(self, method, params):
        self.sent += 1
        self.tell(method, params, id=self.sent)
        return self.sent

    def answers(self, ids):
        replies = {}
        while not replies.keys() >= set(ids):
            if "method" not in (reply := self._receive()):
                replies[reply["id"]] = reply.get("error") or reply["result"]
        return [re.sub(r'"version": \d+', "", json.dumps(replies[each])) for each in ids]


@contextmanager
def server(folder, checkpoints_per_slice):
    script = Path(__file__).with_name("pausing_server.py")
    command = [sys.executable, script, str(checkpoints_per_slice), "100"]
    log, pipes = folder / "log", {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        log.open("w") as written,
        log.open() as read,
        subprocess.Popen(command, stderr=written, cwd=folder, **pipes) as process,
    ):
        yield HastyPeer(process, read, folder)
        assert "Traceback" not in read.read()


def test_requests_cancellations_and_edits_in_linked_files(tmp_path):
    write_program(tmp_path)
    paths = [tmp_path / "main.ll", tmp_path / "lib/last.ll"]
    texts, generator = {path.as_uri(): path.read_text() for path in paths}, random.Random(0)

    def place(pattern):
        uri = generator.choice(list(texts))
        return uri, generator.choice([found.end() for found in re.finditer(pattern, texts[uri])])

    def question(method):
        uri, offset = place("[%@]")
        at = position(texts[uri], offset)
        return method, parameters(at, at, "other", generator) | {"textDocument": {"uri": uri}}

    with server(tmp_path, 1) as peer:
        peer.open_all(texts)
        for version in range(1, 4):
            doomed = [peer.send(*question(method)) for method in METHODS]
            peer.tell("$/cancelRequest", {"id": generator.choice(doomed)})
            uri, offset = place("\n")
            at, line = position(texts[uri], offset), f"; edit {version}\n"
            texts[uri] = texts[uri][:offset] + line + texts[uri][offset:]
            change = {"range": {"start": at, "end": at}, "text": line}
            document = {"uri": uri, "version": version}
            peer.tell(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
            )
            peer.answers([peer.send(*question("ll-lsp/trace"))])  # It waits for the index.
        questions = [question(method) for method in METHODS * 3]
        interleaved = peer.answers([peer.send(*each) for each in questions])
    with server(tmp_path, 10**9) as peer:
        peer.open_all(texts)
        peer.answers([peer.send(*question("ll-lsp/trace"))])
        assert interleaved == [peer.answers([peer.send(*each)])[0] for each in questions]
    assert any("relay.ll" in answer for answer in interleaved)
