"""Floating-point literals. All but the lettered hexadecimal ones are read as a `double` first."""

import math
import struct

from ll_lsp import lazy
from ll_lsp.llvm import types

LETTERS = {
    "H": types.HALF,
    "R": types.BFLOAT,
    "K": types.X86_FP80,
    "L": types.FP128,
    "M": types.PPC_FP128,
}
"""What may follow `0x`, and the one type that each is for."""

_FORMATS = {types.HALF: (10, 15), types.BFLOAT: (7, 127), types.FLOAT: (23, 127)}
"""The fraction's bits and the greatest exponent."""
FROM_DOUBLE = frozenset([*_FORMATS, types.DOUBLE])
"""The types that take a decimal or plain hexadecimal literal."""

_DOUBLE_FRACTION = 52
_SIGNIFICAND = lazy.regex(r"[-+]?(?:0x)?([0-9.]+(?=[eE][-+]?[0-9]+$|$)|[0-9a-fA-F.]+(?=[pP]))")
_CLASSIC = lazy.regex(r"[-+]?[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?|0x[KLMHR]?[0-9a-fA-F]+")


def is_classic(literal: str) -> bool:
    """False for the spellings that LLVM 23 adds: `f0x3C00`, `0x1.8p1`, `+inf`, `+qnan`…"""
    return _CLASSIC.fullmatch(literal) is not None


def written_bits(literal: str) -> int | None:
    """How wide a type must be for a literal that gives its bits, after `f0x` or a letter."""
    if lettered := lettered_type(literal):
        return lettered.bits
    return 4 * len(literal[3:]) if literal.startswith("f0x") else None


def is_rounded(literal: str) -> bool:
    """Whether it is a number with a point, and not the bits of one."""
    return "." in literal


def needs_rounding(literal: str, type_: types.FloatType) -> bool:
    """Whether it is a decimal that only the releases that round can read."""
    if not is_classic(literal) or not is_rounded(literal):
        return False
    bits = bits_of(literal)
    return type_ not in FROM_DOUBLE or nearest(bits, type_) != bits


def range_fault(literal: str, type_: types.FloatType) -> str | None:
    """Says "large" or "small" if a number would round to an infinity or to zero."""
    if type_ not in FROM_DOUBLE or not (digits := _SIGNIFICAND.match(literal)):
        return None
    try:
        value = float.fromhex(literal) if "x" in literal else float(literal)
        rounded = _from_bits(nearest(_to_bits(value), type_))
    except OverflowError:
        return "large"
    if math.isinf(rounded):
        return "large"
    return "small" if rounded == 0 and digits[1].strip("0.") else None


def lettered_type(literal: str) -> types.FloatType | None:
    return LETTERS.get(literal[2:3]) if literal.startswith("0x") else None


def bits_of(literal: str) -> int:
    """The `double` that a classic literal without a letter stands for."""
    if literal.startswith("0x"):
        return int(literal, 16) & (1 << 64) - 1
    return _to_bits(float(literal))


def nearest(bits: int, type_: types.FloatType) -> int:
    """The `double` nearest to another that a type in `FROM_DOUBLE` holds exactly."""
    if type_ is types.DOUBLE:
        return bits
    fraction, top = _FORMATS[type_]
    value = _from_bits(bits)
    if math.isnan(value):
        kept = bits >> _DOUBLE_FRACTION - fraction << _DOUBLE_FRACTION - fraction
        return kept if math.isnan(_from_bits(kept)) else kept | 1 << _DOUBLE_FRACTION - 1
    if math.isinf(value):
        return bits
    step = 2.0 ** (max(math.frexp(value)[1] - 1, 1 - top) - fraction)
    rounded = round(value / step) * step
    return _to_bits(math.copysign(math.inf if abs(rounded) >= 2 ** (top + 1) else rounded, value))


def spell(bits: int) -> str:
    """A literal for a `double`: decimal where that is short, as LLVM prints it."""
    value = _from_bits(bits)
    decimal = f"{value:e}"
    return decimal if math.isfinite(value) and float(decimal) == value else f"0x{bits:016X}"


def spell_wide(bits: int, type_: types.FloatType) -> str | None:
    """A finite `double` as a literal of `x86_fp80`, `fp128` or `ppc_fp128`."""
    value = _from_bits(bits)
    if not math.isfinite(value):
        return None
    if type_ is types.PPC_FP128:
        return f"0xM{bits:016X}{0:016X}"
    mantissa, exponent = math.frexp(abs(value))
    head = bits >> 63 << 15 | (exponent + 16382 if value else 0)
    if type_ is types.X86_FP80:
        return f"0xK{head:04X}{int(mantissa * 2**64):016X}"
    high, low = divmod(head << 112 | int(mantissa * 2**113) % 2**112, 2**64)
    return f"0xL{low:016X}{high:016X}"


def _to_bits(value: float) -> int:
    return int.from_bytes(struct.pack(">d", value))


def _from_bits(bits: int) -> float:
    return float(struct.unpack(">d", bits.to_bytes(8))[0])
