"""Findings as SARIF 2.1.0."""

import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

from ll_lsp import __version__
from ll_lsp.checking import Diagnostic, Rule, Severity
from ll_lsp.checking.pages import page
from ll_lsp.checking.registry import all_rules
from ll_lsp.edit.printing import printed
from ll_lsp.model import Document
from ll_lsp.syntax.buffer import LINE_END
from ll_lsp.syntax.names import as_unicode
from ll_lsp.syntax.slots import BYTE_ORDER_MARK
from ll_lsp.workspace.report import Entry, Offer, Patch, SourceRange, place_of

Json = dict[str, object]

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning"}
_DOUBLED = str.maketrans({"{": "{{", "}": "}}"})
"""In any message, a single brace would start a placeholder."""


def patches_of(document: Document, saved: str, found: Diagnostic) -> Iterator[Patch]:
    """A finding's fixes, for the file whose text is `saved`, but none that SARIF cannot say."""
    line_end = first[0] if (first := LINE_END.search(saved)) else "\n"
    for fix in found.fixes():
        edits = tuple(
            (place_of(document.buffer, edit.span), edit.text.replace("\n", line_end))
            for edit in printed(document, fix.edits)
        )
        if not edits or any(as_unicode(text) != text for _, text in edits):
            continue  # JSON has no way to write a stray byte.
        if edits[0][0].line > 1 or not saved.startswith(BYTE_ORDER_MARK):  # It has no column.
            yield Patch(Offer(as_unicode(fix.title), fix.safe), edits)


def as_sarif(entries: Sequence[Entry], failures: Sequence[str]) -> str:
    rules = [all_rules()[code] for code in sorted({entry.code for entry in entries})]
    driver = {"name": "ll-lsp", "version": __version__, "rules": list(map(_rule, rules))}
    told = [{"level": "error", "message": _message(as_unicode(failure))} for failure in failures]
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": not failures, "toolExecutionNotifications": told}],
        "columnKind": "unicodeCodePoints",
        "newlineSequences": ["\r\n", "\n", "\r"],
        "results": list(map(_result, entries)),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(text: str) -> Json:
    return {"text": text.translate(_DOUBLED)}


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.code,
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(rule.why),
        "help": dict.fromkeys(("text", "markdown"), page(rule).translate(_DOUBLED)),
        "defaultConfiguration": {"level": _LEVELS.get(rule.severity, "note")},
    }


def _result(entry: Entry) -> Json:
    result: Json = {
        "ruleId": entry.code,
        "level": _LEVELS.get(entry.severity, "note"),
        "message": _message(entry.message),
        "locations": [_location(entry.path, entry.place)],
        "relatedLocations": [
            _location(entry.path, note.place) | {"id": id_, "message": _message(note.message)}
            for id_, note in enumerate(entry.related)
        ],
    }
    if entry.patches:
        result["fixes"] = [_fix(entry.path, patch) for patch in dict.fromkeys(entry.patches)]
    return result


def _fix(path: str, patch: Patch) -> Json:
    title, safe = patch.offer
    replacements = [
        {"deletedRegion": _region(place), "insertedContent": {"text": text}}
        for place, text in patch.edits
    ]
    return {
        "description": _message(f"{title} ({'safe' if safe else 'unsafe'})"),
        "artifactChanges": [{"artifactLocation": _artifact(path), "replacements": replacements}],
        "properties": {"safe": safe},
    }


def _location(path: str, place: SourceRange) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(place)}}


def _artifact(path: str) -> Json:
    file = Path(path)
    return {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))}


def _region(place: SourceRange) -> Json:
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
