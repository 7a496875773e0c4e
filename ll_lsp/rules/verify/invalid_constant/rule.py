"""Constants that their types cannot have.

Mirrors `LLParser::parseValID` and `convertValIDToValue`, and `Verifier::visitConstantPtrAuth`.
"""

from ll_lsp.checking import Rule, Severity

INVALID_CONSTANT = Rule(
    "invalid-constant",
    Severity.ERROR,
    "Reports a constant that its type cannot have.",
    why="LLVM converts nothing: `0` is not a pointer or a float, an array has exactly as many "
    "elements as its type says, and a `float` literal must be exact in 32 bits.",
    bad="@tenth = global float 0.1",
    good="@tenth = global float 0x3FB99999A0000000",
    fix="Spells the same number for the type, rounds a float, or corrects an array's length. "
    "In a string, it writes C's escapes in hexadecimal or adds the final `\\00`; a string that "
    "stands for a pointer moves to a global. Unsafe: the type may be what is wrong.",
)
