"""A check that failed. `checking.engine` reports it."""

from ll_lsp.checking import Rule, Severity

INTERNAL_ERROR = Rule(
    "internal-error",
    Severity.ERROR,
    "Reports a fault in ll-lsp itself.",
    why="One check could not finish here, so it may have missed something. The other checks, "
    "functions and files are not affected. Please report it with the IR that causes it.",
    bad="",
    good="",
)
