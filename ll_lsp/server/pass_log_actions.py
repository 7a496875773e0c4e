"""The commands on a pass log. Each takes a URI and a line, and asks the client to show a place."""

from collections.abc import Iterator

from lsprotocol import types

from ll_lsp.ide.passes import changes
from ll_lsp.server.open_file import OpenFile

PREVIOUS_CHANGE = "ll-lsp.previousChange"
NEXT_CHANGE = "ll-lsp.nextChange"
DIFF = "ll-lsp.diffWithPrevious"
EXTRACT = "ll-lsp.extractDump"


def offers(file: OpenFile, line: int) -> Iterator[types.CodeAction]:
    """The commands that apply on a line, as code actions, which every client can show."""
    log = file.document.log
    if log is None:
        return
    dump = log.steps[log.index_at(line)].dump
    later = changes.neighbouring_change(log, line, forwards=True)
    earlier = changes.neighbouring_change(log, line, forwards=False)
    for title, name, applies in (
        ("Next change to this function", NEXT_CHANGE, later),
        ("Previous change to this function", PREVIOUS_CHANGE, earlier),
        ("Diff with the previous version", DIFF, changes.change_at(log, line)),
        ("Extract this dump as a module", EXTRACT, dump.pieces or dump.loop),
    ):
        if applies:
            command = types.Command(title, name, arguments=[file.uri, line])
            yield types.CodeAction(title, command=command)
