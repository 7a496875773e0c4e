"""Carries out the commands of `ll_lsp.server.pass_log_actions`."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from ll_lsp.ide.passes import changes
from ll_lsp.ide.passes.extraction import extract
from ll_lsp.model.logs.log import Log
from ll_lsp.server import pass_log_actions as actions
from ll_lsp.server.open_file import OpenFile
from ll_lsp.server.server import Server

_Handler = Callable[[Server, OpenFile, Log, int], None]


def register(server: Server) -> None:
    def offer(name: str, handler: _Handler) -> None:
        @server.command(name)
        def run(ls: Server, *arguments: object) -> None:
            match arguments:
                case (str(uri), int(line)) if line >= 0:
                    file = server.file(uri)
                case _:
                    raise JsonRpcInvalidParams(f"{name} takes a URI and a line")
            if log := file.document.log:
                handler(server, file, log, line)
            else:
                _tell(server, "This is not a pass log.")

    offer(actions.PREVIOUS_CHANGE, lambda *arguments: _go_to_change(*arguments, forwards=False))
    offer(actions.NEXT_CHANGE, lambda *arguments: _go_to_change(*arguments, forwards=True))
    offer(actions.DIFF, _diff)
    offer(actions.EXTRACT, _extract)


def _go_to_change(server: Server, file: OpenFile, log: Log, line: int, *, forwards: bool) -> None:
    change = changes.neighbouring_change(log, line, forwards)
    if change and change.after:
        start = types.Position(changes.first_line(change.after), 0)
        _show(server, file.uri, types.Range(start, start))
    elif changes.function_at(log, line):
        _tell(server, f"No {'later' if forwards else 'earlier'} dump changes this function.")
    else:
        _tell(server, "Put the cursor in a function.")


def _diff(server: Server, file: OpenFile, log: Log, line: int) -> None:
    if change := changes.change_at(log, line):
        _show_text(server, f"line-{line + 1}.diff", changes.diff_of(change))
    else:
        _tell(server, "The log has no earlier version of a function here.")


def _extract(server: Server, file: OpenFile, log: Log, line: int) -> None:
    text, problem = extract(log, line)
    if problem:
        server.warn(f"{problem[0].upper()}{problem[1:]}.")
    if text:
        _show_text(server, f"line-{log.steps[log.index_at(line)].line + 1}.ll", text)


def _show_text(server: Server, name: str, text: str) -> None:
    """The file outlives the server, since the user may go on to edit it."""
    path = Path(tempfile.mkdtemp(prefix="ll-lsp-"), name)
    path.write_text(text, "utf-8", "surrogateescape")
    _show(server, path.as_uri(), None)


def _show(server: Server, uri: str, where: types.Range | None) -> None:
    if server.capability("window.show_document.support"):
        server.window_show_document(types.ShowDocumentParams(uri, None, True, where))
    else:
        _tell(server, f"See line {where.start.line + 1}." if where else f"Wrote {uri}")


def _tell(server: Server, message: str) -> None:
    server.window_show_message(types.ShowMessageParams(types.MessageType.Info, message))
