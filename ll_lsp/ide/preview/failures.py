"""Places the failure of `opt` or `llc` in the source."""

import re
from collections.abc import Iterable

from ll_lsp import lazy
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.ide import verifier_messages
from ll_lsp.ide.preview.subject import Subject
from ll_lsp.rules.verify.external_verifier import EXTERNAL_VERIFIER
from ll_lsp.syntax import names
from ll_lsp.toolchain import Outcome

_LINE = lazy.regex(r"<stdin>:(\d{1,9}):")
_REJECTED = lazy.regex(r"<stdin>:\d|input module (?:is broken|cannot be verified)")
_REASON = lazy.regex(r"(?:LLVM ERROR|error): (.*)|(Assertion .*)")
_FUNCTION = lazy.regex(r"""on function (?:"(.+)"|'@(.+)')|[Ii]n function:? ([^\s,:]+)""")
_FRAME = lazy.regex(r"^(?:Stack dump without symbol names|PLEASE submit| *#?\d+ .*\b0x).*\n?", re.M)


def messages(subject: Subject, outcome: Outcome) -> str:
    """Standard error with the source's line numbers, and without the addresses of a crash."""
    text = _FRAME.sub("", outcome.stderr) if outcome.crashed else outcome.stderr
    return _LINE.sub(lambda at: f"<stdin>:{subject.source_line(int(at[1]) - 1) + 1}:", text)


def rejects_input(outcome: Outcome) -> bool:
    return bool(_REJECTED.search(outcome.stderr))


def placed(
    subject: Subject, program: str, outcome: Outcome, ours: Iterable[Diagnostic]
) -> list[Diagnostic]:
    """A limit, or a fault in the pipeline, has no place."""
    said, buffer, chunks = messages(subject, outcome), subject.source.buffer, subject.module.chunks
    if rejects_input(outcome):
        first = buffer.first_line(chunks[0])
        in_module = _LINE.sub(lambda at: f"<stdin>:{int(at[1]) - first}:", said)
        return verifier_messages.placed(buffer, chunks, in_module, True, ours)
    reason = _REASON.search(said)
    if outcome.exceeded or not (reason or outcome.crashed):
        return []
    # What a pass has made of the function is not in the source, so its name stands for it.
    named = _FUNCTION.search(said)
    span = subject.heading(names.spell("@", named[named.lastindex or 0]) if named else None)
    message = f"{program} {outcome.ending}" + (f": {reason[1] or reason[2]}" if reason else "")
    return [Diagnostic(EXTERNAL_VERIFIER.code, Severity.ERROR, span, message, (), None, None)]
