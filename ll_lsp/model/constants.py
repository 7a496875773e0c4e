"""What can be told of a constant without folding it as LLVM does. When unsure, these say no."""

from collections.abc import Iterator

from ll_lsp.llvm import floats, types
from ll_lsp.model.pointer_casts import Through, stripped
from ll_lsp.syntax import ast

_TRUTH = {"zeroinitializer": 0, "false": 0, "true": 1}
_NON_NULL_WORDS = ("true", "undef", "poison")


def unsigned_value(value: ast.Value) -> int | None:
    """The value of a scalar integer literal, cut to its type's width as LLVM does."""
    if not isinstance(value.type, types.IntType):
        return None
    if isinstance(value, ast.Integer):
        fits = value.value >= 0 and value.value.bit_length() <= value.type.bits
        return value.value if fits else value.value % (1 << min(value.type.bits, 1 << 24))
    return _TRUTH.get(value.text) if isinstance(value, ast.Keyword) else None


def signed(value: int, bits: int) -> int:
    """The low bits of a number, read in two's complement."""
    half = 1 << max(bits - 1, 0)
    return (value + half) % (2 * half) - half


def is_undefined(value: ast.Value) -> bool:
    return isinstance(value, ast.Keyword) and value.text in ("undef", "poison")


def is_plainly_not_integer(value: ast.Value) -> bool:
    """Whether a value of integer type cannot come out as a plain number."""
    return _is_address(value) or isinstance(value, ast.LocalRef) or is_undefined(value)


def _is_address(value: ast.Value) -> bool:
    """Whether it is a global's address, converted or offset, which only the linker knows."""
    pending = [value]
    while pending:
        current = pending.pop()
        if isinstance(current, ast.GlobalRef | ast.BlockAddress) and current is not value:
            return True
        match current.operation if isinstance(current, ast.ConstantExpression) else None:
            case ast.Cast(operand=inner) | ast.GetElementPtr(pointer=inner):
                pending.append(inner)
            case ast.Binary(opcode="add" | "sub", left=left, right=right):
                pending += [left, right]
    return False


def is_plainly_not_zero(value: ast.Value) -> bool:
    match value:
        case ast.Integer():
            return bool(unsigned_value(value))
        case ast.Float() if floats.lettered_type(value.text):
            return bool(value.text[3:].strip("0"))
        case ast.Float():
            return floats.is_classic(value.text) and floats.bits_of(value.text) != 0
        case ast.Keyword():
            return value.text in _NON_NULL_WORDS
        case ast.Aggregate():
            return any(map(is_plainly_not_zero, value.elements))
        case ast.Splat():
            return is_plainly_not_zero(value.element)
        case ast.ConstantExpression():
            return isinstance(stripped(value, Through.ALL_OFFSETS), ast.GlobalRef)
    return isinstance(value, ast.GlobalRef | ast.BlockAddress | ast.GlobalWrapper | ast.PtrAuth)


def operands(instruction: ast.Instruction) -> Iterator[ast.Value]:
    """The values that a node holds itself: not a call's arguments or a phi's entries."""
    for field in vars(instruction).values():
        for item in field if isinstance(field, tuple) else (field,):
            if isinstance(item, ast.Value):
                yield item
