"""Whether the keywords of a mended statement suit its types."""

from ll_lsp.llvm import casts, keywords, opcodes, types
from ll_lsp.syntax import ast


def misfits(node: ast.Node | None) -> int:
    """Counts the unsuited keywords, such as `fadd` on integers or `sext` to a narrower type."""
    if isinstance(node, ast.Cast) and node.operand.type:
        return not casts.converts(node.opcode, node.operand.type, node.to.type)
    if not isinstance(node, ast.Binary | ast.Compare) or node.left.type is None:
        return 0
    is_float = isinstance(node.left.type.scalar, types.FloatType)
    wrong = [is_float != (node.opcode in opcodes.FLOAT_BINARY | {"fcmp"})]
    wrong += [is_float != (flag.text in keywords.FAST_MATH_FLAGS) for flag in node.flags]
    if isinstance(node, ast.Compare):
        predicates = keywords.FLOAT_PREDICATES if is_float else keywords.INTEGER_PREDICATES
        wrong.append(node.predicate.text not in predicates)
    elif node.has("nsw") or node.has("nuw"):
        wrong.append(node.opcode not in ("add", "sub", "mul", "shl"))
    elif node.has("exact"):
        wrong.append(node.opcode not in ("udiv", "sdiv", "lshr", "ashr"))
    return sum(wrong)
