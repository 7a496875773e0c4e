"""Metadata that LLVM cannot read.

Mirrors `LLParser::parseSpecializedMDNode`, `parseMDField`, `parseNamedMetadata` and
`parseDebugRecord`.
"""

from ll_lsp.checking.finding import Rule, Severity

INVALID_METADATA = Rule(
    "invalid-metadata",
    Severity.ERROR,
    "Reports a metadata node or debug record that LLVM cannot read.",
    why="Each kind of node has its own fields, and each field takes one kind of value within "
    "limits. LLVM stops reading at an unknown, repeated or missing field, even in a node that "
    "nothing uses.",
    bad='!0 = !DIFile(filename: "main.c", directry: "/src")',
    good='!0 = !DIFile(filename: "main.c", directory: "/src")',
    fix="Corrects a misspelt name, adds a missing field or removes a repeated one; these guess, "
    "and are unsafe. Writing `0` for `DIFlagZero` is safe. So is adding a required `distinct`, "
    "except to a subprogram that does not say whether it is a definition.",
)
