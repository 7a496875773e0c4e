"""Which findings are undefined behaviour, and whether every call of their function meets them."""

from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.model import Instruction

UNDEFINED_BEHAVIOUR = frozenset(
    {
        *("invalid-access", "undefined-operation", "broken-promise", "optimised-away"),
        *("outside-lifetime", "dangling-stack-address", "format-mismatch"),
        *("argument-count", "argument-type", "return-type", "variadic-mismatch"),
        *("convention-mismatch", "abi-mismatch"),
    }
)
"""The codes whose warnings mean that running the instruction is undefined."""


def is_unconditional(diagnostic: Diagnostic) -> bool:
    """Whether it warns of undefined behaviour that no path from its function's entry avoids."""
    if diagnostic.code not in UNDEFINED_BEHAVIOUR or diagnostic.severity is not Severity.WARNING:
        return False
    instruction = diagnostic.span.anchor
    if not isinstance(instruction, Instruction):
        return False
    return how_often(instruction) is Runs.ALWAYS
