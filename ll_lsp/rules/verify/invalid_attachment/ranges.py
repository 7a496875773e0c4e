"""Lists of half-open integer ranges: `!range`, `!absolute_symbol` and `!noalias.addrspace`."""

from typing import NamedTuple

from ll_lsp.checking import Related
from ll_lsp.checking.metadata import Fault, Faults
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.model.metadata.nodes import Metadata
from ll_lsp.model.value_types import address_type, result_type
from ll_lsp.syntax import Statement, ast


class _Range(NamedTuple):
    """It wraps around if `high` is below `low`. With equal bounds it holds every value."""

    low: int
    high: int

    def holds(self, value: int) -> bool:
        if self.low < self.high:
            return self.low <= value < self.high
        return value >= self.low or value < self.high


def address_spaces(node: Metadata) -> Faults:
    yield from value_ranges(node)
    if node.operands[0].bits != 32:
        yield Fault(node.home, "the bounds must be `i32`")


def value_ranges(node: Metadata, may_be_full: bool = False) -> Faults:
    bounds = node.operands
    if not bounds or len(bounds) % 2:
        yield Fault(node.home, "this node must hold pairs of a lower and an upper bound")
    bits = bounds[0].bits
    for bound in bounds:
        if bound.integer is None:
            yield Fault(bound.span, "a bound must be an integer")
        elif bound.bits != bits:
            yield Fault(bound.span, f"this bound must be `i{bits}`, like the first")
    sign = 1 << bits - 1
    ranges: list[_Range] = []
    for low, high in zip(bounds[::2], bounds[1::2], strict=True):
        new = _Range(low.integer or 0, high.integer or 0)
        span = low.span.to(high.span)
        if new.low == new.high and not (may_be_full and new.low == (1 << bits) - 1):
            is_extreme = new.low in (0, (1 << bits) - 1)
            message = "the bounds of a range must differ"
            yield Fault(span, message, ALL if is_extreme else features.EQUAL_BOUNDS_CHECK)
        is_last = high is bounds[-1]
        for other in [*ranges[-1:], *(ranges[:1] if is_last else ())]:
            if new.holds(other.low) or other.holds(new.low):
                yield Fault(span, "this range overlaps an earlier one")
            if new.low == other.high or new.high == other.low:
                yield Fault(span, "this range touches an earlier one: write them as one")
        if ranges and new.low ^ sign < ranges[-1].low ^ sign:
            yield Fault(span, "ranges must be in signed order of their lower bounds")
        ranges.append(new)


def of_result(node: Metadata, owner: Statement) -> Faults:
    assert isinstance(owner.node, ast.Instruction)
    result = result_type(node.module, owner.node)
    if result is not None:
        yield from _of_type(node, "!range", result.scalar, "the result", ALL)
        yield from _of_type(node, "!range", result, "the result", ALL - features.VECTOR_RANGES)


def of_address(node: Metadata, owner: Statement) -> Faults:
    assert isinstance(owner.node, ast.Global)
    pointer = address_type(node.module, owner.node)
    if pointer is not None:
        wanted = types.IntType(node.module.layout.pointer(pointer.space).bits)
        yield from _of_type(node, "!absolute_symbol", wanted, "an address", ALL)


def _of_type(
    node: Metadata, kind: str, wanted: types.Type, what: str, releases: Releases
) -> Faults:
    value = node.operands[0].value if node.operands else None
    if value and value.type is not wanted:
        message = f"the bounds of this `{kind}` are `{value.type}`, but {what} is `{wanted}`"
        yield Fault(node.span, message, releases, (Related(node.home, "the bounds are here"),))
