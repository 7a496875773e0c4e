"""Mirrors `Verifier::visitIntrinsicCall` and `Verifier::visitVPIntrinsic`."""

from ll_lsp.checking import Findings, Rule, Severity, intrinsic_check
from ll_lsp.llvm import casts, features, types
from ll_lsp.llvm.types import FloatType, IntType, PointerType, Type, VectorType
from ll_lsp.model import attribute_arguments
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8>, i64)
define <2 x i8> @f(<4 x i8> %v) {
  %half = call <2 x i8> @llvm.vector.extract.v2i8.v4i8(<4 x i8> %v, i64 4)
  ret <2 x i8> %half
}"""

VECTOR_INTRINSIC = Rule(
    "vector-intrinsic",
    Severity.ERROR,
    "Reports a vector or matrix intrinsic whose lengths, elements or indices do not fit together.",
    why="Their signatures take any vectors, but a subvector must lie inside its vector, a matrix "
    "must have rows times columns elements, and so on. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("i64 4", "i64 2"),
)

_KINDS: dict[type, str] = {IntType: "integers", FloatType: "floats", PointerType: "pointers"}
_PREDICATED_CASTS = {
    **{name: cast for name, cast in casts.CONVERSIONS.items() if "addr" not in name},
    **dict.fromkeys(("lrint", "llrint"), casts.CONVERSIONS["fptosi"]),
}


def _vector(type_: Type) -> VectorType:
    assert isinstance(type_, VectorType)
    return type_


@intrinsic_check(VECTOR_INTRINSIC, name=r"vector\.reduce\.(f?add|f?mul|and|x?or|[suf]m(ax|in))")
def reduction(call: IntrinsicCall) -> Findings:
    kind = FloatType if call.name.startswith("vector.reduce.f") else IntType
    if not isinstance(call.type(-1).scalar, kind):
        message = f"this reduction is for vectors of {_KINDS[kind]}"
        yield VECTOR_INTRINSIC.at(call.arguments[-1], message, releases=features.REDUCTION_CHECK)


@intrinsic_check(VECTOR_INTRINSIC, name=r"get\.active\.lane\.mask")
def lane_mask(call: IntrinsicCall) -> Findings:
    if call.result.scalar is not types.I1:
        yield VECTOR_INTRINSIC.at(call.node.type_ref, "a mask is a vector of `i1`")


@intrinsic_check(VECTOR_INTRINSIC, name="stepvector")
def step_vector(call: IntrinsicCall) -> Findings:
    element = call.result.scalar
    if not isinstance(element, IntType) or element.bits < 8:
        message = "the steps must be integers of 8 bits or more"
        yield VECTOR_INTRINSIC.at(call.node.type_ref, message)


@intrinsic_check(VECTOR_INTRINSIC, name=r"vector\.(insert|extract)")
def subvector(call: IntrinsicCall) -> Findings:
    whole = _vector(call.type(0))
    part = _vector(call.type(1) if call.name == "vector.insert" else call.result)
    index = call.integer(-1)
    if part.element is not whole.element:
        message = f"`{part}` cannot be part of `{whole}`: their elements differ"
        yield VECTOR_INTRINSIC.at(call.node.callee, message)
    elif index is None or not part.count:
        return
    elif index % (1 << 32) % part.count:
        message = f"the index must be a multiple of {part.count}, the length of the subvector"
        yield VECTOR_INTRINSIC.at(call.value(-1), message, releases=features.SUBVECTOR_CHECK)
    elif part.scalable == whole.scalable and index % (1 << 32) + part.count > whole.count:
        message = f"`{part}` at index {index} goes past the end of `{whole}`"
        yield VECTOR_INTRINSIC.at(call.value(-1), message, releases=features.SUBVECTOR_CHECK)


@intrinsic_check(VECTOR_INTRINSIC, name=r"vector\.splice(\.left|\.right)?|vp\.splice")
def splice(call: IntrinsicCall) -> Findings:
    vector, index = _vector(call.result), call.integer(2)
    is_directed = call.name.endswith((".left", ".right"))
    if call.name != "vp.splice" and call.module.release in features.VARIABLE_SPLICES:
        return
    is_scaled = vector.scalable or not (is_directed or call.is_upgraded)
    length = vector.count * (_least_vscale(call) if is_scaled else 1)
    least = 0 if is_directed else -length
    greatest = length if call.name.endswith(".right") else length - 1
    if index is not None and not least <= index <= greatest:
        releases = features.VP_SPLICE_CHECK if call.name == "vp.splice" else features.SPLICE_CHECK
        message = f"for `{vector}` in this function, the offset must be from {least} to {greatest}"
        yield VECTOR_INTRINSIC.at(call.value(2), message, releases=releases)


def _least_vscale(call: IntrinsicCall) -> int:
    found = call.function.function_attributes.keyword("vscale_range")
    bounds = found and attribute_arguments.readable(attribute_arguments.one_or_two_integers, found)
    return max(bounds[0], 1) if bounds else 1


@intrinsic_check(VECTOR_INTRINSIC, name=r"vector\.partial\.reduce\.f?add")
def partial_reduction(call: IntrinsicCall) -> Findings:
    sums, terms = _vector(call.type(0)), _vector(call.type(1))
    if sums.count and terms.count % sums.count:
        message = f"the length of this vector must be a multiple of the accumulator's, {sums.count}"
        yield VECTOR_INTRINSIC.at(call.arguments[1], message, releases=features.PARTIAL_REDUCE)


@intrinsic_check(VECTOR_INTRINSIC, name=r"vector\.match")
def search(call: IntrinsicCall) -> Findings:
    data, needles = _vector(call.type(0)), _vector(call.type(1))
    if not isinstance(data.element, IntType):
        yield VECTOR_INTRINSIC.at(call.arguments[0], "only integers can be searched")
    elif needles.scalable or needles.element is not data.element:
        message = f"the values to look for must be a fixed-length vector of `{data.element}`"
        yield VECTOR_INTRINSIC.at(call.arguments[1], message)


@intrinsic_check(VECTOR_INTRINSIC, name=rf"vp\.({'|'.join(_PREDICATED_CASTS)})")
def predicated_cast(call: IntrinsicCall) -> Findings:
    source, target = call.type(0), call.result
    source_kind, target_kind, growth = _PREDICATED_CASTS[call.name.removeprefix("vp.")]
    if types.with_scalar(source, target.scalar) is not target:
        problem = "keeps the number of elements"
    elif not isinstance(source.scalar, source_kind) or not isinstance(target.scalar, target_kind):
        problem = f"converts {_KINDS[source_kind]} to {_KINDS[target_kind]}"
    elif growth and (casts.width(target.scalar) - casts.width(source.scalar)) * growth <= 0:
        problem = f"makes elements {'wider' if growth > 0 else 'narrower'}"
    else:
        return
    message = f"`{call.intrinsic.name}` {problem}, so it cannot turn `{source}` into `{target}`"
    yield VECTOR_INTRINSIC.at(call.node.type_ref, message, releases=features.VP_CAST_CHECK)


@intrinsic_check(VECTOR_INTRINSIC, name=r"matrix\.multiply")
def matrix_product(call: IntrinsicCall) -> Findings:
    yield from _matrix(call, call.node.type_ref, call.result, 2, 4)
    for position, rows, columns in ((0, 2, 3), (1, 3, 4)):
        argument = call.arguments[position]
        if call.type(position).scalar is not call.result.scalar:
            message = f"this must have the result's elements, `{call.result.scalar}`"
            yield VECTOR_INTRINSIC.at(argument, message, releases=features.MATRIX_CHECK)
        else:
            for finding in _matrix(call, argument, call.type(position), rows, columns):
                yield finding._replace(releases=features.MATRIX_OPERAND_CHECK)


@intrinsic_check(VECTOR_INTRINSIC, name=r"matrix\.transpose")
def matrix_transpose(call: IntrinsicCall) -> Findings:
    return _matrix(call, call.node.type_ref, call.result, 1, 2)


@intrinsic_check(VECTOR_INTRINSIC, name=r"matrix\.column\.major\.(load|store)")
def matrix_in_memory(call: IntrinsicCall) -> Findings:
    if call.name.endswith("load"):
        yield from _matrix(call, call.node.type_ref, call.result, -2, -1)
    else:
        yield from _matrix(call, call.arguments[0], call.type(0), -2, -1)
    stride, stride_type, rows = call.integer(-4), call.type(-4), call.integer(-2)
    if stride is None or rows is None:
        return
    if isinstance(stride_type, IntType) and stride_type.bits > 64:
        message = "a stride has at most 64 bits"
        yield VECTOR_INTRINSIC.at(call.arguments[-4], message, releases=features.STRIDE_WIDTH_CHECK)
    elif 0 <= stride < rows:
        message = f"the stride must be at least the number of rows, {rows}"
        yield VECTOR_INTRINSIC.at(call.value(-4), message)


def _matrix(
    call: IntrinsicCall, place: ast.Node, type_: Type, rows_at: int, columns_at: int
) -> Findings:
    rows, columns = call.integer(rows_at), call.integer(columns_at)
    if not isinstance(type_.scalar, IntType | FloatType):
        yield VECTOR_INTRINSIC.at(place, "a matrix holds integers or floats")
    elif rows is not None and columns is not None and _vector(type_).count != rows * columns:
        message = f"a {rows} by {columns} matrix has {rows * columns} elements, unlike `{type_}`"
        yield VECTOR_INTRINSIC.at(place, message, releases=features.MATRIX_CHECK)
