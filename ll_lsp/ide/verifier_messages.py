"""Places the messages of the user's own `llvm-as` or `opt` in the text that it was given."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.checking.diagnostic import Note
from ll_lsp.ide.printed_ir import lines_like
from ll_lsp.rules.verify.external_verifier import EXTERNAL_VERIFIER
from ll_lsp.syntax import Buffer, Chunk, Position, Span

_MAX_MESSAGES = 100
_LOCATED = lazy.regex(r"<stdin>:(\d{1,9}):(\d{1,9}): (error|warning): (.*)")
_FRAME = lazy.regex(
    r"does not verify as correct|input module is broken|ignoring invalid debug info"
)
_CRASH = lazy.regex(r"^(?:PLEASE submit a bug report|Stack dump)", re.MULTILINE)
_PRINTED_IR = lazy.regex(
    r'\s|![0-9{"]|![A-Z]\w+\(|<0x|[@$%]|(?:label|ptr|i\d+|half|float|double|void)\b[^a-z]|[<\[{]'
)
_FUNCTION = lazy.regex(r"[Ff]unction '([^']+)'")
_WORD = lazy.regex(r"[-\w$.%@!#]+|\S")
_METADATA_NAME = lazy.regex(r"\s*(![0-9]+) *=")
_NO_CODE = lazy.regex(r"[ \t]*(?:;|$)")


class _Message(NamedTuple):
    text: str
    printed: list[str]
    """The IR that the verifier printed after it."""


def placed(
    buffer: Buffer, chunks: Sequence[Chunk], output: str, failed: bool, ours: Iterable[Diagnostic]
) -> list[Diagnostic]:
    """What a tool said of the module in `chunks`, less what `ours` say in the same places."""
    severity = Severity.ERROR if failed else Severity.WARNING
    said = _lines_of(buffer, set(chunks), ours, severity)
    located = [found for found in _LOCATED.finditer(output) if found[3] == severity]
    if located:
        return list(_from_parser(buffer, chunks[0], located, said))
    return list(_from_verifier(buffer, chunks, output, severity, said))


def _lines_of(
    buffer: Buffer, chunks: set[Chunk], ours: Iterable[Diagnostic], severity: Severity
) -> set[int]:
    lines: set[int] = set()
    for found in ours:
        if found.severity in (Severity.ERROR, severity) and found.span.chunk in chunks:
            whole = [found.statement.span()] if found.statement else []
            for span in (found.span, *whole, *(note.span for note in found.related)):
                start, end = buffer.range(span)
                lines.update(range(start.line, end.line + 1))
    return lines


def _from_parser(
    buffer: Buffer, first: Chunk, located: list[re.Match[str]], said: set[int]
) -> Iterator[Diagnostic]:
    for found in located[:_MAX_MESSAGES]:
        line = min(buffer.first_line(first) + max(int(found[1]) - 1, 0), buffer.line_count - 1)
        before = buffer.line(line).encode("utf-8", "replace")[: max(int(found[2]) - 1, 0)]
        column = len(before.decode("utf-8", "ignore"))
        # LLVM blames the token that it stopped at, which may be the next statement's first.
        above = line - (not before.strip())
        while above > 0 and _NO_CODE.match(buffer.line(above)):
            above -= 1
        if line not in said and above not in said:
            chunk, start = buffer.locate(Position(line, column))
            word = _WORD.match(chunk.text, start)
            span = Span(chunk, start, word.end() if word else start)
            yield _diagnostic(Severity(found[3]), [span], found[4])


def _from_verifier(
    buffer: Buffer, chunks: Sequence[Chunk], output: str, severity: Severity, said: set[int]
) -> Iterator[Diagnostic]:
    for message in islice(_messages(output), _MAX_MESSAGES):
        function = [f"ptr @{name}" for name in _FUNCTION.findall(message.text)]
        matches = [lines_like(chunks, printed) for printed in message.printed + function]
        places = _together([spans for spans in matches if spans])
        if "dominate" in message.text:  # The definition is printed first, but the use is at fault.
            places.reverse()
        if any(_is_said(buffer, span, said) for spans in places for span in spans):
            continue
        if places or not said:
            spans = [spans[0] for spans in places] or [Span(chunks[0], 0, 0)]
            yield _diagnostic(severity, spans, message.text)


def _messages(output: str) -> list[_Message]:
    messages: list[_Message] = []
    for line in _CRASH.split(output)[0].split("\n"):
        if not line.strip() or _FRAME.search(line):
            continue
        if messages and _PRINTED_IR.match(line):
            messages[-1].printed.append(line)
        else:
            messages.append(_Message(line.strip(), []))
    return messages


def _together(matches: list[list[Span]]) -> list[list[Span]]:
    """Narrows each part's candidates to a function that has candidates for the others too."""
    homes = [{span.chunk for span in spans} for spans in matches]
    narrowed = []
    for spans in matches:
        company = [sum(span.chunk in home for home in homes) for span in spans]
        most = max(company)
        narrowed.append([span for span, n in zip(spans, company, strict=True) if n == most])
    return narrowed


def _is_said(buffer: Buffer, span: Span, said: set[int]) -> bool:
    """For a metadata node, our finding may be where the node is attached."""
    if buffer.range(span).start.line in said:
        return True
    node = _METADATA_NAME.match(span.text)
    return node is not None and any(node[1] in _WORD.findall(buffer.line(line)) for line in said)


def _diagnostic(severity: Severity, spans: list[Span], message: str) -> Diagnostic:
    related = tuple(Note(span, "also named by the verifier") for span in spans[1:])
    return Diagnostic(EXTERNAL_VERIFIER.code, severity, spans[0], message, related, None, None)
