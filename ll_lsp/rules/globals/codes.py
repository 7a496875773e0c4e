"""The codes and pages of this package's rules."""

from ll_lsp.checking.finding import Rule, Severity

INVALID_LINKAGE = Rule(
    "invalid-linkage",
    Severity.ERROR,
    "Reports a linkage, visibility, DLL storage class or comdat that a global cannot have.",
    why="These tell the linker what to do with a symbol, and some contradict others: a declaration "
    "is defined elsewhere, so it cannot be `internal`; an `internal` symbol is never seen, so it "
    "has no visibility.",
    bad="declare internal void @helper()",
    good="declare void @helper()",
    fix="Removes one of the two words that conflict. Unsafe: the other may be the mistake.",
)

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

INVALID_ALIAS = Rule(
    "invalid-alias",
    Severity.ERROR,
    "Reports an alias or ifunc whose target cannot serve.",
    why="An alias is a second name for an address in this object file, so it must lead to a "
    "definition here. An ifunc's resolver is a function, defined here, that returns the pointer "
    "to use.",
    bad="@real = external global i32\n@other = alias i32, ptr @real",
    good="@real = global i32 0\n@other = alias i32, ptr @real",
)

INVALID_DIRECTIVE = Rule(
    "invalid-directive",
    Severity.ERROR,
    "Reports a malformed data layout, or a `target` or `source_filename` line that comes late.",
    why="LLVM needs sizes and alignments before it reads anything else, so the `target` lines come "
    "first. In a data layout every size and alignment is in bits.",
    bad='target datalayout = "e-i64:4"',
    good='target datalayout = "e-i64:32"',
    fix="Moves the line to the top. Safe unless another such line says something else.",
)

INVALID_SUMMARY = Rule(
    "invalid-summary",
    Severity.ERROR,
    "Reports a ThinLTO summary entry with an unknown kind or field, or a dangling `^N`.",
    why="`llvm-as` reads these entries into the module's index, and refuses what it cannot place.",
    bad="^0 = gv: (gid: 1)",
    good="^0 = gv: (guid: 1)",
    fix="Corrects the spelling. Unsafe: it guesses.",
)
