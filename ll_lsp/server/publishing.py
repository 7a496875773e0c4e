"""Diagnostics in the form, the number and the way that the client can take."""

from collections.abc import Sequence

from lsprotocol import types

from ll_lsp.rules.diagnostic import Diagnostic
from ll_lsp.rules.finding import RULES, Severity
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode

MAX_SHOWN = 1000

Plain = dict[str, object]
"""One of the protocol's objects, as JSON has it."""

_SOURCE = "ll-lsp"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.INFO: types.DiagnosticSeverity.Information,
    Severity.HINT: types.DiagnosticSeverity.Hint,
}


def is_pulled(server: Server) -> bool:
    return server.capability("text_document.diagnostic") is not None


def publish(server: Server, file: OpenFile, diagnostics: Sequence[Diagnostic]) -> None:
    shown = for_client(server, file, diagnostics)
    params = {"uri": file.uri, "diagnostics": shown, "version": file.version}
    server.protocol.notify_plainly(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)


def for_client(server: Server, file: OpenFile, diagnostics: Sequence[Diagnostic]) -> list[Plain]:
    """Of too many, the gravest, and a note of how many more there are."""
    if len(diagnostics) <= MAX_SHOWN:
        return [_plain(server, file, diagnostic) for diagnostic in diagnostics]
    ranked = [d for severity in _SEVERITIES for d in diagnostics if d.severity is severity]
    note = {
        "range": file.plain_range(ranked[MAX_SHOWN].span),
        "severity": types.DiagnosticSeverity.Information,
        "source": _SOURCE,
        "message": f"{len(ranked) - MAX_SHOWN:,} more not shown, from here on; "
        "`ll-lsp check` lists every finding",
    }
    return [*for_client(server, file, ranked[:MAX_SHOWN]), note]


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
