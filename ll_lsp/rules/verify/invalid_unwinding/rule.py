"""Exception handling that the unwinder could not follow.

Mirrors `Verifier::visitEHPadPredecessors`, `visitLandingPadInst`, `visitResumeInst`,
`visitFuncletPadInst`, `visitCatchSwitchInst` and `verifySiblingFuncletUnwinds`.
"""

from ll_lsp.checking import Rule, Severity

_EXAMPLE = """\
declare void @may_throw()
declare i32 @__gxx_personality_v0(...)
define void @f() {}{{
  invoke void @may_throw() to label %done unwind label %failed
done:
  ret void
failed:
  %exception = landingpad {{ ptr, i32 }} cleanup
  resume {{ ptr, i32 }} %exception
}}"""

INVALID_UNWINDING = Rule(
    "invalid-unwinding",
    Severity.ERROR,
    "Reports exception handling that the unwinder could not follow.",
    why="An exception arrives only at a block that starts with a pad (`landingpad`, `catchswitch`, "
    "`catchpad` or `cleanuppad`), and nothing else may go there. The function needs a personality "
    "to choose the pad. Funclets nest, and all exceptions that leave one go to the same place.",
    bad=_EXAMPLE.format(""),
    good=_EXAMPLE.format("personality ptr @__gxx_personality_v0 "),
    fix="Adds the personality that the module declares, `cleanup`, a `landingpad` or an entry "
    "block; moves a pad to the top of its block; or makes an `invoke` a `call`. "
    "Unsafe: each guesses at what should happen to an exception.",
)
