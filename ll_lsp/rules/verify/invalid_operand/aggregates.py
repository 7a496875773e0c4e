"""The operands of the instructions that take aggregates and vectors apart."""

from ll_lsp.checking import Findings, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.instructions import at_type, type_of
from ll_lsp.llvm import types
from ll_lsp.model import Module
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.model.value_types import member_type
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND, same_type
from ll_lsp.syntax import ast


@form_check(INVALID_OPERAND, on=(ast.ExtractValue, ast.InsertValue))
@first_fault(Stage.OPERANDS)
def member(module: Module, node: ast.ExtractValue | ast.InsertValue) -> Findings:
    reached = type_of(node.aggregate)
    if not isinstance(reached, types.StructType | types.ArrayType | types.NamedType):
        message = f"`{node.opcode}` works on structs and arrays, not {show(reached)}"
        if isinstance(reached, types.VectorType):
            message += f": use `{node.opcode.replace('value', 'element')}`"
        yield INVALID_OPERAND.at(at_type(node.aggregate), message)
    elif isinstance(node, ast.InsertValue):
        inner = member_type(module, reached, [index.value for index in node.indices])
        if inner and is_value_type(module, inner):
            yield from same_type(node.element, inner, "like the member that it replaces")


@form_check(INVALID_OPERAND, on=(ast.ExtractElement, ast.InsertElement, ast.ShuffleVector))
@first_fault(Stage.OPERANDS)
def vector(
    module: Module, node: ast.ExtractElement | ast.InsertElement | ast.ShuffleVector
) -> Findings:
    value = node.left if isinstance(node, ast.ShuffleVector) else node.vector
    if not isinstance(value.type, types.VectorType):
        message = f"`{node.opcode}` works on vectors, not {show(value.type)}"
        yield INVALID_OPERAND.at(at_type(value), message)
    elif isinstance(node, ast.InsertElement):
        yield from same_type(node.element, value.type.element, "like the other elements")
    elif isinstance(node, ast.ShuffleVector):
        yield from same_type(node.right, value.type, "like the first vector")
