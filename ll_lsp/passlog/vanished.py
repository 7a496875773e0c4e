"""Uses of globals that a dump of a whole module lacks. Only such a dump can show that."""

from collections.abc import Mapping

from ll_lsp.checking import Severity
from ll_lsp.model.logs.dumps import Piece, globals_in
from ll_lsp.passlog.examiner import Findings, Found

VANISHED = "undefined-global"


def vanished_globals(piece: Piece, module: Mapping[str, Piece]) -> Findings:
    findings: Findings = {}
    for name in sorted(name for name in piece.version.globals if name not in module):
        message = f"`{name}` is used, but is not in the module"
        for row, line in enumerate(piece.text.split("\n")):
            if name in globals_in(line):
                columns = line.index(name), line.index(name) + len(name)
                found = Found(VANISHED, Severity.ERROR, message, row, columns, frozenset([name]))
                findings.setdefault((VANISHED, message), []).append(found)
    return findings
