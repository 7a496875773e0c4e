"""Looking through what leaves a pointer as it is, like LLVM's `stripPointerCasts` and its kin."""

from enum import Flag, auto

from ll_lsp.llvm.opcodes import POINTER_CASTS
from ll_lsp.syntax import ast


class Through(Flag):
    """What to look through, besides `bitcast` and `addrspacecast`."""

    CASTS = 0
    ZERO_OFFSETS = auto()
    INBOUNDS_OFFSETS = auto()
    ALL_OFFSETS = auto()
    WRAPPERS = auto()
    """`dso_local_equivalent` and `no_cfi`."""
    ALIASES = auto()
    FREEZE = auto()
    RETURNED = auto()
    """A call, to its argument that is `returned`. Only `Operand` can follow this."""


def passed_through(node: ast.Node, through: Through) -> ast.Value | None:
    """The pointer that an instruction, a constant or an alias stands for."""
    match node:
        case ast.ConstantExpression():
            return passed_through(node.operation, through)
        case ast.Cast() if node.opcode in POINTER_CASTS:
            return node.operand
        case ast.GetElementPtr() if (
            Through.ALL_OFFSETS in through
            or (Through.INBOUNDS_OFFSETS in through and node.has("inbounds"))
            or (Through.ZERO_OFFSETS in through and all(map(_may_fold_to_zero, node.indices)))
        ):
            return node.pointer
        case ast.GlobalWrapper() if Through.WRAPPERS in through:
            return node.target
        case ast.Alias() if Through.ALIASES in through and node.keyword.text == "alias":
            return node.target
        case ast.Unary() if Through.FREEZE in through and node.opcode == "freeze":
            return node.operand
    return None


def _may_fold_to_zero(index: ast.Value) -> bool:
    if isinstance(index, ast.Keyword):
        return index.text in ("zeroinitializer", "false")
    return index.value == 0 if type(index) is ast.Integer else type(index) is ast.ConstantExpression


def stripped(value: ast.Value, through: Through = Through.ZERO_OFFSETS) -> ast.Value:
    """A constant without the casts around it. `Operand.stripped` follows names too."""
    while inner := passed_through(value, through):
        value = inner
    return value
