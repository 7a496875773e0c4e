"""Diagnostics in the form, the number and the way that the client can take."""

from collections.abc import Sequence

from lsprotocol import types

from ll_lsp.rules.diagnostic import Diagnostic
from ll_lsp.rules.finding import RULES, Severity
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server
from ll_lsp.syntax.names import as_unicode

MAX_SHOWN = 1000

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
    server.text_document_publish_diagnostics(
        types.PublishDiagnosticsParams(uri=file.uri, diagnostics=shown, version=file.version)
    )


def for_client(
    server: Server, file: OpenFile, diagnostics: Sequence[Diagnostic]
) -> list[types.Diagnostic]:
    """Of too many, the gravest, and a note of how many more there are."""
    if len(diagnostics) <= MAX_SHOWN:
        return [converted(server, file, diagnostic) for diagnostic in diagnostics]
    ranked = sorted(diagnostics, key=lambda diagnostic: _SEVERITIES[diagnostic.severity])
    note = types.Diagnostic(
        range=file.range(ranked[MAX_SHOWN].span),
        severity=types.DiagnosticSeverity.Information,
        source=_SOURCE,
        message=f"{len(ranked) - MAX_SHOWN:,} more not shown, from here on; "
        "`ll-lsp check` lists every finding",
    )
    return [*for_client(server, file, ranked[:MAX_SHOWN]), note]


def converted(server: Server, file: OpenFile, diagnostic: Diagnostic) -> types.Diagnostic:
    message, related = diagnostic.message, None
    if diagnostic.related and _shows_related(server):
        related = [
            types.DiagnosticRelatedInformation(file.location(note.span), as_unicode(note.message))
            for note in diagnostic.related
        ]
    else:
        for note in diagnostic.related:
            message += f"\nline {file.range(note.span).start.line + 1}: {note.message}"
    rule = RULES.get(diagnostic.code)
    return types.Diagnostic(
        range=file.range(diagnostic.span),
        severity=_SEVERITIES[diagnostic.severity],
        code=diagnostic.code,
        source=_SOURCE,
        message=as_unicode(message),
        related_information=related,
        tags=[types.DiagnosticTag.Unnecessary] if rule and rule.fades else None,
    )


def _shows_related(server: Server) -> bool:
    return bool(
        server.capability("text_document.publish_diagnostics.related_information")
        or server.capability("text_document.diagnostic.related_information")
    )
