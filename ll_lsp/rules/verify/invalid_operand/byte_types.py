"""Where bytes such as `b8` are needed, and where integers are. Other checks take them as one."""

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


@form_check(INVALID_OPERAND, on=(ast.BitExtract, ast.BitInsert))
def bit_ranges(module: Module, node: ast.BitExtract | ast.BitInsert) -> Findings:
    if node.source.type and not isinstance(node.source.type, types.ByteType):
        message = f"`{node.opcode}` needs a byte type such as `b32`, not {show(node.source.type)}"
        yield INVALID_OPERAND.at(at_type(node.source), message)
    part = node.type_ref if isinstance(node, ast.BitExtract) else node.value
    if isinstance(part.type, types.StructType | types.ArrayType | types.NamedType):
        yield INVALID_OPERAND.at(part, f"`{node.opcode}` cannot move an aggregate")
    if node.offset.type and node.offset.type is not types.I32:
        yield INVALID_OPERAND.at(at_type(node.offset), "the offset must be an `i32`")
