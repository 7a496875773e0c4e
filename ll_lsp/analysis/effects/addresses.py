"""Whether two addresses that are computed from one pointer are apart, like LLVM's BasicAA.

Unlike `analysis/offsets.py`, it minds where arithmetic may wrap, so "apart" is a proof. It holds
while each index has one value: not between two iterations of a loop that computes the index.
"""

from math import gcd, inf
from typing import NamedTuple, cast

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.analysis.pointers import Base, address_of
from ll_lsp.analysis.reloads import Load, slot_of, source_of
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Instruction, Operand
from ll_lsp.model.constants import signed, unsigned_value
from ll_lsp.syntax import ast

_MAX_STEPS = 12
_MAX_SCAN = 64

_Term = tuple[object, str]
"""A value, and how it is extended to the width of an index."""


class Linear(NamedTuple):
    """An address: `base`, plus `constant`, plus each term times its factor."""

    base: Base
    constant: int
    terms: dict[_Term, int]
    bits: int
    """The sum is taken modulo 2 to this power."""
    may_wrap: bool
    bounds: tuple[float, float]
    """The least and the most that is added to `base`, unless it may wrap."""


class _Index(NamedTuple):
    term: _Term
    factor: int
    constant: int
    may_wrap: bool
    bounds: tuple[float, float]


def linear(user: Instruction, value: ast.Value) -> Linear:
    type_ = value.type
    bits = user.module.layout.pointer(types.space_of(type_)).index_bits
    constant, may_wrap, least, most = 0, False, cast(float, 0), cast(float, 0)
    terms: dict[_Term, int] = {}
    base: Base = None
    for _ in range(_MAX_STEPS if isinstance(type_, types.PointerType) else 0):
        found = _value(Operand(user, value))
        if isinstance(found, Operand):
            base, offset = address_of(*found)
            if offset is None:
                base = None
            constant += offset or 0
            break
        base, node = found, found.node
        if not isinstance(found, Instruction):
            break
        if isinstance(node, ast.Cast) and node.opcode == "bitcast":
            user, value = found, node.operand
            continue
        steps = steps_of(found.module, node) if isinstance(node, ast.GetElementPtr) else None
        if steps is None or not isinstance(node, ast.GetElementPtr):
            break
        is_signed = node.has("inbounds") or node.has("nusw")
        constant += steps.constant
        may_wrap |= not is_signed and bool(steps.variable)
        for step in (step for step in steps.variable if step.stride):
            index = _index(Operand(found, step.operand), bits)
            terms[index.term] = terms.get(index.term, 0) + index.factor * step.stride
            constant += index.constant * step.stride
            may_wrap |= index.may_wrap
            low, high = index.bounds
            low = max(low, 0) if is_signed and node.has("nuw") else low
            least += (low - index.constant) * step.stride
            most += (high - index.constant) * step.stride
        user, value, base = found, node.pointer, None
    may_wrap |= abs(constant) >= 2 ** (bits - 2)
    return Linear(base, constant, terms, bits, may_wrap, (least + constant, most + constant))


def distance(one: Linear, other: Linear) -> int | None:
    """How far `other` is past `one`, if that is constant."""
    is_alike = one.base is not None and one.base is other.base and one.terms == other.terms
    return signed(other.constant - one.constant, one.bits) if is_alike else None


def are_apart(one: Linear, size: int, other: Linear, other_size: int) -> bool:
    if one.base is None or one.base is not other.base or one.bits != other.bits:
        return False
    if (gap := distance(one, other)) is not None:
        return gap >= size or -gap >= other_size
    factors = (one.terms.get(t, 0) - other.terms.get(t, 0) for t in one.terms | other.terms)
    period = gcd(*factors)
    if one.may_wrap or other.may_wrap:
        period = gcd(period, 2**one.bits)
    elif one.bounds[1] + size <= other.bounds[0] or other.bounds[1] + other_size <= one.bounds[0]:
        return True
    return bool(period) and size <= (other.constant - one.constant) % period <= period - other_size


def _index(operand: Operand, bits: int) -> _Index:
    """An index as a multiple of one value, plus a constant."""
    width = _width(operand)
    if not 0 < width <= bits:
        return _Index((object(), ""), 1, 0, False, (-inf, inf))
    extension = "sext" if width < bits else ""
    factor, constant, may_wrap = 1, 0, False
    bounds = -inf, inf
    found = _value(operand)
    for _ in range(_MAX_STEPS):
        if not isinstance(found, Instruction):
            break
        node = found.node
        if not may_wrap and (limit := _limit(node, extension, _width(operand))) is not None:
            ends = constant, constant + factor * limit
            bounds = max(bounds[0], min(ends)), min(bounds[1], max(ends))
        if isinstance(node, ast.Cast) and node.opcode in ("sext", "zext"):
            if extension == "zext" and node.opcode == "sext":
                break
            extension, inner = "sext" if node.has("nneg") else str(node.opcode), node.operand
        elif isinstance(node, ast.Binary) and (step := _arithmetic(node, extension)):
            constant, factor = constant + factor * step[1], factor * step[0]
            may_wrap |= not extension and not node.has("nsw") and not node.has("disjoint")
            inner = node.left
        else:
            break
        operand = Operand(found, inner)
        found = _value(operand)
    # Each use of `undef` may be another value, so a constant is never taken for a common term.
    term = object() if isinstance(found, Operand) else found
    return _Index((term, extension), factor, constant, may_wrap, bounds)


def _arithmetic(node: ast.Binary, extension: str) -> tuple[int, int] | None:
    """What it multiplies its left operand by and adds to it, if it commutes with the extension."""
    type_, number = node.right.type, unsigned_value(node.right)
    if number is None or not isinstance(type_, types.IntType):
        return None
    needed = {"sext": "nsw", "zext": "nuw"}.get(extension)
    if not (node.has("disjoint") if node.opcode == "or" else not needed or node.has(needed)):
        return None
    if node.opcode == "shl":
        return (1 << number, 0) if number < type_.bits - 1 else None
    number = number if extension == "zext" else signed(number, type_.bits)
    steps = {"add": (1, number), "or": (1, number), "sub": (1, -number), "mul": (number, 0)}
    return steps.get(node.opcode)


def _limit(node: ast.Node, extension: str, width: int) -> int | None:
    """The most that a result can be, if it is never negative."""
    limit = None
    if isinstance(node, ast.Cast) and node.opcode == "zext":
        source = node.operand.type
        limit = 2**source.bits - 1 if isinstance(source, types.IntType) else None
    elif isinstance(node, ast.Binary) and (number := unsigned_value(node.right)):
        shifted = (2**width - 1) >> min(number, width)
        limit = {"and": number, "urem": number - 1, "lshr": shifted}.get(node.opcode)
    is_natural = limit is not None and (extension == "zext" or limit < 2 ** (width - 1))
    return limit if is_natural else None


def _width(operand: Operand) -> int:
    return operand.type.bits if isinstance(operand.type, types.IntType) else 0


def _value(operand: Operand) -> Argument | Instruction | Operand:
    """What an operand is a copy of, through stack slots. A constant is an `Operand`."""
    function = operand.user.function
    local = function.definition(*operand)
    for _ in range(_MAX_STEPS):
        load = function.defining(*operand, ast.Load)
        slot = slot_of(function.definition(load, load.node.pointer)) if load else None
        if load is None or slot is None or load.node.flags:
            break
        store = source_of(load) if len(slot.stores) == 1 else None
        if store is None:
            return _first_load(load)
        operand = Operand(store, store.node.value)
        local = function.definition(*operand)
    return local if isinstance(local, Argument | Instruction) else operand


def _first_load(load: Load) -> Instruction:
    """The earliest load of a slot in the block that is sure to give the same value."""
    function = load.function
    first: Instruction = load
    slot = function.definition(load, load.node.pointer)
    for earlier in reversed(function.statements[max(load.index - _MAX_SCAN, 0) : load.index]):
        if earlier.block is not load.block:
            break
        if any(operand.definition is slot for operand in earlier.operands):
            if not isinstance(earlier.node, ast.Load):
                break
            first = earlier
    return first
