"""Mirrors `Verifier::visitCallBase` and `Verifier::visitIntrinsicCall`."""

from ll_lsp.analysis.marked_arguments import marked_arguments
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check, intrinsic_check
from ll_lsp.edit import Edit
from ll_lsp.model import Function, Instruction, Operand, as_call, as_kind
from ll_lsp.model.calls import bundles_tagged, is_musttail
from ll_lsp.model.intrinsic_calls import IntrinsicCall, intrinsic_call
from ll_lsp.model.pointer_casts import Through
from ll_lsp.syntax import Statement, ast

_EXAMPLE = """\
declare void @g(ptr inalloca(i32))
define void @f() {
  %frame = alloca i32
  call void @g(ptr inalloca(i32) %frame)
  ret void
}"""

ARGUMENT_MEMORY = Rule(
    "argument-memory",
    Severity.ERROR,
    "Reports an `inalloca` or `preallocated` argument whose memory was not set up for the call.",
    why="Such an argument is built where the callee will find it. `inalloca` needs an `alloca "
    "inalloca`; `preallocated` needs one `llvm.call.preallocated.setup` that counts the call's "
    "arguments rightly. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("alloca i32", "alloca inalloca i32"),
    fix="Marks the `alloca` as `inalloca`. Unsafe: that changes when its memory is freed.",
)

_SETUP = "@llvm.call.preallocated.setup"
_HELPERS = ("@llvm.call.preallocated.arg", "@llvm.call.preallocated.teardown")


@function_check(ARGUMENT_MEMORY)
def arguments(function: Function) -> Findings:
    for attribute, call, argument in marked_arguments(function):
        if attribute == "inalloca" and argument is call.node.arguments[-1]:
            yield from _in_alloca(call.operand(argument.value))
        has_bundle = bool(bundles_tagged(call.node, "preallocated"))
        if attribute == "preallocated" and has_bundle == is_musttail(call.node):
            needs = 'a `"preallocated"` bundle or `musttail`, not both'
            message = f"a `preallocated` argument needs {needs}"
            yield ARGUMENT_MEMORY.at(call.span(argument), message)


def _in_alloca(operand: Operand) -> Findings:
    alloca = as_kind(operand.stripped(Through.INBOUNDS_OFFSETS | Through.RETURNED), ast.Alloca)
    if alloca and not alloca.node.has("inalloca"):
        fix = Fix("Mark the `alloca`", [Edit(alloca.span(alloca.node.keyword).after, " inalloca")])
        message = "this is passed as `inalloca`, so its `alloca` must be `inalloca` too"
        yield ARGUMENT_MEMORY.at(operand.span, message, fixes=lambda: [fix])


@intrinsic_check(ARGUMENT_MEMORY, name=r"call\.preallocated\.setup")
def setup(call: IntrinsicCall) -> Findings:
    count = call.integer(0)
    if isinstance(call.value(0), ast.LocalRef) and not call.intrinsic.immediates:
        yield ARGUMENT_MEMORY.at(call.value(0), "the number of arguments must be a literal")
    served: Statement[ast.Call] | None = None
    for use in call.statement.uses:
        user = as_call(use.user)
        if use.user.opcode is None or use.user.callee_name in _HELPERS:
            continue
        bundles = bundles_tagged(user.node, "preallocated") if user else []
        if user is None or not any(use.value in bundle.operands for bundle in bundles):
            message = 'this token belongs in a call\'s `"preallocated"` bundle'
            yield ARGUMENT_MEMORY.at(use.span, message)
        elif served not in (None, user):
            message = "this memory was set up for one call, and is used by two"
            yield ARGUMENT_MEMORY.at(use.span, message)
        elif count is not None and (passed := _preallocated_count(user)) != count:
            message = f"{count} arguments were set up, but this call has {passed} `preallocated`"
            yield ARGUMENT_MEMORY.at(use.span, message)
        elif count == 0:
            yield ARGUMENT_MEMORY.at(use.span, "this call has no `preallocated` argument")
        served = user or served


def _preallocated_count(call: Instruction[ast.Call]) -> int:
    positions = range(len(call.node.arguments))
    return sum(bool(call.argument_attribute(at, "preallocated")) for at in positions)


@intrinsic_check(ARGUMENT_MEMORY, name=r"call\.preallocated\.(arg|teardown)")
def setup_token(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    maker = as_call(found)
    if found and not (maker and maker.callee_name == _SETUP):
        yield ARGUMENT_MEMORY.at(call.value(0), f"this must be the token of `{_SETUP}`")


@intrinsic_check(ARGUMENT_MEMORY, name=r"call\.preallocated\.arg")
def argument_slot(call: IntrinsicCall) -> Findings:
    groups = [call.statement[a] for a in call.node.attributes if isinstance(a, ast.GroupRef)]
    is_known = all(map(call.module.lookup, groups))
    if is_known and "preallocated" not in call.statement.function_attributes:
        message = "this call needs `preallocated(…)` after its arguments, with the argument's type"
        yield ARGUMENT_MEMORY.at(call.node.callee, message)
    setup = as_call(call.operand(0).source)
    maker = setup and intrinsic_call(setup)
    count = maker.integer(0) if maker and maker.name == "call.preallocated.setup" else None
    index = call.integer(1)
    if count is None or (index is None and call.intrinsic.immediates):
        return  # A variable there is `immediate-argument`'s to report.
    if index is None or not 0 <= index < count:
        message = f"this must be a literal below {count}, the number of arguments that were set up"
        yield ARGUMENT_MEMORY.at(call.value(1), message)
