"""Uses of the parameters of a `naked` function. Mirrors `Verifier::visitFunction`."""

from ll_lsp.analysis import contracts
from ll_lsp.checking import Findings, Rule, Severity, function_check
from ll_lsp.llvm import features
from ll_lsp.model import Function, Use
from ll_lsp.syntax import ast

_EXAMPLE = """\
define void @f(i32 %n) naked {
  call void asm sideeffect "ret", "r"(i32 %n)
  unreachable
}"""

NAKED_PARAMETER = Rule(
    "naked-parameter",
    Severity.ERROR,
    "Reports a use of a parameter in a `naked` function.",
    why="Such a function has no prologue to receive its arguments; only its inline assembly can "
    "read them, from wherever the convention puts them. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace('"r"(i32 %n)', '""()'),
)


@function_check(NAKED_PARAMETER)
def parameter_uses(function: Function) -> Findings:
    if not function.arguments or "naked" not in contracts.of_function(function).properties:
        return
    for argument in function.arguments:
        for use in filter(_is_operand, argument.uses):
            message = f"a `naked` function has no prologue to receive `{argument.name}`"
            yield NAKED_PARAMETER.at(use.span, message, releases=features.NAKED_USE_CHECK)


def _is_operand(use: Use) -> bool:
    return all(node.value is not use.value for node in use.user.form.all(ast.ValueMetadata))
