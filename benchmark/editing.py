"""Times the server on a large open file: edits, requests, and waits behind other requests."""

import random
import re
import time
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.client import Client
from benchmark.measures import Row, p95, peer_seconds

_SAMPLES = 20


def editing(folder: Path) -> Iterator[Row]:
    path = inputs.rust(folder)
    peer, text = peer_seconds(path), path.read_text("utf-8").split("\n")
    uses = _places(text, r"  .* = load [^,]*, ptr %()", 10 * _SAMPLES)
    callees = _places(text, r"  .*call [^@]*@()", 5 * _SAMPLES)
    nodes_used = _places(text, r"  .*!dbg !()", 5 * _SAMPLES)
    places = random.Random(0).sample([*uses, *callees, *nodes_used], 20 * _SAMPLES)
    client = Client()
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
    yield Row("Edit in a body", _edits(client, uses[-_SAMPLES:], "x", "\n") / peer, 0.01, 0.002)
    nodes = _places(text, r"!\d+ = .*?line: ()", _SAMPLES)
    yield Row("Edit in a metadata node", _edits(client, nodes, "1") / peer, 1 / 10, 1 / 30)
    resident = max(resident, client.resident_bytes)
    yield Row("Resident MB per MB of text", resident / path.stat().st_size, 3.5, 2)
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


def _places(lines: list[str], pattern: str, count: int) -> list[tuple[int, int]]:
    """Seeded lines that match, each with the column of the pattern's group."""
    matches = enumerate(map(re.compile(pattern).match, lines))
    return random.Random(0).sample([(n, match.start(1)) for n, match in matches if match], count)


def _edits(client: Client, places: list[tuple[int, int]], *texts: str) -> float:
    """Types each text at each place and takes it back."""
    steps = [step for text in texts for step in [("", text), (text, "")]]
    return p95([client.time_edit(*place, *step) for place in places for step in steps])
