"""Faults for which LLVM's verifier (`CheckDI`) has all of a module's debug info discarded."""

from ll_lsp.checking import Rule, Severity
from ll_lsp.checking.metadata import debug_example

INVALID_DEBUG_INFO = Rule(
    "invalid-debug-info",
    Severity.WARNING,
    "Reports a fault that makes LLVM discard all of a module's debug info.",
    why="LLVM prints one warning and goes on without any debug info. If the faulty node is still "
    "in use after that, through other named metadata or another attachment, LLVM rejects the "
    "module and this is an error. Nodes that nothing leads to are not checked.",
    bad=debug_example(scope="!1"),
    good=debug_example(),
    fix="Borrows a neighbour's location, lists a compile unit or removes what is out of place. "
    "Unsafe: they guess, and debug info that was ignored comes into effect.",
)
