"""The crash that ends a pass log. `passlog.crashes` finds it.

Mirrors no check of LLVM's.
"""

from ll_lsp.checking import Rule, Severity

PASS_CRASH = Rule(
    "pass-crash",
    Severity.ERROR,
    "Reports the crash, failed assertion or fatal error that ends a pass log.",
    why="It names the pass that was running, and links the values in LLVM's message to the last "
    "dump. That pass may only have tripped over an earlier fault, so look at any other finding in "
    "the log first.",
    bad="",
    good="",
)
