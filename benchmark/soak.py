"""Keeps one server up through many edits, requests, opens and closes."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from benchmark import inputs
from benchmark.client import Client
from benchmark.measures import Row

_OPENINGS = 200
_EDITS_PER_OPENING = 100
_FEATURES = ("hover", "definition", "completion", "documentHighlight", "signatureHelp")


def soak(folder: Path) -> Iterator[Row]:
    """A document whose diagnostics differ from a fresh server's fails the benchmark."""
    text = inputs.tokens(folder).read_text("utf-8")
    client, generator, sizes = Client(), random.Random(0), []
    for _ in range(_OPENINGS):
        client.open(text)
        edited = _type_into(client, text, generator)
        client.close_document()
        if client.diagnostics != _freshly_opened(edited):
            (folder / "soak.ll").write_text(edited, "utf-8")
            raise RuntimeError(f"edits gave other results than a fresh open of {folder}/soak.ll")
        sizes.append(client.resident_bytes)
    client.close()
    measure = f"Memory after {_OPENINGS * _EDITS_PER_OPENING:,} edits, to that after half of them"
    yield Row(measure, sizes[-1] / sizes[len(sizes) // 2], 1.1, 1)


def _type_into(client: Client, text: str, generator: random.Random) -> str:
    """Replaces words with others and with new ones, and takes most of that back."""
    lines, words = text.split("\n"), re.findall(r"\S+", text)
    undo = None
    for count in range(_EDITS_PER_OPENING):
        if undo and generator.random() < 0.9:
            (line, start, end, new), undo = undo, None
        else:
            line = generator.choice([number for number, held in enumerate(lines) if held.strip()])
            start, end = generator.choice(list(re.finditer(r"\S+", lines[line]))).span()
            number = generator.randrange(1, 10**6)
            new = generator.choice(["", generator.choice(words), f"i{number}", f"%v{number}"])
            undo = line, start, start + len(new), lines[line][start:end]
        client.time_edit(line, start, lines[line][start:end], new)
        lines[line] = lines[line][:start] + new + lines[line][end:]
        client.time_request(_FEATURES[count % len(_FEATURES)], line, start)
    return "\n".join(lines)


def _freshly_opened(text: str) -> list[object]:
    client = Client()
    client.open(text)
    client.wait_until_checked()
    client.close()
    return client.diagnostics
