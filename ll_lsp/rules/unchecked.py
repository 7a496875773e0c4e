"""The checks that LLVM makes and ll-lsp does not. They are listed at the end of docs/rules.md."""

UNCHECKED = (
    # One sentence of Markdown each, which says what `llvm-as` would reject.
    "The rules of forks of LLVM. The editor setting `externalVerifier` runs a fork's own tool.",
)
