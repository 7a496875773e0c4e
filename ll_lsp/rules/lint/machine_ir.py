"""Machine IR, which ll-lsp shows but does not check."""

from ll_lsp.checking import Diagnostic, Rule, Severity
from ll_lsp.syntax import Buffer, Position, Span

MACHINE_IR = Rule(
    "machine-ir",
    Severity.HINT,
    "Reports where machine IR starts in a `.mir` file or a pass log.",
    why="ll-lsp checks only the LLVM IR in such a file, so the lack of findings says nothing about "
    "the machine IR. `llc -verify-machineinstrs` checks that.",
    bad="",
    good="",
)


def not_checked(buffer: Buffer, line: int) -> Diagnostic:
    chunk, start = buffer.locate(Position(line, 0))
    span = Span(chunk, start, chunk.line_end(start))
    message = "machine IR is not checked: `llc -verify-machineinstrs` does that"
    return Diagnostic(MACHINE_IR.code, MACHINE_IR.severity, span, message, (), None, None)
