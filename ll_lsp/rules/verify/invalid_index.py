"""Indices and shuffle masks that select nothing.

Mirrors `LLParser::parseGetElementPtr`, `parseExtractValue`, `parseInsertValue` and
`ShuffleVectorInst::isValidOperands`.
"""

from ll_lsp.checking import Findings, Fix, Rule, Severity, counted, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import at_type, in_function, type_of
from ll_lsp.edit import Edit
from ll_lsp.llvm import casts, features, types
from ll_lsp.model import Module
from ll_lsp.model.constants import is_plainly_not_integer, is_undefined, unsigned_value
from ll_lsp.model.type_facts import is_sound, is_value_type
from ll_lsp.model.value_types import constant_index, member_type
from ll_lsp.syntax import ast

INVALID_INDEX = Rule(
    "invalid-index",
    Severity.ERROR,
    "Reports an index or a shuffle mask that selects nothing.",
    why="A struct's fields differ in type, so LLVM must know which is meant: its index is a "
    "constant `i32` below the number of fields. No index goes into a scalar or through a pointer.",
    bad=in_function("ptr %p", "%field = getelementptr { i8, i32 }, ptr %p, i64 0, i64 1"),
    good=in_function("ptr %p", "%field = getelementptr { i8, i32 }, ptr %p, i64 0, i32 1"),
    fix="Changes a field number's type to `i32`. Safe if the number fits: it is the same field.",
)


@form_check(INVALID_INDEX, on=ast.GetElementPtr)
@first_fault(Stage.OPERATION)
def element_address(module: Module, node: ast.GetElementPtr) -> Findings:
    lanes = casts.lanes(type_of(node.pointer))
    for index in node.indices:
        type_ = type_of(index)
        if not isinstance(type_.scalar, types.IntType):
            yield INVALID_INDEX.at(at_type(index), f"an index is an integer, not {show(type_)}")
        lanes = lanes or casts.lanes(type_)
        if casts.lanes(type_) not in (None, lanes):
            message = "all vectors in one `getelementptr` must have the same length"
            yield INVALID_INDEX.at(at_type(index), message)
    yield from _path(module, node)
    if node.in_range and node.in_range.bounds:
        first, last = node.in_range.bounds
        if first.value >= last.value:
            yield INVALID_INDEX.at(node.in_range, "`inrange` must end after it starts")


def _path(module: Module, node: ast.GetElementPtr) -> Findings:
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


def _field_index(index: ast.Value, struct: types.Type) -> Findings:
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


@form_check(INVALID_INDEX, on=(ast.ExtractValue, ast.InsertValue))
@first_fault(Stage.OPERATION)
def member(module: Module, node: ast.ExtractValue | ast.InsertValue) -> Findings:
    reached = type_of(node.aggregate)
    for index in node.indices:
        inner = member_type(module, reached, [index.value]) if index.value < 1 << 32 else None
        if inner is None:
            yield INVALID_INDEX.at(index, _no_member(module, reached))
        if inner is None or not is_value_type(module, inner):
            return
        reached = inner


def _no_member(module: Module, type_: types.Type) -> str:
    body = module.resolve(type_)
    if isinstance(body, types.StructType):
        return _beyond(type_, len(body.fields), "field")
    if isinstance(body, types.ArrayType):
        return _beyond(type_, body.count, "element")
    return f"one index too many: {show(type_)} has no members"


@form_check(INVALID_INDEX, on=(ast.ExtractElement, ast.InsertElement))
@first_fault(Stage.OPERATION)
def element(module: Module, node: ast.ExtractElement | ast.InsertElement) -> Findings:
    if not isinstance(node.index.type, types.IntType):
        message = f"an index is an integer, not {show(node.index.type)}"
        yield INVALID_INDEX.at(at_type(node.index), message)


@form_check(INVALID_INDEX, on=ast.ShuffleVector)
@first_fault(Stage.OPERATION)
def shuffle(module: Module, node: ast.ShuffleVector) -> Findings:
    vector, mask = type_of(node.left), node.mask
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


def _lanes(module: Module, mask: ast.Splat | ast.Aggregate, count: int) -> Findings:
    for lane in (mask.element,) if isinstance(mask, ast.Splat) else mask.elements:
        if (unsigned_value(lane) or 0) >= count:
            unused = isinstance(lane, ast.Integer) and lane.value == -1
            mends = ["poison" if module.release in features.POISON else "undef"] if unused else []
            message = f"the two vectors have {count} elements in all, numbered from 0"
            yield INVALID_INDEX.at(lane, message, fixes=changes_to(lane, *mends))
        elif is_plainly_not_integer(lane) and not is_undefined(lane):
            yield INVALID_INDEX.at(lane, "a mask holds only numbers, `poison` and `undef`")
