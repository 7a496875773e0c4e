"""A call against the function type that it spells out, and types that only intrinsics may pass."""

from ll_lsp.analysis.call_mismatches import mismatches
from ll_lsp.checking.checks import Findings, form_check, statement_check
from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.checking.wording import counted, show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, types
from ll_lsp.llvm.releases import ALL, Releases
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.pointer_casts import stripped
from ll_lsp.model.sizes import size_of
from ll_lsp.model.type_facts import (
    acting_as_token,
    is_opaque,
    is_sound,
    is_value_type,
    telling_apart,
)
from ll_lsp.rules.instructions.codes import INVALID_ARGUMENTS, INVALID_FLAG, INVALID_OPERAND
from ll_lsp.rules.instructions.flags import flag_faults
from ll_lsp.rules.instructions.shared import change, first_fault
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

_GREATEST_ALIGNMENT = 1 << 32


@form_check(INVALID_OPERAND, INVALID_FLAG, on=ast.Call)
@first_fault
def result(module: Module, node: ast.Call) -> Findings:
    if is_opaque(module, node.signature.result):
        message = f"{show(node.signature.result)} is opaque, so a call cannot give it"
        yield INVALID_OPERAND.at(node.type_ref, message, releases=features.OPAQUE_VALUE_CHECK)
    yield from flag_faults(module, node)


def _given(node: ast.Call) -> tuple[types.Type, ...]:
    return tuple(argument.type_ref.type for argument in node.arguments)


def _takes(signature: types.FunctionType, given: tuple[types.Type, ...]) -> bool:
    fixed = given[: len(signature.parameters)] if signature.variadic else given
    return fixed == signature.parameters


@statement_check(
    INVALID_ARGUMENTS, on=ast.Call, when=lambda node: not _takes(node.signature, _given(node))
)
def written_type(module: Module, statement: Instruction[ast.Call], node: ast.Call) -> Findings:
    signature, given = node.signature, _given(node)
    callee = statement.callee
    if callee and mismatches(module, statement, callee):
        return  # It is reported against the callee.
    if not is_sound(module, signature) or not all(is_value_type(module, t) for t in given):
        return
    wanted = signature.parameters
    fitting = types.FunctionType(signature.result, given, signature.variadic)
    fixes = change(node.type_ref, fitting)
    if len(given) < len(wanted) or (len(given) > len(wanted) and not signature.variadic):
        takes = ("at least " if signature.variadic else "") + counted(len(wanted), "argument")
        message = f"{show(signature)} takes {takes}, but this passes {len(given)}"
        yield INVALID_ARGUMENTS.at(node.argument_list, message, fixes=fixes)
        return
    for argument, type_ in zip(node.arguments, wanted, strict=False):
        ref = argument.type_ref
        if releases := telling_apart(ref.type, type_):
            message = f"the call's function type has {show(type_)} here, not {show(ref.type)}"
            yield INVALID_ARGUMENTS.at(ref, message, releases=releases, fixes=fixes)


def _must_tail(node: ast.Call) -> bool:
    return node.tail is not None and node.tail.text == "musttail"


@statement_check(
    INVALID_ARGUMENTS,
    on=ast.Call,
    when=lambda node: node.argument_list.ellipsis or _must_tail(node),
)
def forwarding(module: Module, statement: Instruction[ast.Call], node: ast.Call) -> Findings:
    caller, arguments = statement.block.function.node, node.argument_list
    if caller is None:
        return
    forwards = _must_tail(node) and caller.signature.variadic
    end = arguments.items[-1].end if arguments.items else arguments.start + 1
    if arguments.ellipsis and not forwards:
        fix = Fix("Remove `...`", [Edit(ast.between(end, arguments.ellipsis.end), "")])
        message = "only a `musttail` call in a variadic function can pass on `...`"
        yield INVALID_ARGUMENTS.at(arguments.ellipsis, message, fixes=lambda: [fix])
    elif forwards and not arguments.ellipsis:
        edit = Edit(ast.between(end, end), ", ..." if arguments.items else "...")
        message = "a `musttail` call passes on its function's variadic arguments: end with `...`"
        yield INVALID_ARGUMENTS.at(
            arguments, message, fixes=lambda: [Fix("Add `...`", [edit], True)]
        )


def _reserving(type_: types.Type) -> Releases:
    """The releases in which only an intrinsic can take or give it."""
    if type_ is types.X86_AMX:
        return features.X86_AMX_CHECK
    return ALL if type_ is types.METADATA else acting_as_token(type_)


def _has_reserved_types(node: ast.Call | ast.FunctionHeader) -> bool:
    return any(map(_reserving, node.signature.parts))


def _is_intrinsic(name: str) -> bool:
    return names.bare(name).startswith("llvm.")


@statement_check(INVALID_OPERAND, on=ast.FunctionHeader, when=_has_reserved_types)
def reserved_in_header(
    module: Module, statement: Statement[ast.FunctionHeader], node: ast.FunctionHeader
) -> Findings:
    if _is_intrinsic(statement[node.name]):
        return
    for ref in (node.result, *(parameter.type_ref for parameter in node.parameters)):
        if _reserving(ref.type) and not (ref is node.result and ref.type is types.METADATA):
            yield _reserved(ref, ref.type, "return" if ref is node.result else "take")


@statement_check(INVALID_OPERAND, on=ast.Call, when=_has_reserved_types)
def reserved_in_call(module: Module, statement: Statement[ast.Call], node: ast.Call) -> Findings:
    callee = stripped(node.callee)
    if isinstance(callee, ast.GlobalRef):
        header = module.find(statement[callee], ast.Global)
        if header is None or _is_intrinsic(statement[callee]):
            return
        if isinstance(header.node, ast.FunctionHeader) and _has_reserved_types(header.node):
            return
    for argument, type_ in zip(node.arguments, node.signature.parameters, strict=False):
        if _reserving(type_) and type_ is not types.X86_AMX:
            yield _reserved(argument.type_ref, type_, "take")
    given = node.signature.result
    if _reserving(given) and given is not types.METADATA:
        yield _reserved(node.type_ref, given, "return")


def _reserved(place: ast.Node, type_: types.Type, verb: str) -> Finding:
    message = f"only an intrinsic can {verb} {show(type_)}"
    return INVALID_OPERAND.at(place, message, releases=_reserving(type_))


def _passes_huge_vector(node: ast.Call) -> bool:
    return any(isinstance(t, types.VectorType) and t.count >> 12 for t in node.signature.parts)


@statement_check(INVALID_OPERAND, on=ast.Call, when=_passes_huge_vector)
def overaligned(module: Module, statement: Statement[ast.Call], node: ast.Call) -> Findings:
    if isinstance(node.callee, ast.GlobalRef) and _is_intrinsic(statement[node.callee]):
        return
    for ref in (node.type_ref, *(argument.type_ref for argument in node.arguments)):
        size = size_of(module, ref.type)
        if size and size.alignment > _GREATEST_ALIGNMENT:
            message = f"{show(ref.type)} needs more alignment than a call can give it"
            yield INVALID_OPERAND.at(ref, message, releases=features.CALL_ALIGN_CHECK)
