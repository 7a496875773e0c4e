"""The number that a hexadecimal floating-point literal stands for."""

from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple

from ll_lsp.llvm import floats, types


class _Format(NamedTuple):
    exponent_bits: int
    fraction_bits: int
    shows_leading_bit: bool = False


_FORMATS = {
    types.HALF: _Format(5, 10),
    types.BFLOAT: _Format(8, 7),
    types.FLOAT: _Format(8, 23),
    types.DOUBLE: _Format(11, 52),
    types.X86_FP80: _Format(15, 63, shows_leading_bit=True),
    types.FP128: _Format(15, 112),
}
_PAIR_BITS = 106
_MAX_DIGITS = 40


def in_decimal(literal: str, type_: types.Type | None) -> str | None:
    """A short decimal that reads back as the same value of that type; None if it is malformed."""
    if not literal.startswith("0x") or not floats.is_classic(literal):
        return None
    lettered = floats.lettered_type(literal)
    written = lettered or types.DOUBLE
    digits = literal[3 if lettered else 2 :]
    if len(digits) * 4 > written.bits or (written.bits > 64 and len(digits) * 4 < written.bits):
        return None
    if written is types.PPC_FP128:
        high, low = (_value(int(h, 16), _FORMATS[types.DOUBLE]) for h in (digits[:16], digits[16:]))
        if isinstance(high, str) or isinstance(low, str):
            return high if isinstance(high, str) else _shortest(high, _PAIR_BITS)
        return _shortest(high + low, _PAIR_BITS)
    if written is types.FP128:
        digits = digits[16:] + digits[:16]  # The low half is written first.
    value = _value(int(digits, 16), _FORMATS[written])
    held = type_ if isinstance(type_, types.FloatType) and type_ in floats.FROM_DOUBLE else written
    precision = _FORMATS[lettered or held].fraction_bits + 1
    return value if isinstance(value, str) else _shortest(value, precision)


def non_finite_class(literal: str, type_: types.Type | None) -> str | None:
    """`nan` or `inf`, if a literal is one."""
    if literal.startswith("f0x") and isinstance(type_, types.FloatType) and type_ in _FORMATS:
        value = _value(int(literal[3:], 16), _FORMATS[type_])
        words = value if isinstance(value, str) else ""
    else:
        words = (in_decimal(literal, type_) or "") if floats.is_classic(literal) else literal
    return next((name for name in ("nan", "inf") if name in words.lower()), None)


def _value(bits: int, form: _Format) -> Fraction | str:
    """Words for a zero, an infinity or a NaN."""
    width = form.fraction_bits + form.shows_leading_bit
    head, stored = divmod(bits, 1 << width)
    negative, exponent = divmod(head, 1 << form.exponent_bits)
    fraction, sign = stored % (1 << form.fraction_bits), "-" if negative else ""
    if exponent == (1 << form.exponent_bits) - 1:
        kind = "quiet" if fraction >> form.fraction_bits - 1 else "signalling"
        return f"a {kind} NaN" if fraction else f"{sign}infinity"
    if exponent and not form.shows_leading_bit:
        stored |= 1 << form.fraction_bits
    power = max(exponent, 1) - (1 << form.exponent_bits - 1) + 1 - form.fraction_bits
    return (-stored if negative else stored) * Fraction(2) ** power or f"{sign}0"


def _shortest(value: Fraction, precision: int) -> str:
    # The denominator is a power of two, so this is the place of the highest bit.
    top = abs(value.numerator).bit_length() - value.denominator.bit_length()
    half_step = Fraction(2) ** (top - precision)
    for digits in range(1, _MAX_DIGITS):
        near = Context(digits).divide(Decimal(value.numerator), Decimal(value.denominator))
        # Below a power of two, values lie twice as close together.
        is_denser = abs(Fraction(near)) < Fraction(2) ** top
        if abs(Fraction(near) - value) < half_step / (2 if is_denser else 1):
            break
    if value.denominator == 1 and abs(value) < 10**15:
        return str(value)
    return f"{near:f}" if -5 <= near.adjusted() < 15 else f"{near:e}"
