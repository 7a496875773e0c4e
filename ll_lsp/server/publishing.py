"""Diagnostics in the form, the number and the way that the client can take."""

import json
from collections.abc import Collection
from itertools import islice
from typing import Any, NamedTuple

from lsprotocol import types

from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.checking.finding import RULES
from ll_lsp.checking.ordering import graver_than_hints
from ll_lsp.server.encoding import Encoded
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.syntax import Chunk
from ll_lsp.syntax.names import as_unicode

MAX_SHOWN = 1000
MAX_FILLED_WITH_HINTS = 200
"""Where some must be left out anyway, more hints are not worth sending on every keystroke."""

Plain = dict[str, Any]
"""One of the protocol's objects, as JSON has it."""

_SOURCE = "ll-lsp"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}


class _Shown(NamedTuple):
    diagnostic: Diagnostic
    """Held, so that no other takes its `id`."""
    chunk: Chunk
    first_line: int
    """Where that chunk began when the rest was made."""
    where: dict[str, dict[str, int]]
    rest: str
    """Its other fields as JSON, without the opening brace."""
    text: str


def is_pulled(server: Server) -> bool:
    """Diagnostics also change with settings and linked files, which a client does not see. So
    one that cannot be asked to pull again is pushed to."""
    return server.capability("text_document.diagnostic") is not None and bool(
        server.capability("workspace.diagnostics.refresh_support")
    )


def ask_to_pull(server: Server) -> None:
    if is_pulled(server):
        server.workspace_diagnostic_refresh(None)


def publish(server: Server, file: OpenFile, diagnostics: Collection[Diagnostic]) -> None:
    if file.uri not in server.out_of_step:
        shown = for_client(server, file, diagnostics)
        params = {"uri": file.uri, "diagnostics": shown, "version": file.version}
        server.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def out_of_step_note(server: Server, uri: str) -> Plain:
    """Stands for all the diagnostics of a text that is not known."""
    start = {"line": 0, "character": 0}
    return {
        "range": {"start": start, "end": start},
        "severity": types.DiagnosticSeverity.Warning,
        "source": _SOURCE,
        "message": server.out_of_step[uri],
    }


def for_client(server: Server, file: OpenFile, diagnostics: Collection[Diagnostic]) -> Encoded:
    """Diagnostics as JSON. Of too many: the gravest, and a note of how many more there are."""
    if len(diagnostics) <= MAX_SHOWN:
        return Encoded.array(_each_encoded(server, file, diagnostics))
    hint = Severity.HINT
    grave = graver_than_hints(diagnostics)
    grave.sort(key=lambda d: _SEVERITIES[d.severity])
    count = min(max(len(grave), MAX_FILLED_WITH_HINTS), MAX_SHOWN)
    ranked = [*grave, *islice((d for d in diagnostics if d.severity is hint), count + 1)]
    note = {
        "range": file.plain_range(ranked[count].span),
        "severity": types.DiagnosticSeverity.Information,
        "source": _SOURCE,
        "message": f"{len(diagnostics) - count:,} more not shown, from here on; "
        "`ll-lsp check` lists every finding",
    }
    return Encoded.array([*_each_encoded(server, file, ranked[:count]), json.dumps(note)])


def _each_encoded(server: Server, file: OpenFile, diagnostics: Collection[Diagnostic]) -> list[str]:
    """An edit leaves most of them as they were last time, or moves them by whole lines."""
    before: dict[int, _Shown] = file.last_shown
    now = {}
    first_line_of, texts = file.document.buffer.first_line, []
    for diagnostic in diagnostics:
        chunk, shown = diagnostic.span.chunk, before.get(id(diagnostic))
        line = first_line_of(chunk)
        if shown is None or shown.chunk is not chunk or diagnostic.related:
            plain = _plain(server, file, diagnostic)
            where, rest = plain.pop("range"), json.dumps(plain)[1:]
            shown = _Shown(diagnostic, chunk, line, where, rest, _moved(where, 0, rest))
        now[id(diagnostic)] = shown
        lines = line - shown.first_line
        texts.append(_moved(shown.where, lines, shown.rest) if lines else shown.text)
    file.last_shown = now
    return texts


def _moved(where: dict[str, dict[str, int]], lines: int, rest: str) -> str:
    start, end = where["start"], where["end"]
    return (
        f'{{"range":{{"start":{{"line":{start["line"] + lines},"character":{start["character"]}}},'
        f'"end":{{"line":{end["line"] + lines},"character":{end["character"]}}}}},{rest}'
    )


def converted(server: Server, file: OpenFile, diagnostic: Diagnostic) -> types.Diagnostic:
    return server.protocol.structure(_plain(server, file, diagnostic), types.Diagnostic)


def _plain(server: Server, file: OpenFile, diagnostic: Diagnostic) -> Plain:
    message = diagnostic.message
    plain: Plain = {
        "range": file.plain_range(diagnostic.span),
        "severity": _SEVERITIES[diagnostic.severity],
        "code": diagnostic.code,
        "source": _SOURCE,
    }
    if diagnostic.related and _shows_related(server):
        plain["relatedInformation"] = [
            {
                "location": {"uri": file.uri, "range": file.plain_range(note.span)},
                "message": as_unicode(note.message),
            }
            for note in diagnostic.related
        ]
    else:
        for note in diagnostic.related:
            message += f"\nline {file.range(note.span).start.line + 1}: {note.message}"
    plain["message"] = as_unicode(message)
    if (rule := RULES.get(diagnostic.code)) and rule.fades:
        plain["tags"] = [types.DiagnosticTag.Unnecessary]
    return plain


def _shows_related(server: Server) -> bool:
    return bool(
        server.capability("text_document.publish_diagnostics.related_information")
        or server.capability("text_document.diagnostic.related_information")
    )
