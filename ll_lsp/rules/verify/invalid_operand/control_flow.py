"""The operands of branches, and the types that a call cannot give or pass."""

from collections.abc import Iterator

from ll_lsp.checking import (
    Finding,
    Findings,
    Fix,
    form_check,
    instruction_check,
    show,
    statement_check,
)
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.instructions import at_type
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model import Header, Instruction, Module
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.model.pointer_casts import stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.model.type_facts import acting_as_token, is_opaque, is_value_type
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND, address
from ll_lsp.syntax import ast


@instruction_check(
    INVALID_OPERAND, on=ast.Br, when=lambda br: br.condition and br.condition.type is not types.I1
)
def branch(br: Instruction[ast.Br]) -> Findings:
    condition = br.node.condition
    if condition and is_value_type(br.module, condition.type):
        message = f"a condition must be `i1`, not {show(condition.type)}"
        yield INVALID_OPERAND.at(at_type(condition), message, fixes=lambda: _test(br, condition))


def _test(br: Instruction[ast.Br], condition: ast.Value) -> Iterator[Fix]:
    """Mends a branch on a number or a pointer, as C has them."""
    type_, written = condition.type, at_type(condition)
    is_scalar = isinstance(type_, types.IntType | types.PointerType)
    if not is_scalar or not isinstance(condition, ast.LocalRef):
        return
    definition = br.function.definition(br, condition)
    if definition and definition.type is types.I1:
        yield Fix("Change to `i1`", [Edit(written, "i1")])
        return
    zero = "null" if isinstance(type_, types.PointerType) else "0"
    name = fresh_name(br.function, br[condition], "nonzero")
    test = f"{name} = icmp ne {type_} {br.text(condition)}, {zero}"
    use = Edit(ast.between(written.start, condition.end), f"i1 {name}")
    yield Fix(f"Compare it with `{zero}`", [edits.insert_before(br, test), use])


@form_check(INVALID_OPERAND, on=ast.IndirectBr)
@first_fault(Stage.OPERANDS)
def indirect_branch(module: Module, node: ast.IndirectBr) -> Findings:
    return address(node, node.address)


@form_check(INVALID_OPERAND, on=ast.Switch)
def switch(module: Module, node: ast.Switch) -> Findings:
    type_ = node.value.type
    if not isinstance(type_, types.IntType) and is_value_type(module, type_):
        message = f"`switch` works on an integer, not {show(type_)}"
        yield INVALID_OPERAND.at(at_type(node.value), message)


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
def reserved_in_header(module: Module, header: Header, node: ast.FunctionHeader) -> Findings:
    if header[node.name].startswith(INTRINSIC_PREFIX):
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
