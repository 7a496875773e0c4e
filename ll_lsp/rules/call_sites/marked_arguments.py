"""Finds the arguments that have a given attribute, whether at the call or on the callee."""

from collections.abc import Callable

from ll_lsp.checking.checks import Findings, statement_check
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import attributes
from ll_lsp.model.function import Instruction
from ll_lsp.model.intrinsic_calls import has_fixed_attributes
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, per_form

ArgumentCheck = Callable[[Module, Instruction[ast.Call], ast.Argument], Findings]
_CHECKS: dict[str, ArgumentCheck] = {}


def marked_argument_check(attribute: str) -> Callable[[ArgumentCheck], ArgumentCheck]:
    """`check(module, call, argument)` runs for each fixed argument with that attribute."""

    def register(check: ArgumentCheck) -> ArgumentCheck:
        _CHECKS[attribute] = check
        return check

    return register


def _passes_pointers(call: ast.Call) -> bool:
    has_pointer = any(isinstance(type_, PointerType) for type_ in call.signature.parameters)
    return has_pointer and call.opcode != "callbr"


@statement_check(on=ast.Call, when=_passes_pointers)
def _calls(module: Module, call: Instruction[ast.Call], node: ast.Call) -> Findings:
    marks = _marks(call.form)
    callee = call.called_function
    if callee and _marks(callee.form) and not has_fixed_attributes(module, callee):
        marks = marks | _marks(callee.form)
    if not marks:
        return ()
    return [
        finding
        for position, attribute in sorted(marks)
        for argument in node.arguments[position : position + 1]
        for finding in _CHECKS[attribute](module, call, argument)
    ]


@per_form
def _marks(form: Form) -> frozenset[tuple[int, str]]:
    node = form.node
    assert isinstance(node, ast.Call | ast.FunctionHeader)
    return frozenset(
        (position, attribute.name)
        for position, item in enumerate(attributes.carriers(node)[: len(node.signature.parameters)])
        for attribute in item.attributes
        if isinstance(attribute, ast.Attribute)
        and attribute.name in _CHECKS
        and isinstance(item.type_ref.type, PointerType)
    )
