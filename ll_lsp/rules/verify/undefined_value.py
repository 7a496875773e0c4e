"""Uses of values that their function does not define.

Mirrors `LLParser::PerFunctionState::finishFunction`.
"""

from functools import partial

from ll_lsp.analysis.undefined import has_doubtful_uses, undefined_locals
from ll_lsp.checking import Findings, Rule, Severity, function_check
from ll_lsp.checking.fixes.operands import operand_fixes
from ll_lsp.llvm.types import LABEL
from ll_lsp.model import Function

UNDEFINED_VALUE = Rule(
    "undefined-value",
    Severity.ERROR,
    "Reports a `%name` that is neither a parameter nor the result of an instruction.",
    why="LLVM refuses to read the module. After a pass, it means that a definition was erased or "
    "moved to another function while this use remained.",
    bad="define i32 @f(i32 %amount) {\n  ret i32 %amuont\n}",
    good="define i32 @f(i32 %amount) {\n  ret i32 %amount\n}",
    fix="Uses the nearest name or another value of the right type, or `poison`, or removes an "
    "instruction that nothing uses. Unsafe: it guesses.",
)


@function_check(UNDEFINED_VALUE, when=has_doubtful_uses)
def undefined_values(function: Function) -> Findings:
    for user, ref in undefined_locals(function):
        if ref.type is not LABEL:
            message = f"`{function.name}` has no value `{user[ref]}`"
            fixes = partial(operand_fixes, user, ref)
            yield UNDEFINED_VALUE.at(user.span(ref), message, fixes=fixes)
