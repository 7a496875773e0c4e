"""Reads lit's output for one test, and places each failure in the test's text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.checking.diagnostic import Note
from ll_lsp.lit import lit_test
from ll_lsp.rules.filecheck.failure import FAILURE
from ll_lsp.syntax import Buffer, Position, Span
from ll_lsp.toolchain.lit_tests.running import TRACEBACK

_MAX_ERRORS = 100
_MAX_QUOTED = 300
_RUN_LINE = lazy.regex(r"^(?:# |[+$] : ['\"])?RUN: at line (\d+)|# RUN: at line (\d+)$", re.M)
_COMMAND = lazy.regex(r"^(?:# executed command:|\$) (.*)\n", re.MULTILINE)
_FAILED = lazy.regex(r"^(?:# )?error: command failed with exit status: (.*)", re.MULTILINE)
_STDERR = lazy.regex(r"^# (?:\.---)?command stderr.*\n|^Command Output \(stderr\):\n--\n", re.M)
_FRAME = lazy.regex(r"^# \| ?|^# `---.*\n|^\+ .*\n|^--$", re.MULTILINE)
_LOCATED = lazy.regex(
    r"^(?:\S+: (?:error: )?)*?(?P<path>(?:(?!: ).)+):(?P<line>\d+):(?P<column>\d+): "
    r"(?P<kind>error|note|remark): (?P<text>.*)\n(?=(?P<shown>.*))",
    re.MULTILINE,
)
_DUMP = lazy.regex(r"^Input was:\n<<<<<<\n((?s:.*?))^>>>>>>", re.MULTILINE)
_XFAIL = lazy.regex(r"XFAIL:.*")
_BEFORE_DIRECTIVE = lazy.regex(r"[\s;]*")
_NEAREST = {
    "found here": "the output has",
    "non-matching line after previous match is here": "the next line of output is",
    "possible intended match here": "the nearest output is",
    "'next' match was here": "the output has",
}
"""FileCheck's notes that show a line of output, the most telling first."""


class Verdict(NamedTuple):
    status: str
    """`passed`, `failed` or `skipped`."""
    summary: str
    """Words that follow the test's name."""
    diagnostics: list[Diagnostic]


def verdict(buffer: Buffer, path: str, code: str, output: str, *, is_whole: bool) -> Verdict:
    """`code` is lit's, and `path` is what the output calls the test."""
    if code in ("PASS", "FLAKYPASS") or (code == "XPASS" and not is_whole):
        return Verdict("passed", "passed", [])
    if code == "XPASS":
        summary = "passed, but is marked XFAIL"
        marked = (Span(c, *m.span()) for c in buffer.chunks if (m := _XFAIL.search(c.text)))
        span = next(marked, None) or _run_line(buffer, "")
        return Verdict("failed", summary, [_diagnostic(span, f"the test {summary}")])
    if code == "UNSUPPORTED":
        return Verdict("skipped", f"was not run: {output.strip()}", [])
    found = list(_failures(buffer, path, output))[:_MAX_ERRORS]
    where = f"line {buffer.range(found[0].span).start.line + 1}"
    if code == "XFAIL":
        expected = [
            each._replace(severity=Severity.INFO, message=f"expected failure: {each.message}")
            for each in found
        ]
        return Verdict("passed", f"failed as expected, at {where}", expected)
    first = found[0].message.partition("\n")[0]
    return Verdict("failed", f"failed at {where}: {first}", found)


def _failures(buffer: Buffer, path: str, output: str) -> Iterator[Diagnostic]:
    """At least one. lit stops at the RUN line that fails, so earlier errors were expected."""
    last = [None, *_RUN_LINE.finditer(output)][-1]
    run_line = _run_line(buffer, (last[1] or last[2]) if last else "")
    program, status, said = _failed_command(output[last.end() :] if last else output)
    located = list(_LOCATED.finditer(_DUMP.sub("", said)))
    errors = [index for index, each in enumerate(located) if each["kind"] == "error"]
    for index, end in zip(errors, [*errors[1:], len(located)], strict=False):
        error = located[index]
        message = error["text"] + _notes(error["text"], located[index + 1 : end], said)
        if span := _place(buffer, path, error):
            yield _diagnostic(span, message, Note(run_line, "in this RUN line"))
        else:
            yield _diagnostic(run_line, f"{error['path']}:{error['line']}: {message}")
    if not errors:
        said = TRACEBACK.sub("", said)
        lines = [line[:_MAX_QUOTED] for line in said.splitlines() if line.strip()][:3]
        ending = [f"{program} exited with {status}"] if program else []
        yield _diagnostic(run_line, "\n".join([*lines, *ending]) or "it failed")


def _failed_command(output: str) -> tuple[str, str, str]:
    """The first that failed, its status and what it said: FileCheck's failure only follows from
    that of a program before it. With an external shell, lit does not tell commands apart."""
    _, *parts = _COMMAND.split(output)
    for command, report in zip(parts[::2], parts[1::2], strict=True):
        if failed := _FAILED.search(report):
            _, *stderr = _STDERR.split(report[: failed.start()])
            program = command.partition(" ")[0].strip("'\"").rpartition("/")[2]
            return program, failed[1], _FRAME.sub("", "".join(stderr))
    return "", "", _FRAME.sub("", _STDERR.split(output)[-1])


def _run_line(buffer: Buffer, number: str) -> Span:
    """The one that has a line, counted from 1; else the first."""
    spans = [span for line in lit_test(buffer).run_lines for span in line.lines]
    numbered = {str(buffer.range(span).start.line + 1): span for span in spans}
    return numbered.get(number) or (spans[0] if spans else Span(buffer.chunks[0], 0, 0))


def _place(buffer: Buffer, path: str, error: re.Match[str]) -> Span | None:
    """A part that `split-file` wrote, a pipe or any other copy must show the line that we have."""
    number = int(error["line"]) - 1
    name = error["path"].replace("\\", "/")
    starts = [
        buffer.first_line(chunks[0]) + 1
        for part, chunks in lit_test(buffer).parts.items()
        if f"/{name}".endswith(f"/{part}")
    ]
    for line in (start + number for start in (*starts, 0)):
        text = buffer.line(line)
        if text.strip() and (error["path"] == path or text.split() == error["shown"].split()):
            before = _BEFORE_DIRECTIVE.match(text)
            assert before
            chunk, start = buffer.locate(Position(line, 0))
            return Span(chunk, start + before.end(), start + len(text.rstrip()))
    return None


def _notes(error: str, notes: list[re.Match[str]], said: str) -> str:
    by_text = {note["text"]: note for note in notes}
    values = [text for text in by_text if text.startswith("with ")]
    for text, words in _NEAREST.items():
        if text in by_text:
            nearest = [f"{words} {_quoted(by_text[text]['shown'])}"]
            break
    else:
        start = by_text.get("scanning from here")
        nearest = (
            [_output_after(start, said, "-NEXT" in error or "-EMPTY" in error)] if start else []
        )
    return "".join(f"\nnote: {note}" for note in (*nearest, *values))


def _output_after(start: re.Match[str], said: str, wants_next_line: bool) -> str:
    """With no likely match, FileCheck shows only where the previous match ended."""
    dump = _DUMP.search(said)
    number = int(start["line"]) + (wants_next_line or int(start["column"]) > len(start["shown"]))
    if line := re.search(rf"^ *{number}: (.*\S.*)", dump[1] if dump else "", re.MULTILINE):
        return f"the output goes on with {_quoted(line[1])}"
    return f"the search began in {_quoted(start['shown'])}"


def _quoted(line: str) -> str:
    return f"`{line.strip()[:_MAX_QUOTED]}`"


def _diagnostic(span: Span, message: str, *related: Note) -> Diagnostic:
    return Diagnostic(FAILURE.code, FAILURE.severity, span, message, related, None, None)
