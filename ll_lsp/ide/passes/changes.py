"""A function's versions in a log: the next and previous change."""

from collections.abc import Iterator

from ll_lsp.model.logs.dumps import Piece
from ll_lsp.model.logs.log import Log
from ll_lsp.model.logs.steps import Change, Step


def function_at(log: Log, line: int) -> str | None:
    """The function on a line; on a banner, the one function that its dump is about."""
    step = log.steps[log.index_at(line)]
    if step.patches:
        shown = (change for patch, change in step.patches if line <= step.line + patch.last)
        return next(shown, step.patches[-1][1]).name
    defined = [piece for piece in step.dump.pieces.values() if piece.version.is_definition]
    for piece in defined:
        if piece.line - 1 <= line <= piece.line + piece.text.count("\n"):
            return piece.version.name
    return step.function or (defined[0].version.name if len(defined) == 1 else None)


def neighbouring_change(log: Log, line: int, forwards: bool) -> Change | None:
    """The nearest other dump in which the function on a line has changed, or is first shown."""
    index = log.index_at(line)
    start = index + 1 if forwards else index - 1
    return next(_changes(log, line, start, forwards), None)


def change_at(log: Log, line: int) -> Change | None:
    """The change that gave the function on a line the text that it has there."""
    found = next(_changes(log, line, log.index_at(line), forwards=False), None)
    return found if found and found.before else None


def _changes(log: Log, line: int, start: int, forwards: bool) -> Iterator[Change]:
    name, run = function_at(log, line), log.steps[log.index_at(line)].run
    steps: list[Step] = log.steps[start:] if forwards else log.steps[: start + 1][::-1]
    for step in steps if name else ():
        if step.run is not run:
            return
        yield from (change for change in step.changes if change.name == name and change.after)


def first_line(piece: Piece) -> int:
    """A loop's text starts on its banner's line."""
    return piece.line + len(piece.text) - len(piece.text.lstrip("\n"))
