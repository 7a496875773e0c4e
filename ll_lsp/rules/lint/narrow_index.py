"""Indices that are too narrow for their array, since `getelementptr` reads them as signed."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import cast

from ll_lsp.analysis.gep_steps import VariableStep, steps_of
from ll_lsp.analysis.pointers import address_of, object_size
from ll_lsp.analysis.reloads import slot_of
from ll_lsp.analysis.values import known_integer, origin_of, original
from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.checking.when_run import when_run
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Instruction, Local, Operand, attributes, per_function
from ll_lsp.model.constants import signed, unsigned_value
from ll_lsp.model.value_types import step_into
from ll_lsp.syntax import ast

NARROW_INDEX = Rule(
    "narrow-index",
    Severity.WARNING,
    "Reports an index whose type cannot reach the upper part of its array.",
    why="`getelementptr` sign-extends its indices, so the `i8` 200 means -56 and the `i1` `true` "
    "means -1: the address is before the array. An index is not reported if a mask, a range or a "
    "comparison may keep it small.",
    bad="""
        @classes = global [256 x i32] zeroinitializer

        define ptr @class_of(i8 %byte) {
          %at = getelementptr [256 x i32], ptr @classes, i64 0, i8 %byte
          ret ptr %at
        }
    """,
    good="""
        @classes = global [256 x i32] zeroinitializer

        define ptr @class_of(i8 %byte) {
          %byte.ext = zext i8 %byte to i64
          %at = getelementptr [256 x i32], ptr @classes, i64 0, i64 %byte.ext
          ret ptr %at
        }
    """,
    fix="Widens the index with `zext`. Unsafe: a negative index may be meant.",
)

Gep = Instruction[ast.GetElementPtr]

_MAX_DEPTH = 6
_USUAL_BITS = 32


def _has_narrow_index(node: ast.GetElementPtr) -> bool:
    """Only a huge array is too long for an `i32`, and `nuw` promises that no index is negative."""
    is_huge = getattr(node.source.type, "count", 0) > 1 << _USUAL_BITS - 1
    return not node.has("nuw") and any(
        isinstance(index, ast.LocalRef) and 0 < _bits(index) < _USUAL_BITS + is_huge
        for index in node.indices
    )


@instruction_check(NARROW_INDEX, on=ast.GetElementPtr, when=_has_narrow_index)
def narrow_indices(gep: Gep) -> Findings:
    steps, pointer = steps_of(gep.module, gep.node), gep.node.pointer.type
    if steps is None or not isinstance(pointer, types.PointerType):
        return
    width = gep.module.layout.pointer(pointer.space).index_bits
    for step in steps.variable:
        index, bits = step.operand, _bits(step.operand)
        if not 0 < bits < width:
            continue
        length, half = step.length or _length_of_object(gep, step), 1 << bits - 1
        if length > half and _may_have(gep.operand(index), half, _MAX_DEPTH):
            yield when_run(
                NARROW_INDEX,
                gep,
                index,
                f"`getelementptr` sign-extends this `i{bits}`, so from {half} on it points before "
                f"the array, which has {length} elements",
                fixes=partial(_widening, gep, index, width),
            )


def _has_negative_literal(node: ast.GetElementPtr) -> bool:
    return any(map(_is_negative_literal, node.indices[1:]))


def _is_negative_literal(index: ast.Value) -> bool:
    return 0 < _bits(index) < _USUAL_BITS and bool((unsigned_value(index) or 0) >> _bits(index) - 1)


@instruction_check(NARROW_INDEX, on=ast.GetElementPtr, when=_has_negative_literal)
def narrow_literals(gep: Gep) -> Findings:
    """Where the object is known, `invalid-access` reports an access that is outside it."""
    module, node = gep.module, gep.node
    if object_size(module, origin_of(gep, node.pointer).base) is not None:
        return
    outer: types.Type | None = node.source.type
    for index in node.indices[1:]:
        number = unsigned_value(index) or 0
        length = outer.count if isinstance(outer, types.ArrayType) else 0
        if _is_negative_literal(index) and number < length:
            meant = signed(number, _bits(index))
            message = f"`getelementptr` sign-extends this, so it means {meant}, not {number}"
            typed = gep.span(_with_type(index))
            fix = Fix(f"Change to `i32 {number}`", [Edit(typed, f"i32 {number}")])
            yield when_run(NARROW_INDEX, gep, index, message, fixes=[fix].copy)
        outer = outer and step_into(module, outer, index)


def _with_type(index: ast.Value) -> ast.Node:
    return ast.between((index.type_ref or index).start, index.end)


def _bits(value: ast.Value) -> int:
    return value.type.bits if isinstance(value.type, types.IntType) else 0


def _length_of_object(gep: Gep, step: VariableStep) -> int:
    """How many elements a first index can reach, if it starts from the start of an object."""
    base, offset = origin_of(gep, gep.node.pointer)
    size = object_size(gep.module, base)
    return size // step.stride if size and step.stride and offset == 0 else 0


def _may_have(operand: Operand, half: int, depth: int) -> bool:
    """Whether nothing in sight clears the bit `half` of a value, which is the index's sign."""
    if (known := known_integer(*operand)) is not None:
        return bool(known & half)
    local = operand.user.function.definition(*original(*operand))
    if not depth or not isinstance(local, Argument | Instruction) or _is_tested(local, half):
        return False
    node = local.node
    if isinstance(node, ast.Parameter):
        return attributes.find(node.attributes, "range") is None
    assert isinstance(local, Instruction)
    if isinstance(node, ast.Load | ast.Call):
        written = node.result_attributes if isinstance(node, ast.Call) else ()
        has_range = any(each.kind.text == "!range" for each in node.attachments)
        is_intrinsic = local.callee_name.startswith("@llvm.")
        return not (has_range or is_intrinsic or attributes.find(written, "range"))
    if isinstance(node, ast.Compare | ast.ExtractElement | ast.ExtractValue):
        return True
    bits = _bits(operand.value)
    if half == 1 << bits - 1 and cast(ast.Instruction, node).has("nsw"):
        return False
    if isinstance(node, ast.Cast):
        if not (source_bits := _bits(node.operand)):
            return True
        sign = 1 << source_bits - 1
        is_cleared = node.opcode == "zext" and sign < half
        return not is_cleared and _may_have(local.operand(node.operand), min(half, sign), depth - 1)
    each_may = (
        _may_have(each, half, depth - 1) for each in local.operands if each.type is local.type
    )
    if isinstance(node, ast.Binary):
        number = known_integer(local, node.right)
        if node.opcode in ("lshr", "ashr"):
            return number is not None and number < bits and half << number < 1 << bits
        if node.opcode in ("urem", "srem"):
            return (number or 0) > half
        if node.opcode in ("and", "udiv", "sdiv"):
            return node.opcode == "and" and all(each_may)
    return any(each_may) or _is_counter(local)


def _is_counter(local: Instruction) -> bool:
    return isinstance(local.node, ast.Phi) and any(
        local in (operand.definition for operand in step.operands) for step in _increments(local)
    )


def _increments(local: Local) -> list[Instruction]:
    """For a phi, the additions to it that it takes in the next time round."""
    is_phi = isinstance(local, Instruction) and isinstance(local.node, ast.Phi)
    users = local.users if is_phi else ()
    return [user for user in users if user.opcode == "add" and local in user.users]


@per_function
def _is_tested(local: Argument | Instruction, half: int) -> bool:
    """Whether a comparison may keep it below `half`: of it, a copy, or a counter's next value."""
    increments = _increments(local)
    accesses = [local, *(user for user in local.users if isinstance(user.node, ast.Store))]
    homes = [
        address_of(each, each.node.pointer).base
        for each in accesses
        if isinstance(each, Instruction) and isinstance(each.node, ast.Load | ast.Store)
    ]
    return _is_compared([local, *increments], half, bool(increments)) or any(
        _is_reloaded_and_compared(home, half, bool(increments))
        for home in homes
        if isinstance(home, Instruction)
    )


@per_function
def _is_reloaded_and_compared(home: Instruction, half: int, is_counter: bool) -> bool:
    slot = slot_of(home)
    return slot is not None and _is_compared(slot.loads, half, is_counter)


def _is_compared(values: Sequence[Argument | Instruction], half: int, is_counter: bool) -> bool:
    widened = [user for value in values for user in value.users if user.opcode in ("zext", "sext")]
    for use in (use for value in (*values, *widened) for use in value.uses):
        node = use.user.node
        if isinstance(node, ast.Switch):
            return True
        if isinstance(node, ast.Compare):
            bound = known_integer(use.user, node.right if use.value is node.left else node.left)
            if node.predicate.text in ("eq", "ne"):
                if is_counter and (bound is None or 0 < bound <= half):
                    return True
            elif bound is None or bound <= half or node.predicate.text[0] == "s":
                return True
    return False


def _widening(gep: Gep, index: ast.Value, width: int) -> Iterator[Fix]:
    name = fresh_name(gep.function, gep.text(index), "ext")
    line = f"{name} = zext {index.type} {gep.text(index)} to i{width}"
    change = [edits.insert_before(gep, line), Edit(gep.span(_with_type(index)), f"i{width} {name}")]
    yield Fix(f"Widen it to `i{width}` with `zext`", change)
