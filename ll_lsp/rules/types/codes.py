"""The codes and pages of this package's rules."""

from ll_lsp.checking.finding import Rule, Severity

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

C_ESCAPE = Rule(
    "c-escape",
    Severity.HINT,
    "Reports a C escape such as `\\n` in a string whose length LLVM accepts.",
    why="IR's only escapes are `\\\\` and a backslash with two hexadecimal digits. It reads `\\n` "
    "as two bytes, a backslash and an `n`. Where that makes the length wrong, the finding is "
    "`invalid-constant`.",
    bad=r'@line = constant [5 x i8] c"hi\n\00"',
    good=r'@line = constant [4 x i8] c"hi\0A\00"',
    fix="Writes the escapes in hexadecimal, and corrects the length. Unsafe: the backslash may be "
    "meant.",
)
