"""Which findings are undefined behaviour, and whether every call of their function meets them."""

from ll_lsp.analysis.reachability import Runs, how_often
from ll_lsp.checking import Diagnostic, Severity
from ll_lsp.model import Instruction

MISMATCHES = frozenset(
    {
        *("convention-mismatch", "abi-mismatch", "variadic-mismatch"),
        *("argument-count", "argument-type", "return-type"),
    }
)
UNDEFINED_BEHAVIOUR = MISMATCHES | {
    *("invalid-access", "undefined-operation", "broken-promise", "optimised-away"),
    *("outside-lifetime", "dangling-stack-address", "format-mismatch"),
}
"""The codes whose warnings mean that running the instruction is undefined."""


def is_unconditional(diagnostic: Diagnostic) -> bool:
    """Whether it warns of undefined behaviour that no path from its function's entry avoids."""
    if diagnostic.code not in UNDEFINED_BEHAVIOUR or diagnostic.severity is not Severity.WARNING:
        return False
    instruction = diagnostic.span.anchor
    return isinstance(instruction, Instruction) and how_often(instruction) is Runs.ALWAYS
