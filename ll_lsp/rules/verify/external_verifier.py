"""What the user's own `llvm-as` or `opt` says. `ide.verifier_messages` places it in the text.

Mirrors no check of LLVM's.
"""

from ll_lsp.checking import Rule, Severity

EXTERNAL_VERIFIER = Rule(
    "external-verifier",
    Severity.ERROR,
    "Reports what your own `llvm-as` or `opt` says, where ll-lsp has not said it.",
    why="A fork of LLVM has rules of its own. Name its tool in the editor setting "
    "`externalVerifier`, and the server runs it on each save. The errors of a preview have this "
    "code too. The messages are that tool's, and last until the next edit.",
    bad="",
    good="",
)
