"""Bytes such as `b8` where an integer is needed. To the other checks they pass for integers."""

from ll_lsp.checking import Findings, form_check, show
from ll_lsp.checking.instructions import at_type
from ll_lsp.llvm import features, types
from ll_lsp.model import Module
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND
from ll_lsp.syntax import ast

_KINDS = (
    *(ast.Binary, ast.Compare, ast.GetElementPtr, ast.Alloca, ast.Switch, ast.CmpXchg),
    *(ast.ExtractElement, ast.InsertElement),
)


@form_check(INVALID_OPERAND, on=_KINDS)
def bytes_as_integers(module: Module, node: ast.Instruction) -> Findings:
    for value in _integer_operands(node) if module.release in features.BYTE_TYPES else ():
        if value.type and isinstance(value.type.scalar, types.ByteType):
            message = f"`{node.opcode}` needs an integer here; `bitcast` {show(value.type)} first"
            yield INVALID_OPERAND.at(at_type(value), message)


def _integer_operands(node: ast.Instruction) -> tuple[ast.Value, ...]:
    match node:
        case ast.Binary() | ast.Compare():
            return (node.left,)
        case ast.GetElementPtr():
            return node.indices
        case ast.Alloca() if node.count:
            return (node.count,)
        case ast.Switch():
            return (node.value,)
        case ast.CmpXchg():
            return (node.expected,)
        case ast.ExtractElement() | ast.InsertElement():
            return (node.index,)
    return ()
