"""Mirrors `InlineAsm::verify`, `Verifier::verifyInlineAsmCall` and `Verifier::visitCallBrInst`."""

from ll_lsp.checking import Findings, Fix, Rule, Severity, form_check, instruction_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.asm_constraints import BadConstraint, Constraint, Role, parse_constraints
from ll_lsp.llvm.types import NamedType, PointerType, StructType
from ll_lsp.model import Instruction, Module, attributes
from ll_lsp.syntax import ast

_EXAMPLE = """\
define i32 @f(i32 %x) {
  %y = call i32 asm "bswap $0", "=r"(i32 %x)
  ret i32 %y
}"""

INLINE_ASM = Rule(
    "inline-asm",
    Severity.ERROR,
    "Reports inline assembly whose constraints are malformed or do not fit its call.",
    why="The constraints list the outputs, then the inputs and labels, then the clobbers. The "
    "result has a value for each direct output, and there is an argument for each input and "
    "indirect output. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace('"=r"', '"=r,0"'),
    fix="Adds the `elementtype` that a typed pointer implies, which is safe.",
)

_KILL = "@llvm.amdgcn.kill"


@form_check(INLINE_ASM, on=ast.Call)
def constraints_and_call(module: Module, call: ast.Call) -> Findings:
    if not isinstance(call.callee, ast.InlineAsm):
        return
    text = call.callee.constraints
    try:
        constraints = parse_constraints(text.value)
    except BadConstraint as error:
        yield INLINE_ASM.at(text, f"malformed constraints: {error}")
        return
    yield from _result(module, call, sum(constraint.is_returned for constraint in constraints))
    yield from _labels(call, text, sum(constraint.role is Role.LABEL for constraint in constraints))
    operands = [constraint for constraint in constraints if constraint.takes_argument]
    if call.signature.variadic:
        yield INLINE_ASM.at(call.type_ref, "inline assembly cannot take variable arguments")
    elif len(operands) != (given := len(call.signature.parameters)):
        message = f"the constraints take {len(operands)} arguments, not {given}"
        yield INLINE_ASM.at(call.argument_list, message)
    else:
        for constraint, argument in zip(operands, call.arguments, strict=False):
            yield from _argument(constraint, argument)


def _result(module: Module, call: ast.Call, outputs: int) -> Findings:
    written = call.signature.result
    result = module.resolve(written)
    if isinstance(result, NamedType) and not module.find(result.name, ast.TypeDefinition):
        return
    if outputs == 0 and result is not types.VOID:
        wanted = "no output, so the result must be `void`"
    elif outputs == 1 and isinstance(result, StructType | NamedType):
        wanted = "one output, so the result cannot be a struct"
    elif outputs > 1 and not (isinstance(result, StructType) and len(result.fields) == outputs):
        wanted = f"{outputs} outputs, so the result must be a struct of as many fields"
    else:
        return
    yield INLINE_ASM.at(call.type_ref, f"the constraints have {wanted}")


def _labels(call: ast.Call, text: ast.String, labels: int) -> Findings:
    targets = len(call.destinations) - 1 if call.opcode == "callbr" else 0
    if labels != targets:
        message = (
            f"there must be a label constraint (`!i`) for each indirect destination: {targets}"
        )
        yield INLINE_ASM.at(text, message, releases=features.LABEL_CONSTRAINTS)
    if labels:
        message = f"a label constraint needs LLVM {min(features.LABEL_CONSTRAINTS)}"
        yield INLINE_ASM.at(text, message, releases=ALL - features.LABEL_CONSTRAINTS)


def _argument(constraint: Constraint, argument: ast.Argument) -> Findings:
    type_, element = argument.type_ref.type, attributes.find(argument.attributes, "elementtype")
    if not constraint.indirect:
        if element:
            message = (
                f"`elementtype` is for an indirect constraint, with `*`; `{constraint.text}` is not"
            )
            yield INLINE_ASM.at(element, message)
    elif not isinstance(type_, PointerType):
        message = f"`{constraint.text}` takes a pointer"
        yield INLINE_ASM.at(argument, message, releases=features.ASM_ELEMENTTYPE)
    elif not element:
        text = f"elementtype({type_.pointee})"
        fix = Fix(f"Add `{text}`", [Edit(argument.type_ref, f"{type_} {text}")], safe=True)
        yield INLINE_ASM.at(
            argument,
            f"the pointer for `{constraint.text}` needs `elementtype(…)`, to say what it points to",
            releases=features.ASM_ELEMENTTYPE,
            fixes=(lambda: [fix]) if type_.pointee else None,
        )


@instruction_check(INLINE_ASM, on=ast.Call, when=lambda call: call.opcode == "callbr")
def branching_target(call: Instruction[ast.Call]) -> Findings:
    if isinstance(call.node.callee, ast.InlineAsm):
        for option in call.node.callee.options:
            if option.text == "unwind":
                yield INLINE_ASM.at(option, "the assembly of a `callbr` cannot unwind")
    elif call.callee_name != _KILL:
        yield INLINE_ASM.at(call.node.callee, f"`callbr` is only for inline assembly and `{_KILL}`")
    elif call.module.release not in features.CALLBR_INTRINSICS:
        message = f"`callbr` of this needs LLVM {min(features.CALLBR_INTRINSICS)}"
        yield INLINE_ASM.at(call.node.callee, message, releases=ALL - features.CALLBR_INTRINSICS)
    elif call.node.bundles:
        message = "a `callbr` of an intrinsic takes no operand bundles"
        yield INLINE_ASM.at(call.node.bundles[0], message)
    elif len(call.node.destinations) != 2 or not _is_dead_end(call, call.node.destinations[1]):
        message = "this needs one indirect destination, which is `unreachable`"
        yield INLINE_ASM.at(call.node.callee, message)


def _is_dead_end(call: Instruction[ast.Call], destination: ast.Value) -> bool:
    block = call.function.block(call, destination)
    if block is None or not block.instructions:
        return True
    first = block.instructions[0]
    is_marker = first.callee_name == "@llvm.amdgcn.unreachable"
    return is_marker or isinstance(first.node, ast.Unreachable | ast.Broken)


@instruction_check(INLINE_ASM, on=ast.Call, when=lambda call: call.opcode == "callbr")
def addressed_destinations(call: Instruction[ast.Call]) -> Findings:
    values = (argument.value for argument in call.node.arguments)
    passed = {call[value.block] for value in values if isinstance(value, ast.BlockAddress)}
    for target in call.node.destinations[1:]:
        if isinstance(target, ast.LocalRef) and call[target] not in passed:
            message = "an indirect destination must be an argument too, as a `blockaddress`"
            yield INLINE_ASM.at(target, message, releases=ALL - features.LABEL_CONSTRAINTS)
