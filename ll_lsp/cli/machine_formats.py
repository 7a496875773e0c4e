"""Findings for programs: JSON, GitHub's workflow commands and SARIF."""

import json
from collections.abc import Callable, Sequence

from ll_lsp.checking import Severity
from ll_lsp.cli.sarif import as_sarif
from ll_lsp.workspace.display import printable
from ll_lsp.workspace.report import Entry, SourceRange

Json = dict[str, object]

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_GITHUB_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_GITHUB_PROPERTY = _GITHUB_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def as_json(entries: Sequence[Entry]) -> str:
    """One finding to a line."""
    lines = ",\n".join(json.dumps(_json_entry(entry)) for entry in entries)
    return f"[\n{lines}\n]\n" if entries else "[]\n"


def _json_entry(entry: Entry) -> Json:
    return _json_place(entry.path, entry.place) | {
        "severity": entry.severity,
        "code": entry.code,
        "message": entry.message,
        "related": [
            _json_place(entry.path, note.place) | {"message": note.message}
            for note in entry.related
        ],
        "fixes": [{"title": fix.title, "safe": fix.safe} for fix in entry.fixes],
    }


def _json_place(path: str, place: SourceRange) -> Json:
    return {
        "path": path,
        "line": place.line,
        "column": place.column,
        "end_line": place.end_line,
        "end_column": place.end_column,
    }


def as_github(entries: Sequence[Entry]) -> str:
    return "".join(map(_annotation, entries))


def _annotation(entry: Entry) -> str:
    place = entry.place
    properties = {"file": entry.path, "line": place.line, "endLine": place.end_line}
    if place.line == place.end_line:  # GitHub refuses columns for several lines.
        properties |= {"col": place.column, "endColumn": place.end_column}
    properties["title"] = f"ll-lsp ({entry.code})"
    listed = ",".join(
        f"{key}={printable(str(value).translate(_GITHUB_PROPERTY))}"
        for key, value in properties.items()
    )
    lines = [entry.message, *(f"line {note.place.line}: {note.message}" for note in entry.related)]
    text = "\n".join(map(printable, lines)).translate(_GITHUB_TEXT)
    return f"::{_LEVELS.get(entry.severity, 'notice')} {listed}::{text}\n"


FORMATS: dict[str, Callable[[Sequence[Entry], Sequence[str]], str]] = {
    "json": lambda entries, failures: as_json(entries),
    "github": lambda entries, failures: as_github(entries),
    "sarif": as_sarif,
}
"""Each takes the findings, and why some files could not be read or written."""
