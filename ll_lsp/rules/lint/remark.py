"""What LLVM's optimisers say of their work. `ide.preview.remarks` places it in the text."""

from ll_lsp.checking import Rule, Severity

REMARK = Rule(
    "remark",
    Severity.INFO,
    "Reports LLVM's optimisation remarks, while an editor shows them.",
    why="A remark says why a loop was not vectorised, a call not inlined or a load not hoisted. "
    "It comes from your own `opt`, or from an `.opt.yaml` file. One about an optimisation that "
    "succeeded is a hint.",
    bad="",
    good="",
)
