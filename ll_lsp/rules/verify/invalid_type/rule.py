"""Types that cannot exist, or cannot stand where they are written.

Mirrors `LLParser::parseType`, `parseStructDefinition` and `parseFunctionType`.
"""

from ll_lsp.checking import Rule, Severity

INVALID_TYPE = Rule(
    "invalid-type",
    Severity.ERROR,
    "Reports a type that cannot exist, or cannot stand where it is written.",
    why="An integer has 1 to 8,388,608 bits. A vector holds integers, floats or pointers. `void`, "
    "`label`, `metadata`, `token` and function types are not data, and a struct cannot hold "
    "itself. LLVM reads a file from the top, so a type must be defined above any use that needs "
    "its fields or size.",
    bad="@handler = global void* null",
    good="@handler = global ptr null",
    fix="Writes a pointer where one was evidently meant, or moves a definition up. Only the move "
    "is safe.",
)
