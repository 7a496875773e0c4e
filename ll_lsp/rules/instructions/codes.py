"""The codes and pages of this package's rules."""

from ll_lsp.checking.finding import Rule, Severity


def _function(parameters: str, *lines: str, result: str = "void") -> str:
    body = [*lines, "ret void"] if result == "void" else lines
    return "\n  ".join([f"define {result} @f({parameters}) {{", *body]) + "\n}"


INVALID_OPERAND = Rule(
    "invalid-operand",
    Severity.ERROR,
    "Reports an operand or result of a type that its instruction cannot work on.",
    why="Each opcode takes certain kinds of type and converts nothing: `add` takes integers, "
    "`br` an `i1`, `load` a pointer and a type with a size. A `token` cannot be merged, and only "
    "intrinsics take or give one.",
    bad=_function("float %x", "%sum = add float %x, %x"),
    good=_function("float %x", "%sum = fadd float %x, %x"),
    fix="Changes the opcode to the one for these operands, or one type to match another. It "
    "swaps the operands of a `store`, and compares a branch's number with zero. Unsafe: "
    "either may be what is wrong.",
)

INVALID_FLAG = Rule(
    "invalid-flag",
    Severity.ERROR,
    "Reports a flag or predicate that its instruction does not have.",
    why="`nsw` and `nuw` are for arithmetic that can wrap, `exact` for division and right shifts, "
    "and fast-math flags for floating-point results. `icmp` and `fcmp` have their own predicates.",
    bad=_function("i32 %x", "%half = sdiv nsw i32 %x, 2"),
    good=_function("i32 %x", "%half = sdiv i32 %x, 2"),
    fix="Removes the flag, which is safe because a flag only promises something. Changing a "
    "predicate is unsafe: it guesses at signs and NaNs.",
)

INVALID_CAST = Rule(
    "invalid-cast",
    Severity.ERROR,
    "Reports a cast that cannot convert between its two types.",
    why="Each cast does one thing: `trunc` narrows integers, `bitcast` keeps every bit, and "
    "`addrspacecast` alone changes a pointer's address space.",
    bad=_function("i32 %x", "%wide = trunc i32 %x to i64"),
    good=_function("i32 %x", "%wide = zext i32 %x to i64"),
    fix="Offers each cast that does convert the types. Unsafe: it guesses at the sign.",
)

INVALID_INDEX = Rule(
    "invalid-index",
    Severity.ERROR,
    "Reports an index or a shuffle mask that selects nothing.",
    why="A struct's fields differ in type, so LLVM must know which is meant: its index is a "
    "constant `i32` below the number of fields. No index goes into a scalar or through a pointer.",
    bad=_function("ptr %p", "%field = getelementptr { i8, i32 }, ptr %p, i64 0, i64 1"),
    good=_function("ptr %p", "%field = getelementptr { i8, i32 }, ptr %p, i64 0, i32 1"),
    fix="Changes a field number's type to `i32`. Safe if the number fits: it is the same field.",
)

INVALID_ALIGNMENT = Rule(
    "invalid-alignment",
    Severity.ERROR,
    "Reports an alignment that is not a power of two, is too large, or is missing from an atomic.",
    why="An alignment is in bytes, from 1 to 4,294,967,296. An atomic load or store must state it.",
    bad="@table = global [3 x i32] zeroinitializer, align 12",
    good="@table = global [3 x i32] zeroinitializer, align 4",
    fix="Takes the largest power of two that divides the number, or adds an atomic's natural "
    "alignment. Unsafe: other code may rely on more, or provide less.",
)

INVALID_ATOMIC = Rule(
    "invalid-atomic",
    Severity.ERROR,
    "Reports an atomic operation with an ordering or a type that it cannot have.",
    why="A load cannot release and a store cannot acquire. Hardware is atomic only for whole "
    "bytes, in sizes that are powers of two.",
    bad=_function("ptr %p", "%v = load atomic i32, ptr %p release, align 4"),
    good=_function("ptr %p", "%v = load atomic i32, ptr %p acquire, align 4"),
    fix="Changes to the nearest ordering that is allowed. Unsafe: it guesses at the protocol.",
)

INVALID_CASE = Rule(
    "invalid-case",
    Severity.ERROR,
    "Reports a `switch` case that is repeated, not a number, or of the wrong type.",
    why="Each case is a different integer constant of the type that is switched on. A number is "
    "cut to that type first, so `i8 255` and `i8 -1` are one case.",
    bad=_function("i8 %x", "switch i8 %x, label %a [ i8 255, label %a  i8 -1, label %a ]\na:"),
    good=_function("i8 %x", "switch i8 %x, label %a [ i8 255, label %a ]\na:"),
    fix="Changes a case's type. Unsafe: the number may not fit.",
)

INVALID_RETURN = Rule(
    "invalid-return",
    Severity.ERROR,
    "Reports a `ret` whose type is not its function's result type.",
    why="Callers take the result to be what the header says, and LLVM converts nothing.",
    bad=_function("", "ret i32 0", result="i64"),
    good=_function("", "ret i64 0", result="i64"),
    fix="Changes the `ret`, or the function's result type. Unsafe: either may be what is wrong.",
)

NAMED_VOID = Rule(
    "named-void",
    Severity.ERROR,
    "Reports a name on an instruction that gives no value.",
    why="`store`, `br`, a call of a `void` function and the like have no result to name.",
    bad=_function("ptr %p", "%done = store i32 0, ptr %p"),
    good=_function("ptr %p", "store i32 0, ptr %p"),
    fix="Removes the name. Safe unless it is a number, a call's, or used.",
)

INVALID_ARGUMENTS = Rule(
    "invalid-arguments",
    Severity.ERROR,
    "Reports a call whose arguments do not fit the function type that it spells out.",
    why="A written function type fixes how many arguments there are and their types. `...` among "
    "the arguments is for a `musttail` call in a variadic function, which must have it.",
    bad=_function("ptr %callee", "call void (i32, ...) %callee(i64 1)"),
    good=_function("ptr %callee", "call void (i32, ...) %callee(i32 1)"),
    fix="Writes the arguments' type, or adds or removes `...`. Only adding it is safe: a "
    "`musttail` call passes those arguments on in any case.",
)

INVALID_USE_LIST_ORDER = Rule(
    "invalid-use-list-order",
    Severity.ERROR,
    "Reports a `uselistorder` that is not a new order for all of a value's uses.",
    why="It lists each use's new place, from 0. Editing IR that was printed with its use-list "
    "orders soon leaves one with too many or too few.",
    bad="define i32 @f(i32 %x) {\n  ret i32 %x\n  uselistorder i32 %x, { 1, 0 }\n}",
    good="define i32 @f(i32 %x) {\n  ret i32 %x\n}",
    fix="Removes the directive. Safe: the order of uses does not change what a program means.",
)
