"""Edits, and every request with sound and unsound parameters, for a real server.

No request may fail inside the server, and the diagnostics at the end are those of a fresh open.
"""

import json
import re
import subprocess
import sys

import hypothesis
import pytest
from hypothesis import strategies as st
from lsprotocol import types

from ll_lsp.ide.graphs import Kind
from ll_lsp.syntax.buffer import LINE_END
from tests.nonsense import SEEDS, UNTIMED, cut_up, modules, reworded, soup, tokens
from tests.passes.support import LOGS, opt_log
from tests.server.session import PULL, framed

URI = "untitled:fuzz"
REQUESTS = [
    *("completion", "signatureHelp", "hover", "definition", "declaration", "typeDefinition"),
    *("implementation", "references", "documentHighlight", "documentSymbol", "selectionRange"),
    *("foldingRange", "inlayHint", "codeLens", "codeAction", "prepareRename", "rename"),
    *("formatting", "rangeFormatting", "prepareCallHierarchy", "diagnostic"),
    *("semanticTokens/full", "semanticTokens/full/delta", "semanticTokens/range"),
]
METHODS = [*(f"textDocument/{name}" for name in REQUESTS), "workspace/symbol", "ll-lsp/graph"]
SEQUELS = {
    "textDocument/codeAction": ["codeAction/resolve"],
    "textDocument/codeLens": ["codeLens/resolve"],
    "textDocument/prepareCallHierarchy": [
        f"callHierarchy/{w}Calls" for w in ("incoming", "outgoing")
    ],
}
"""The requests that take a part of another's result."""
REFUSALS = [types.LSPErrorCodes.RequestFailed, types.LSPErrorCodes.ContentModified]
JUNK = [None, -1, 0, 2**31 - 1, 2**70, 1.5, True, "", "x", "\ud800", [], [None], [0, 0], {}]


class Peer:
    def __init__(self, process, log):
        self.process, self.log = process, log
        capabilities = PULL | {"workspace": PULL["workspace"] | {"configuration": False}}
        self.ask("initialize", {"capabilities": capabilities})
        self.tell("initialized", {})

    def tell(self, method, params, **more):
        self.process.stdin.write(framed({"method": method, "params": params, **more}))
        self.process.stdin.flush()

    def ask(self, method, params, allowed=REFUSALS):
        self.tell(method, params, id="it")
        while (reply := self._receive()).get("id") != "it":
            pass
        assert "result" in reply or reply["error"]["code"] in allowed, (method, params, reply)
        assert "ERROR ll_lsp" not in self.log.read(), (method, params)
        return reply.get("result")

    def _receive(self):
        length = int(self.process.stdout.readline().split(b":")[1])
        while self.process.stdout.readline().strip():
            pass
        return json.loads(self.process.stdout.read(length))

    def open(self, text):
        item = {"uri": URI, "languageId": "llvm", "version": 0, "text": text}
        self.tell("textDocument/didOpen", {"textDocument": item})

    def diagnostics(self):
        return self.ask("textDocument/diagnostic", {"textDocument": {"uri": URI}})["items"]


@pytest.fixture
def peer(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": tmp_path}
    with (
        (tmp_path / "log").open("w") as written,
        (tmp_path / "log").open() as log,
        subprocess.Popen([sys.executable, "-m", "ll_lsp"], stderr=written, **pipes) as process,
    ):
        yield Peer(process, log)


def position(text, offset):
    *lines, last = LINE_END.split(text[:offset])
    return {"line": len(lines), "character": len(last.encode("utf-16-le", "replace")) // 2}


def parameters(start, end, word, generator):
    """All that any request takes. The server ignores what a request does not."""
    return {
        "textDocument": {"uri": URI},
        "position": start,
        "positions": [start, end],
        "range": {"start": start, "end": end},
        "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1},
        "options": {"tabSize": 2, "insertSpaces": True},
        "kind": generator.choice(list(Kind)),
        **dict.fromkeys(["newName", "query", "previousResultId"], word),
    }


def damaged(value, generator):
    """With one part, at any depth, missing or of another type."""
    if not isinstance(value, dict | list) or not value or generator.random() < 0.15:
        return generator.choice(JUNK)
    copy = value.copy()
    key = generator.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
    copy[key] = damaged(copy[key], generator)
    if generator.random() < 0.15:
        del copy[key]
    return copy


def ask_all(peer, params, generator):
    for method in METHODS:
        own = params | {"context": None} if method.endswith("signatureHelp") else params
        results = peer.ask(method, own)
        asked = [(method, own)]
        for sequel in SEQUELS.get(method, ()) if results else ():
            item = generator.choice(results)
            asked.append((sequel, item if sequel.endswith("resolve") else {"item": item}))
            peer.ask(*asked[-1])
        for name, sound in asked:
            peer.ask(name, damaged(sound, generator), [*REFUSALS, types.ErrorCodes.InvalidParams])


@st.composite
def logs(draw):
    """A stretch of a saved log from one of its banners on, or a short one as a diff."""
    generator = draw(st.randoms(use_true_random=True))
    saved = [path.read_text() for path in sorted(LOGS.glob("*.log"))]
    text = generator.choice([*saved, *[opt_log(22, "kernel.c", "-print-changed=cdiff-quiet")] * 3])
    start = generator.choice([found.start() for found in re.finditer(r"(?m)^(; )?\*\*\* ", text)])
    return text[start : start + generator.randint(200, 5000)]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    ("texts", "examples"),
    [(modules() | reworded() | cut_up() | soup(), 12), (logs(), 5)],
    ids=["modules", "logs"],
)
def test_no_request_fails(texts, examples, seed, peer):
    @hypothesis.seed(seed)
    @hypothesis.settings(UNTIMED, max_examples=examples)
    @hypothesis.given(
        texts,
        st.lists(tokens() | st.sampled_from(["", "\ud800"]), min_size=1, max_size=4),
        st.randoms(use_true_random=True),
    )
    def run(text, typed, generator):
        text = text.replace("\r", "\n")
        peer.open(text)
        for version, word in enumerate(typed, 1):
            first = generator.randint(0, len(text))
            last = first + generator.choice([0, 0, 1, 3, 40])
            start, end = position(text, first), position(text, last)
            beyond = {"line": generator.choice([end["line"], 10**6]), "character": 10**6}
            place = generator.choice([(start, end)] * 4 + [(end, start), (beyond, beyond)])
            ask_all(peer, parameters(*place, word, generator), generator)
            change = {"range": {"start": start, "end": end}, "text": word}
            document = {"uri": URI, "version": version}
            peer.tell(
                "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
            )
            text = text[:first] + word.replace("\r", "\n") + text[last:]
        edited = peer.diagnostics()
        assert all(found.get("code") != "internal-error" for found in edited)
        peer.open(text)
        assert peer.diagnostics() == edited

    run()


def test_half_of_a_character_is_read_as_a_replacement_character(peer):
    peer.open('@s = constant [3 x i8] c"\ud83d"\ndefine void @f(i8 %x) {\n  ret void\n}\n')
    assert peer.diagnostics() == []
    place = {"textDocument": {"uri": URI}, "position": {"line": 1, "character": 19}}
    [change] = peer.ask("textDocument/rename", place | {"newName": "\ud83d"})["documentChanges"]
    assert [edit["newText"] for edit in change["edits"]] == ['%"\ufffd"']
