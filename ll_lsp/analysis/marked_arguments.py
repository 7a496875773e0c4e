"""The arguments that must point to memory that was set aside for passing them."""

from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Function, Instruction, attributes, per_function
from ll_lsp.model.intrinsic_calls import has_fixed_attributes
from ll_lsp.syntax import Form, ast, per_pattern

_MARKS = ("swifterror", "inalloca", "preallocated")


@per_function
def marked_arguments(function: Function) -> list[tuple[str, Instruction[ast.Call], ast.Argument]]:
    """Each fixed argument with such an attribute, whether at the call or on the callee."""
    found: list[tuple[str, Instruction[ast.Call], ast.Argument]] = []
    for call in function.all(ast.Call):
        if not _passes_pointers(call.form):
            continue
        marks, callee = _marks(call.form), call.called_function
        if callee and _marks(callee.form) and not has_fixed_attributes(function.module, callee):
            marks = marks | _marks(callee.form)
        if marks:
            arguments = call.node.arguments
            found += [(mark, call, arguments[i]) for i, mark in sorted(marks) if i < len(arguments)]
    return found


@per_pattern
def _passes_pointers(form: Form) -> bool:
    call = form.node
    assert isinstance(call, ast.Call)
    has_pointer = any(isinstance(type_, PointerType) for type_ in call.signature.parameters)
    return has_pointer and call.opcode != "callbr"


@per_pattern
def _marks(form: Form) -> frozenset[tuple[int, str]]:
    node = form.node
    assert isinstance(node, ast.Call | ast.FunctionHeader)
    return frozenset(
        (position, attribute.name)
        for position, item in enumerate(attributes.carriers(node)[: len(node.signature.parameters)])
        for attribute in item.attributes
        if isinstance(attribute, ast.Attribute)
        and attribute.name in _MARKS
        and isinstance(item.type_ref.type, PointerType)
    )
