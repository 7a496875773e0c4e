"""What `-verify-machineinstrs` prints, and the pass that it blames."""

import re

from ll_lsp import lazy
from ll_lsp.model.logs.dumps import global_name
from ll_lsp.model.logs.steps import Run
from ll_lsp.passlog.faults import Fault, LogRange, Origin, Remark
from ll_lsp.passlog.suspicion import row_of
from ll_lsp.rules.verify.pass_crash import PASS_CRASH
from ll_lsp.syntax.banners import BAD_MACHINE_CODE

_COMPLAINT = lazy.regex(
    rf"{re.escape(BAD_MACHINE_CODE)}(?P<what>.*) \*\*\*\n(?:- function: +(?P<function>.*)\n)?"
    r"(?:- basic block: .*\n)?(?:- instruction: (?:[0-9]+B\t)?(?P<instruction>.*))?"
)
_TITLE = lazy.regex(
    r"""^\#\ (?: Broken\ machine\ function\ found\ after\ pass\ "(?P<quoted>.*)".*
               | After\ (?P<after>.*?)\.? | Before\ (?P<before>.*?)\.? )
        \n(?:\#\ Machine\ code\ for\ |\*+\ INTERVALS\ )""",
    re.MULTILINE | re.VERBOSE,
)
"""The verifier prints the function once more, under a line that says when it ran."""
_MAX_REMARKS = 5


def bad_machine_code(run: Run, text: str, line: int, last_pass: str) -> Fault | None:
    """`text` is an entry that starts on `line`, and `last_pass` is the latest in the log."""
    complaints = list(_COMPLAINT.finditer(text))
    if not complaints:
        return None
    first, *others = complaints
    titles = list(_TITLE.finditer(text, 0, first.start()))
    title = titles[-1] if titles else None
    passes: tuple[str, ...] = ()
    if name := title and (title["quoted"] or title["after"]):
        # A banner also has the pass's name on the command line.
        passes = (last_pass if last_pass.startswith(f"{name} (") else name,)
        origin, blame = Origin.PASS, f"introduced by {passes[0]}"
    elif title:
        origin, blame = Origin.GAP, f"introduced by a pass before {title['before']}"
    elif "MIRParser" in text or not (run.lowered or "Running pass " in text):
        origin, blame = Origin.INPUT, "came with the input"
    else:
        origin, blame = Origin.GAP, "introduced by a pass that `-verify-machineinstrs` would name"

    def place(complaint: re.Match[str]) -> LogRange:
        return LogRange.within(text, line, text.count("\n", 0, complaint.start() + 1), None)

    function = global_name(first["function"]) if first["function"] else None
    related = [Remark(place(each), f"also: {_said(each)}") for each in others[:_MAX_REMARKS]]
    piece = run.lowered.get(function or "")
    if piece and not run.has_diffs:
        related.insert(0, Remark(row_of(piece, 0), f"the last dump of `{function}`"))
    message = f"{blame}: bad machine code: {_said(first)}"
    code, severity = PASS_CRASH.code, PASS_CRASH.severity
    return Fault(code, severity, function, place(first), message, origin, passes, related)


def _said(complaint: re.Match[str]) -> str:
    instruction = complaint["instruction"]
    return complaint["what"].rstrip(".") + (f", at `{instruction.strip()}`" if instruction else "")
