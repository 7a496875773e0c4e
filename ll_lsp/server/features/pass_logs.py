"""The commands on a pass log. Each takes a URI and a line, and asks the client to show a place."""

from collections.abc import Callable, Iterator
from functools import partial

from lsprotocol import types

from ll_lsp.ide.passes import changes, diffs
from ll_lsp.ide.passes.extraction import extract
from ll_lsp.model.logs.log import Log
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.results import show_as_file
from ll_lsp.server.server import Server

PREVIOUS_CHANGE = "ll-lsp.previousChange"
NEXT_CHANGE = "ll-lsp.nextChange"
DIFF = "ll-lsp.diffWithPrevious"
EXTRACT = "ll-lsp.extractDump"

_Handler = Callable[[Server, OpenFile, Log, int], None]


def register(server: Server) -> None:
    def run(handler: _Handler, file: OpenFile, line: int) -> None:
        if log := file.document.log:
            handler(server, file, log, line)
        else:
            server.tell("This is not a pass log.")

    server.line_command(PREVIOUS_CHANGE, partial(run, partial(_go_to_change, forwards=False)))
    server.line_command(NEXT_CHANGE, partial(run, partial(_go_to_change, forwards=True)))
    server.line_command(DIFF, partial(run, _diff))
    server.line_command(EXTRACT, partial(run, _extract))


def _go_to_change(server: Server, file: OpenFile, log: Log, line: int, *, forwards: bool) -> None:
    change = changes.neighbouring_change(log, line, forwards)
    if change and change.after:
        start = types.Position(changes.first_line(change.after), 0)
        _show(server, file.uri, types.Range(start, start))
    elif changes.function_at(log, line):
        server.tell(f"No {'later' if forwards else 'earlier'} dump changes this function.")
    else:
        server.tell("Put the cursor in a function.")


def _diff(server: Server, file: OpenFile, log: Log, line: int) -> None:
    if change := changes.change_at(log, line):
        show_as_file(server, f"line-{line + 1}.diff", diffs.diff_of(change))
    else:
        server.tell("The log has no earlier version of a function here.")


def _extract(server: Server, file: OpenFile, log: Log, line: int) -> None:
    text, problem = extract(log, line)
    if problem:
        server.warn(f"{problem[0].upper()}{problem[1:]}.")
    if text:
        show_as_file(server, f"line-{log.steps[log.index_at(line)].line + 1}.ll", text)


def _show(server: Server, uri: str, where: types.Range) -> None:
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(uri, None, True, where))
    else:
        server.tell(f"See line {where.start.line + 1}.")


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
