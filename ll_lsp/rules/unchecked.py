"""The checks that LLVM makes and ll-lsp does not. They are listed at the end of docs/rules.md."""

UNCHECKED = (
    # One sentence of Markdown each, which says what `llvm-as` would reject.
    "A specialised node, such as `!DIFile`, where an attachment or module flag needs a tuple.",
    "`!mmra` on a call that touches no memory, and `!DIAssignID` on an intrinsic that stores "
    "nothing.",
    "A `!DIAssignID` that is used in two functions, or by a record other than `#dbg_assign`. LLVM "
    "discards the debug info.",
    "A `!DILocation` among the operands of a debug node, a function's attachment or a `metadata` "
    "argument.",
    "A faulty debug node under `!llvm.loop` that leads to no location. It gets a warning, although "
    "LLVM rejects it.",
    "Before LLVM 19, a `!DISubrange` with neither `count:` nor `upperBound:` outside Fortran, and "
    "a unit in which only some files have `source:`.",
    "The fields of a node in which a field's name is quoted.",
    "The order and the values of the fields of ThinLTO summary entries (`^0 = …`).",
    "What only folding shows of a constant expression, such as two `switch` cases that come out "
    "equal, or a struct index that comes out beyond the last field.",
    "The number of indices in a `uselistorder` for a constant, for a global that is used inside a "
    "constant or ordered inside a function, and for a block in a module with `blockaddress`.",
    "A use of a name that is defined as just another named struct (`%A = type %B`).",
    "With release 13 or 15 pinned, a mix of `ptr` and typed pointers that it refuses.",
    "The operands and attributes of a call to an old intrinsic form that LLVM rewrites into other "
    "instructions or other parameters.",
    "The signatures of the `llvm.dbg.*` intrinsics.",
    "That no `llvm.experimental.noalias.scope.decl` dominates another of the same scope, which "
    "LLVM checks only with `-verify-noalias-scope-decl-dom`.",
    "Before LLVM 15, that each indirect label of a `callbr` is among its `blockaddress` arguments.",
    "The rules of forks of LLVM. The editor setting `externalVerifier` runs a fork's own tool.",
)
