"""Findings for programs: JSON, GitHub's workflow commands and SARIF."""

import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from ll_lsp import __version__
from ll_lsp.checking import Rule, Severity
from ll_lsp.checking.pages import page
from ll_lsp.checking.registry import all_rules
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


def as_sarif(entries: Sequence[Entry]) -> str:
    rules = [all_rules()[code] for code in sorted({entry.code for entry in entries})]
    driver = {"name": "ll-lsp", "version": __version__, "rules": list(map(_sarif_rule, rules))}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "results": list(map(_sarif_result, entries)),
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _sarif_rule(rule: Rule) -> Json:
    return {
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.why},
        "help": {"text": page(rule), "markdown": page(rule)},
        "defaultConfiguration": {"level": _LEVELS.get(rule.severity, "note")},
    }


def _sarif_result(entry: Entry) -> Json:
    return {
        "ruleId": entry.code,
        "level": _LEVELS.get(entry.severity, "note"),
        "message": {"text": entry.message},
        "locations": [_sarif_location(entry.path, entry.place)],
        "relatedLocations": [
            _sarif_location(entry.path, note.place) | {"id": id_, "message": {"text": note.message}}
            for id_, note in enumerate(entry.related)
        ],
    }


def _sarif_location(path: str, place: SourceRange) -> Json:
    file = Path(path)
    uri = file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))
    region = {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


FORMATS: dict[str, Callable[[Sequence[Entry]], str]] = {
    "json": as_json,
    "github": as_github,
    "sarif": as_sarif,
}
