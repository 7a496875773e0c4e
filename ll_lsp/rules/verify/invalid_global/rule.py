"""Globals whose type, name or properties LLVM refuses.

Mirrors `LLParser::parseGlobal` and `parseArgumentList`, and `Verifier::visitGlobalVariable`.
"""

from ll_lsp.checking.finding import Rule, Severity

INVALID_GLOBAL = Rule(
    "invalid-global",
    Severity.ERROR,
    "Reports a global whose type, name or properties LLVM refuses.",
    why="A variable needs a type that can be laid out in an object file. `@llvm.used` and "
    "`@llvm.global_ctors` are read by LLVM itself, so their form is fixed. Unnamed globals are "
    "numbered upwards, and a declaration's parameters have different names.",
    bad="@lanes = global <vscale x 4 x i32> zeroinitializer",
    good="@lanes = global <4 x i32> zeroinitializer",
    fix="Corrects a misspelt code model (unsafe), or removes what only a body could use (safe).",
)
