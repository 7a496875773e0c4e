"""Mirrors `Verifier::verifySwiftErrorValue`, `visitAllocaInst` and `visitCallBase`."""

from ll_lsp.analysis.marked_arguments import marked_arguments
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check, instruction_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import features
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Argument, Function, Instruction, Operand, Use, as_call, as_kind, attributes
from ll_lsp.model.intrinsic_calls import integer_constant
from ll_lsp.model.pointer_casts import Through
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare void @g(ptr swifterror)
define void @f() {
  %error = alloca ptr
  call void @g(ptr swifterror %error)
  ret void
}"""

SWIFTERROR = Rule(
    "swifterror",
    Severity.ERROR,
    "Reports a `swifterror` value that is used as if it were ordinary memory.",
    why="It lives in a register, so it can only be loaded from, stored to, or passed on as "
    "`swifterror`; and only such a value can be passed that way. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("alloca ptr", "alloca swifterror ptr"),
    fix="Marks the `alloca` as `swifterror`. Unsafe: its other uses may not allow that.",
)


@instruction_check(SWIFTERROR, on=ast.Alloca, when=lambda alloca: alloca.has("swifterror"))
def slots(alloca: Instruction[ast.Alloca]) -> Findings:
    if not isinstance(alloca.node.allocated.type, PointerType):
        message = "a `swifterror` slot holds a pointer"
        yield SWIFTERROR.at(alloca.node.allocated, message, releases=features.SWIFTERROR_CHECK)
    elif alloca.node.count and integer_constant(alloca.node.count) != 1:
        message = "a `swifterror` slot holds one pointer"
        yield SWIFTERROR.at(alloca.node.count, message, releases=features.SWIFTERROR_CHECK)
    yield from _uses(alloca.uses)


@function_check(SWIFTERROR)
def parameters_and_arguments(function: Function) -> Findings:
    for parameter in filter(_is_marked, function.arguments):
        yield from _uses(parameter.uses)
    for attribute, call, argument in marked_arguments(function):
        if attribute == "swifterror":
            yield from _passed(call.operand(argument.value))


def _is_marked(value: object) -> bool:
    written = value.node.attributes if isinstance(value, Argument) else ()
    return attributes.find(written, "swifterror") is not None


def _uses(uses: list[Use]) -> Findings:
    message = "a `swifterror` value can only be loaded from, stored to or passed as `swifterror`"
    return (SWIFTERROR.at(use.span, message) for use in uses if not _is_allowed(use))


def _is_allowed(use: Use) -> bool:
    node = use.user.node
    if isinstance(node, ast.Store):
        return use.value is node.pointer
    if call := as_call(use.user):
        return all(
            argument.value is not use.value or call.argument_attribute(position, "swifterror")
            for position, argument in enumerate(call.node.arguments)
        )
    return isinstance(node, ast.Load) or not isinstance(node, ast.Instruction)


def _passed(operand: Operand) -> Findings:
    behind = operand.stripped(Through.INBOUNDS_OFFSETS | Through.RETURNED)
    if alloca := as_kind(behind, ast.Alloca):
        if not alloca.node.has("swifterror"):
            mark = Edit(alloca.span(alloca.node.allocated).before, "swifterror ")
            fix = Fix("Mark the `alloca`", [mark])
            message = "this is passed as `swifterror`, so its `alloca` must be `swifterror` too"
            yield SWIFTERROR.at(operand.span, message, fixes=lambda: [fix])
    elif behind and not _is_marked(operand.source):
        message = "only a `swifterror` parameter or `alloca` can be passed as `swifterror`"
        yield SWIFTERROR.at(operand.span, message)
