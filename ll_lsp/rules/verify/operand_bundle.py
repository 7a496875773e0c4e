"""Mirrors `Verifier::visitCallBase` and `Verifier::verifyAttachedCallBundle`."""

from functools import partial

from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.edit import edits
from ll_lsp.llvm import features, types
from ll_lsp.llvm.call_limits import ARC_FUNCTIONS, BUNDLE_OPERANDS, BUNDLE_TAGS
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Instruction, as_call, as_kind
from ll_lsp.model.attributes import function_attributes
from ll_lsp.model.intrinsic_calls import integer_constant
from ll_lsp.syntax import ast

_EXAMPLE = """\
define void @f(ptr %target) {
  call void %target() [ "kcfi"(i64 1234) ]
  ret void
}"""

OPERAND_BUNDLE = Rule(
    "operand-bundle",
    Severity.ERROR,
    "Reports an operand bundle that is repeated, or whose operands do not suit its tag.",
    why="A tag of your own may carry anything, but LLVM checks the tags that it knows, and "
    "rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("i64", "i32"),
    fix="Removes a repeated bundle. Unsafe: the other may be the wrong one.",
)


@instruction_check(
    OPERAND_BUNDLE, on=ast.Call, when=lambda call: call.bundles and call.opcode != "callbr"
)
def bundles(call: Instruction[ast.Call]) -> Findings:
    seen = set()
    for bundle in call.node.bundles:
        tag = bundle.tag.value
        if tag not in BUNDLE_TAGS:
            continue
        if tag in seen:
            message = f'a call can have only one `"{tag}"` bundle'
            fixes = partial(_removal, call, bundle)
            yield OPERAND_BUNDLE.at(bundle, message, releases=BUNDLE_TAGS[tag], fixes=fixes)
        elif problem := _problem(call, bundle):
            yield OPERAND_BUNDLE.at(bundle, f'`"{tag}"` {problem}', releases=BUNDLE_TAGS[tag])
        seen.add(tag)


def _removal(call: Instruction[ast.Call], bundle: ast.Bundle) -> list[Fix]:
    return [Fix("Remove this bundle", edits.remove_items(call, call.node.bundles, [bundle]))]


def _is_i32_literal(value: ast.Value) -> bool:
    is_literal = integer_constant(value) is not None or isinstance(value, ast.ConstantExpression)
    return is_literal and value.type is types.I32


def _problem(call: Instruction[ast.Call], bundle: ast.Bundle) -> str | None:
    tag, operands = bundle.tag.value, bundle.operands
    count = BUNDLE_OPERANDS.get(tag, len(operands))
    if len(operands) != count:
        return "takes one operand" if count == 1 else f"takes {count} operands"
    first = call.operand(operands[0]).source if operands else None
    maker = as_call(first)
    is_set_up = maker and maker.callee_name == "@llvm.call.preallocated.setup"
    match tag:
        case "funclet" if first and not as_kind(first, ast.FuncletPad):
            return "takes the token of a `catchpad` or a `cleanuppad`"
        case "kcfi" if not _is_i32_literal(operands[0]):
            return "takes an `i32` literal"
        case "ptrauth" if not _is_i32_literal(operands[0]) or operands[1].type is not types.I64:
            return "takes an `i32` literal, the key, and an `i64`, the discriminator"
        case "ptrauth" if call.called_function:
            return "authenticates a pointer, so it is not for a direct call"
        case "preallocated" if first and not is_set_up:
            return "takes the token of `llvm.call.preallocated.setup`"
        case "clang.arc.attachedcall":
            return _attached_call_problem(call, bundle)
    return None


def _attached_call_problem(call: Instruction[ast.Call], bundle: ast.Bundle) -> str | None:
    result = call.node.signature.result
    if not isinstance(result, PointerType) and not (result is types.VOID and _never_returns(call)):
        return "is for a call that returns a pointer, or that is `void` and `noreturn`"
    if call.module.release not in features.ATTACHEDCALL_FUNCTION:
        return None  # Its operand was a number, or was optional.
    target = bundle.operands[0] if len(bundle.operands) == 1 else None
    allowed = [
        f"{prefix}{verb}AutoreleasedReturnValue"
        for verb, releases in ARC_FUNCTIONS.items()
        for prefix in ("@llvm.objc.", "@objc_")
        if call.module.release in releases
    ]
    name = call[target] if isinstance(target, ast.GlobalRef) else None
    if name and (name in allowed or not call.module.lookup(name)):
        return None
    return f"takes one of the runtime's functions, such as `{allowed[0]}`"


def _never_returns(call: Instruction[ast.Call]) -> bool:
    callee = call.called_function
    declared = function_attributes(call.module, callee) if callee else ()
    return "noreturn" in declared or "noreturn" in call.function_attributes
