"""A verdict in words, and as JSON."""

import itertools
from collections.abc import Callable, Iterator, Sequence

from ll_lsp.blame.verdict import Culprit, Kind, Verdict
from ll_lsp.checking import counted
from ll_lsp.diff import DiffLine, unified, unified_text
from ll_lsp.workspace import display, text_format
from ll_lsp.workspace.display import Paint, printable
from ll_lsp.workspace.report import Entry

_MAX_WARNINGS = 5
_MAX_DIFF_LINES = 400


def about_input(undefined: Sequence[Entry], paint: Paint = display.unpainted) -> Iterator[str]:
    """The lines that come before all else, if the input has undefined behaviour."""
    if undefined:
        warning = "The input has undefined behaviour, so a pass named below may be innocent."
        yield paint(display.YELLOW, warning) + "\n"
        yield from (text_format.render(entry, paint) for entry in undefined[:_MAX_WARNINGS])
    if more := len(undefined[_MAX_WARNINGS:]):
        yield f"`ll-lsp check` shows {more:,} more.\n"


def as_text(
    verdict: Verdict,
    paint: Paint = display.unpainted,
    show: Callable[[DiffLine], str] = lambda line: line.sign + printable(line.text),
) -> Iterator[str]:
    """The lines that follow those of `about_input`."""
    culprit = verdict.culprit
    if culprit is None:
        yield from _acquittal(verdict, paint)
    else:
        place = f"pass {culprit.failure.index + 1:,}"
        place += "" if culprit.failure.kind is Kind.CRASH else f" of {verdict.executions:,}"
        yield f"{paint(display.RED, printable(headline(culprit)))} ({place})"
        yield from (f"  {printable(line)}" for line in _message(culprit).split("\n"))
        lines = unified(culprit.diff.changes) if culprit.diff else iter(())
        if shown := [*map(show, itertools.islice(lines, _MAX_DIFF_LINES))]:
            yield from ("", *shown)
        if more := sum(1 for _ in lines):
            yield f"… and {counted(more, 'more line')}, which `--format json` has."
        yield from ("", paint(display.BOLD, "To reproduce:"), f"  {printable(culprit.command)}")
    yield from verdict.notes


def headline(culprit: Culprit) -> str:
    who = culprit.pass_name + (f" on {culprit.function}" if culprit.function else "")
    what = {
        Kind.CRASH: "does not finish" if culprit.failure.is_hang else "crashes",
        Kind.FAULT: "introduces a fault",
        Kind.BEHAVIOUR: "changes the behaviour",
    }
    return f"{who} {what[culprit.failure.kind]}"


def as_json(verdict: Verdict) -> dict[str, object]:
    culprit = verdict.culprit
    return {
        "culprit": culprit
        and {
            "pass": culprit.pass_name,
            "function": culprit.function,
            "kind": culprit.failure.kind,
            "code": culprit.failure.code,
            "message": culprit.failure.message,
            "execution": culprit.failure.index + 1,
            "diff": unified_text(culprit.diff, "before", "after") if culprit.diff else None,
            "command": culprit.command,
        },
        "executions": verdict.executions,
        "undefined_behaviour": [
            {"line": entry.place.line, "code": entry.code, "message": entry.message}
            for entry in verdict.undefined_behaviour
        ],
        "notes": verdict.notes,
    }


def _message(culprit: Culprit) -> str:
    failure = culprit.failure
    is_elsewhere = failure.function not in (None, culprit.function)
    where = f"in `{failure.function}`, " if is_elsewhere else ""
    return (f"{failure.code}: " if failure.code else "") + where + failure.message


def _acquittal(verdict: Verdict, paint: Paint) -> Iterator[str]:
    ran = f"No culprit in {verdict.executions:,} pass execution{'s' * (verdict.executions != 1)}:"
    if verdict.has_compared:
        yield f"{paint(display.GREEN, ran)} no crash, no new fault, and the result still passes."
    else:
        yield f"{paint(display.GREEN, ran)} no crash, and no new fault."
        yield "What the program computes was not compared; `--run` or `--test` does that."
