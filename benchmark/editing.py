"""Times the server on a large open file: edits, requests, and waits behind other requests."""

import random
import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmark import inputs
from benchmark.client import Client
from benchmark.measures import Row, p95, peer_seconds

_SAMPLES = 20
_KEYSTROKE = 1 / 300, 1 / 500
_WAIT = 1 / 25, 1 / 100
_LISTS = {"Outline": "documentSymbol", "Folding": "foldingRange", "Lenses": "codeLens"}
_CAPABILITIES = {
    "textDocument": {
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    }
}
_WITH_DECLARATION = {"context": {"includeDeclaration": True}}
_UNFORMATTED_LINES = 300_000


def editing(folder: Path) -> Iterator[Row]:
    path = inputs.rust(folder)
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    uses = _places(text, r"  .* = load [^,]*, ptr %()", 10 * _SAMPLES)
    callees = _places(text, r"  .*call [^@]*@()", 5 * _SAMPLES)
    nodes_used = _places(text, r"  .*!dbg !()", 5 * _SAMPLES)
    places = random.Random(0).sample([*uses, *callees, *nodes_used], 20 * _SAMPLES)
    client = Client(capabilities=_CAPABILITIES)
    began = client.open("\n".join(text))
    client.time_request("definition", *uses[0])
    yield Row("Open to first definition", (time.perf_counter() - began) / peer, 1 / 2, 1 / 4)
    features = ("hover", "definition", "completion")
    early = []
    for index, place in enumerate(places):
        time.sleep(peer / 100)
        early.append(client.time_request(features[index % 3], *place))
        if client.is_checked:
            break
    client.wait_until_checked()
    resident = client.resident_bytes
    yield Row("Hover, definition, completion in the first check", p95(early) / peer, 0.01, 0.002)
    late = [client.time_request(name, *place) for place in places[-60:] for name in features]
    yield Row("The same afterwards", p95(late) / peer, 1 / 100, 1 / 500)
    yield Row("Edit in a body", _edits(client, uses[-_SAMPLES:], "x", "\n") / peer, *_KEYSTROKE)
    nodes = _places(text, r"!\d+ = .*?line: ()", _SAMPLES)
    yield Row("Edit in a metadata node", _edits(client, nodes, "1") / peer, 1 / 10, 1 / 30)
    resident = max(resident, client.resident_bytes)
    yield Row("Resident MB per MB of text", resident / path.stat().st_size, 3, 2)
    yield from _whole_file_answers(client, text, uses, peer)
    client.close()
    yield from _typed_pointers(folder, peer)


def _whole_file_answers(
    client: Client, text: list[str], uses: list[tuple[int, int]], peer: float
) -> Iterator[Row]:
    """Each edit adds or removes a line, which moves all that follows it."""
    line, column = min(uses)
    steps = [(line, column, "", "\n"), (line, column, "\n", "")] * 2
    whole = {"textDocument": {"uri": client.uri}}
    for name, feature in _LISTS.items():
        client.request(f"textDocument/{feature}", whole)  # An editor asks on opening.
        seconds = []
        for step in steps:
            client.time_edit(*step)
            seconds.append(_time(client, f"textDocument/{feature}", whole)[0])
        yield Row(f"{name} after an edit, at worst", max(seconds) / peer, 1 / 20, 1 / 50)
    [memcpy] = _places(text, r"  call void @()llvm\.memcpy\.p0\.p0\.i64", 1)
    params = client.place(*memcpy) | _WITH_DECLARATION
    taken, found = _time(client, "textDocument/references", params)
    measure = f"The {len(found):,} references to `llvm.memcpy`, asked for the first time"
    yield Row(measure, taken / peer, 1 / 4, 1 / 10)


def _time(client: Client, method: str, params: object) -> tuple[float, Any]:
    began = time.perf_counter()
    result = client.request(method, params)
    return time.perf_counter() - began, result


def _typed_pointers(folder: Path, peer: float) -> Iterator[Row]:
    """The peer is still the large file's: a keystroke should not depend on a file's size."""
    paths = [inputs.plain_regex(folder, 14), inputs.of_the_corpus(folder, "crystal.ll")]
    for path in filter(None, paths):
        text, client = path.read_text("utf-8").split("\n"), Client()
        client.open("\n".join(text))
        client.wait_until_checked()
        uses = _places(text, r"  .* = load [^,]*, [^,]*\* %()", _SAMPLES)
        seconds = _edits(client, uses, "x", "\n")
        yield Row(f"Edit in a body with typed pointers, {path.name}", seconds / peer, *_KEYSTROKE)
        client.close()


def extremes(folder: Path) -> Iterator[Row]:
    path = inputs.with_extremes(inputs.rust(folder))
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    client = Client()
    client.open("\n".join(text))
    client.wait_until_checked()
    signature = _places(text, r"define void @popular\(i()", 1) * 5
    yield Row(
        "Edit in a signature of 1,000 callers", _edits(client, signature, "1") / peer, 0.1, 1 / 30
    )
    steps = _places(text, r"  %\w+ = mul nsw i32 %\w+, ()", 5)
    seconds = _edits(client, steps, "1", "x")
    yield Row("Edit in a function of 100,000 lines", seconds / peer, 1 / 10, 1 / 30)
    client.close()


def waiting(folder: Path) -> Iterator[Row]:
    """How long a hover waits, at most, while the server works on each other kind of request."""
    path = inputs.rust(folder)
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    text[:_UNFORMATTED_LINES] = [line.removeprefix(" ") for line in text[:_UNFORMATTED_LINES]]
    text[1] = "\xa0" + text[1]  # It has a safe fix.
    (folder / "empty").mkdir(exist_ok=True)  # Only a file with a path is searched for symbols.
    client = Client(folder.resolve() / "empty" / path.name, _CAPABILITIES)
    client.open("\n".join(text))
    client.wait_until_checked()
    [use] = _places(text, r"  .* = load [^,]*, ptr %()", 1)
    client.time_request("hover", *use)
    waits = {}
    for name, method, params in _long_requests(client, text):
        request, seconds = client.ask(method, params), [client.time_request("hover", *use)]
        while not client.is_answered(request):
            time.sleep(peer / 200)
            seconds.append(client.time_request("hover", *use))
        if not client.result(request):
            raise RuntimeError(f"{name} gave nothing")
        waits[name] = max(seconds)
    line = use[0] + 1
    seconds = []
    for step in [(line, 0, "", "/*"), (line, 0, "/*", "")]:
        began = client.edit(*step)
        client.time_request("hover", *use)
        seconds.append(time.perf_counter() - began)
        client.wait_until_checked()
    waits["typing `/*` and undoing it"] = max(seconds)
    client.close()
    for name, wait in waits.items():
        yield Row(f"Longest wait behind {name}", wait / peer, *_WAIT)
    mean, worst = statistics.mean(waits.values()), max(waits.values())
    yield Row(f"Longest wait behind each of these {len(waits)}: mean", mean / peer, *_WAIT)
    yield Row("The same, at worst", worst / peer, *_WAIT)


def _long_requests(client: Client, text: list[str]) -> Iterator[tuple[str, str, object]]:
    """A name, a method and its parameters. They are about the function with the most calls."""
    whole = {"textDocument": {"uri": client.uri}}
    for name, feature in _LISTS.items():
        yield f"the first request for {name.lower()}", f"textDocument/{feature}", whole
    yield "a search for a symbol", "workspace/symbol", {"query": "drop"}
    popular = r"define [^@]*@()_ZN4core3ptr19copy_nonoverlapping18precondition_check"
    [(line, column)] = _places(text, popular, 1)
    header = client.place(line, column)
    yield "references", "textDocument/references", header | _WITH_DECLARATION
    yield "a rename", "textDocument/rename", header | {"newName": "renamed"}
    [item] = client.request("textDocument/prepareCallHierarchy", header)
    yield "incoming calls", "callHierarchy/incomingCalls", {"item": item}
    yield "a call graph", "ll-lsp/graph", header | {"kind": "calls"}
    parameter = client.place(line, text[line].index(" %", column) + 2)
    yield "a trace", "ll-lsp/trace", parameter | {"backward": True}
    [(node_line, node_column)] = _places(text, r"  .*!dbg !()", 1)
    yield "completing a node", "textDocument/completion", client.place(node_line, node_column)
    options = {"tabSize": 2, "insertSpaces": True}
    yield "formatting", "textDocument/formatting", whole | {"options": options}
    where = {"start": header["position"], "end": header["position"]}
    for name, kind, title in [
        ("adding a parameter", "refactor.rewrite", "Add"),
        ("fix-all", "source.fixAll", "Apply"),
    ]:
        params = whole | {"range": where, "context": {"diagnostics": [], "only": [kind]}}
        offers = client.request("textDocument/codeAction", params)
        yield name, "codeAction/resolve", next(o for o in offers if o["title"].startswith(title))


def _places(lines: list[str], pattern: str, count: int) -> list[tuple[int, int]]:
    """Seeded lines that match, each with the column of the pattern's group."""
    matches = enumerate(map(re.compile(pattern).match, lines))
    return random.Random(0).sample([(n, match.start(1)) for n, match in matches if match], count)


def _edits(client: Client, places: list[tuple[int, int]], *texts: str) -> float:
    """Types each text at each place and takes it back."""
    steps = [step for text in texts for step in [("", text), (text, "")]]
    return p95([client.time_edit(*place, *step) for place in places for step in steps])
