"""Types that a call cannot give or pass, or that only an intrinsic can."""

from ll_lsp.checking import Finding, Findings, form_check, instruction_check, show, statement_check
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.model.pointer_casts import stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.model.type_facts import acting_as_token, is_opaque
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND
from ll_lsp.syntax import Statement, ast

_GREATEST_ALIGNMENT = 1 << 32


@form_check(INVALID_OPERAND, on=ast.Call)
@first_fault(Stage.OPERANDS)
def result(module: Module, node: ast.Call) -> Findings:
    if is_opaque(module, node.signature.result):
        message = f"{show(node.signature.result)} is opaque, so a call cannot give it"
        yield INVALID_OPERAND.at(node.type_ref, message, releases=features.OPAQUE_VALUE_CHECK)


def _reserving(type_: types.Type) -> Releases:
    """The releases in which only an intrinsic can take or give it."""
    if type_ is types.X86_AMX:
        return features.X86_AMX_CHECK
    return ALL if type_ is types.METADATA else acting_as_token(type_)


def _has_reserved_types(node: ast.Call | ast.FunctionHeader) -> bool:
    return any(map(_reserving, node.signature.parts))


@statement_check(INVALID_OPERAND, on=ast.FunctionHeader, when=_has_reserved_types)
def reserved_in_header(
    module: Module, statement: Statement[ast.FunctionHeader], node: ast.FunctionHeader
) -> Findings:
    if statement[node.name].startswith(INTRINSIC_PREFIX):
        return
    for ref in (node.result, *(parameter.type_ref for parameter in node.parameters)):
        if _reserving(ref.type) and not (ref is node.result and ref.type is types.METADATA):
            yield _reserved(ref, ref.type, "return" if ref is node.result else "take")


@instruction_check(INVALID_OPERAND, on=ast.Call, when=_has_reserved_types)
def reserved_in_call(call: Instruction[ast.Call]) -> Findings:
    callee = stripped(call.node.callee)
    if isinstance(callee, ast.GlobalRef):
        header = call.module.find(call[callee], ast.Global)
        if header is None or call[callee].startswith(INTRINSIC_PREFIX):
            return
        if isinstance(header.node, ast.FunctionHeader) and _has_reserved_types(header.node):
            return
    for argument, type_ in zip(call.node.arguments, call.node.signature.parameters, strict=False):
        if _reserving(type_) and type_ is not types.X86_AMX:
            yield _reserved(argument.type_ref, type_, "take")
    given = call.node.signature.result
    if _reserving(given) and given is not types.METADATA:
        yield _reserved(call.node.type_ref, given, "return")


def _reserved(place: ast.Node, type_: types.Type, verb: str) -> Finding:
    message = f"only an intrinsic can {verb} {show(type_)}"
    return INVALID_OPERAND.at(place, message, releases=_reserving(type_))


def _passes_huge_vector(node: ast.Call) -> bool:
    return any(isinstance(t, types.VectorType) and t.count >> 12 for t in node.signature.parts)


@instruction_check(INVALID_OPERAND, on=ast.Call, when=_passes_huge_vector)
def overaligned(call: Instruction[ast.Call]) -> Findings:
    if call.callee_name.startswith(INTRINSIC_PREFIX):
        return
    for ref in (call.node.type_ref, *(argument.type_ref for argument in call.node.arguments)):
        size = size_of(call.module, ref.type)
        if size and size.alignment > _GREATEST_ALIGNMENT:
            message = f"{show(ref.type)} needs more alignment than a call can give it"
            yield INVALID_OPERAND.at(ref, message, releases=features.CALL_ALIGN_CHECK)
