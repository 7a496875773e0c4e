"""`getelementptr`, and the instructions that take aggregates and vectors apart."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, form_check
from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.checking.wording import counted, show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import casts, features, types
from ll_lsp.model.constants import is_plainly_not_integer, is_undefined, unsigned_value
from ll_lsp.model.module import Module
from ll_lsp.model.type_facts import is_scalable, is_sound, is_value_type
from ll_lsp.model.value_types import constant_index, member_type
from ll_lsp.rules.instructions.codes import INVALID_FLAG, INVALID_INDEX, INVALID_OPERAND
from ll_lsp.rules.instructions.flags import flag_faults
from ll_lsp.rules.instructions.shared import (
    at_type,
    change,
    first_fault,
    pointee,
    same_type,
    sized,
    type_of,
)
from ll_lsp.syntax import ast


@form_check(INVALID_OPERAND, INVALID_INDEX, INVALID_FLAG, on=ast.GetElementPtr)
@first_fault
def element_address(module: Module, node: ast.GetElementPtr) -> Findings:
    base, source = type_of(node.pointer), node.source
    if not isinstance(base.scalar, types.PointerType):
        message = f"`getelementptr` starts from a pointer or a vector of them, not {show(base)}"
        yield INVALID_OPERAND.at(at_type(node.pointer), message)
    lanes = casts.lanes(base)
    for index in node.indices:
        type_ = type_of(index)
        if not isinstance(type_.scalar, types.IntType):
            yield INVALID_INDEX.at(at_type(index), f"an index is an integer, not {show(type_)}")
        lanes = lanes or casts.lanes(type_)
        if casts.lanes(type_) not in (None, lanes):
            message = "all vectors in one `getelementptr` must have the same length"
            yield INVALID_INDEX.at(at_type(index), message)
    if node.indices or not node.constant:
        yield from sized(module, node, source)
    if is_scalable(module, source.type):
        if isinstance(module.resolve(source.type), types.StructType):
            message = "the fields of a struct with scalable vectors have no addresses"
            yield INVALID_OPERAND.at(source, message)
        elif node.constant:
            message = f"the size of {show(source.type)} is not a constant"
            yield INVALID_OPERAND.at(source, message, releases=features.SCALABLE_GEP_CHECK)
    yield from _path(module, node)
    if node.in_range and node.in_range.bounds:
        first, last = node.in_range.bounds
        if first.value >= last.value:
            yield INVALID_INDEX.at(node.in_range, "`inrange` must end after it starts")
    yield from flag_faults(module, node)
    yield from pointee(node.pointer, source)


def _path(module: Module, node: ast.GetElementPtr) -> Iterator[Finding]:
    reached = node.source.type
    for index in node.indices[1:]:
        body = module.resolve(reached)
        if isinstance(body, types.NamedType) or not is_sound(module, reached):
            return
        if isinstance(body, types.ArrayType | types.VectorType):
            reached = body.element
            continue
        if not isinstance(body, types.StructType):
            yield INVALID_INDEX.at(index, _nothing_inside(reached))
            return
        field = constant_index(index)
        if field is not None and (field := field % (1 << 32)) >= len(body.fields):
            yield INVALID_INDEX.at(index, _beyond(reached, len(body.fields), "field"))
            return
        yield from _field_index(index, reached)
        if field is None:
            return
        reached = body.fields[field]


def _field_index(index: ast.Value, struct: types.Type) -> Iterator[Finding]:
    type_ = type_of(index)
    if is_plainly_not_integer(index):
        yield INVALID_INDEX.at(index, f"a field of {show(struct)} is chosen by a constant number")
    elif type_.scalar is not types.I32:
        place = at_type(index)
        fixes = []
        if isinstance(index, ast.Integer) and index.value == unsigned_value(index):
            fixes.append(Fix("Change to `i32`", [Edit(place, "i32")], safe=index.value < 1 << 32))
        message = f"a field of {show(struct)} is chosen by an `i32`, not {show(type_)}"
        yield INVALID_INDEX.at(place, message, fixes=lambda: fixes)
    elif isinstance(type_, types.VectorType) and type_.scalable:
        message = "a scalable vector cannot choose a field"
        yield INVALID_INDEX.at(index, message, releases=features.SCALABLE_VECTOR_TYPE)
    elif isinstance(index, ast.Aggregate):
        fields = {constant_index(lane) for lane in index.elements} - {None}
        if len(fields) > 1 or any(map(is_undefined, index.elements)):
            yield INVALID_INDEX.at(index, f"all lanes must choose one field of {show(struct)}")


def _nothing_inside(type_: types.Type) -> str:
    if isinstance(type_, types.PointerType):
        return "an index cannot go through a pointer: `load` the pointer first"
    return f"one index too many: {show(type_)} has no parts"


def _beyond(type_: types.Type, count: int, noun: str) -> str:
    return f"{show(type_)} has {counted(count, noun)}, numbered from 0"


@form_check(INVALID_OPERAND, INVALID_INDEX, on=(ast.ExtractValue, ast.InsertValue))
@first_fault
def member(module: Module, node: ast.ExtractValue | ast.InsertValue) -> Findings:
    reached = type_of(node.aggregate)
    if not isinstance(reached, types.StructType | types.ArrayType | types.NamedType):
        message = f"`{node.opcode}` works on structs and arrays, not {show(reached)}"
        if isinstance(reached, types.VectorType):
            message += f": use `{node.opcode.replace('value', 'element')}`"
        yield INVALID_OPERAND.at(at_type(node.aggregate), message)
        return
    for index in node.indices:
        inner = member_type(module, reached, [index.value]) if index.value < 1 << 32 else None
        if inner is None:
            yield INVALID_INDEX.at(index, _no_member(module, reached))
        if inner is None or not is_value_type(module, inner):
            return
        reached = inner
    if isinstance(node, ast.InsertValue):
        yield from same_type(node.element, reached, "like the member that it replaces")


def _no_member(module: Module, type_: types.Type) -> str:
    body = module.resolve(type_)
    if isinstance(body, types.StructType):
        return _beyond(type_, len(body.fields), "field")
    if isinstance(body, types.ArrayType):
        return _beyond(type_, body.count, "element")
    return f"one index too many: {show(type_)} has no members"


@form_check(INVALID_OPERAND, INVALID_INDEX, on=(ast.ExtractElement, ast.InsertElement))
@first_fault
def element(module: Module, node: ast.ExtractElement | ast.InsertElement) -> Findings:
    yield from _vector(node, node.vector)
    if isinstance(node, ast.InsertElement):
        yield from same_type(node.element, type_of(node.vector).scalar, "like the other elements")
    if not isinstance(node.index.type, types.IntType):
        message = f"an index is an integer, not {show(node.index.type)}"
        yield INVALID_INDEX.at(at_type(node.index), message)


def _vector(node: ast.Instruction, value: ast.Value) -> Iterator[Finding]:
    if not isinstance(value.type, types.VectorType):
        message = f"`{node.opcode}` works on vectors, not {show(value.type)}"
        yield INVALID_OPERAND.at(at_type(value), message)


@form_check(INVALID_OPERAND, INVALID_INDEX, on=ast.ShuffleVector)
@first_fault
def shuffle(module: Module, node: ast.ShuffleVector) -> Findings:
    vector, mask = type_of(node.left), node.mask
    yield from _vector(node, node.left)
    yield from same_type(node.right, vector, "like the first vector")
    if not isinstance(vector, types.VectorType):
        return
    if not isinstance(mask.type, types.VectorType) or mask.type.element is not types.I32:
        yield INVALID_INDEX.at(at_type(mask), f"a mask is a vector of `i32`, not {show(mask.type)}")
    elif mask.type.scalable != vector.scalable:
        message = "the mask must be scalable exactly if the vectors are"
        yield INVALID_INDEX.at(at_type(mask), message, releases=features.SCALABLE_VECTOR_TYPE)
    elif isinstance(mask, ast.LocalRef):
        yield INVALID_INDEX.at(mask, "a shuffle's mask must be a constant")
    elif isinstance(mask, ast.Splat) and vector.scalable and unsigned_value(mask.element):
        yield INVALID_INDEX.at(mask, "a scalable shuffle can only repeat element 0")
    elif isinstance(mask, ast.Splat | ast.Aggregate):
        yield from _lanes(module, mask, 2 * vector.count)


def _lanes(module: Module, mask: ast.Splat | ast.Aggregate, count: int) -> Iterator[Finding]:
    for lane in (mask.element,) if isinstance(mask, ast.Splat) else mask.elements:
        if (unsigned_value(lane) or 0) >= count:
            unused = isinstance(lane, ast.Integer) and lane.value == -1
            mends = ["poison" if module.release in features.POISON else "undef"] if unused else []
            message = f"the two vectors have {count} elements in all, numbered from 0"
            yield INVALID_INDEX.at(lane, message, fixes=change(lane, *mends))
        elif is_plainly_not_integer(lane) and not is_undefined(lane):
            yield INVALID_INDEX.at(lane, "a mask holds only numbers, `poison` and `undef`")
