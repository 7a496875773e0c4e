"""Attachments that are misplaced or malformed.

Mirrors `Verifier::visitInstruction`, `visitGlobalValue` and `verifyFunctionMetadata`, and
`TBAAVerifier::visitTBAAMetadata`.
"""

from ll_lsp.checking import Rule, Severity

_LOAD = """\
define i8 @get(ptr %p) {{
  %v = load i8, ptr %p, !range !0
  ret i8 %v
}}
!0 = !{{{0} 0, {0} 2}}"""

INVALID_ATTACHMENT = Rule(
    "invalid-attachment",
    Severity.ERROR,
    "Reports an attachment, such as `!range`, `!tbaa` or `!prof`, that is misplaced or malformed.",
    why="The optimiser relies on the layout of the attachments that it knows, so LLVM rejects a "
    "module with a bad one. A fault in a shared node is reported once, in that node.",
    bad=_LOAD.format("i32"),
    good=_LOAD.format("i8"),
    fix="Removes the attachment. Unsafe: what it told the optimiser is lost.",
)
