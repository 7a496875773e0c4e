"""Mirrors `Verifier::visitCallBase` and `Verifier::visitIntrinsicCall`."""

from ll_lsp.checking import Findings, Rule, Severity, instruction_check, intrinsic_check
from ll_lsp.llvm import ALL, DEFAULT, Releases, features
from ll_lsp.llvm.call_limits import IMMEDIATE_LIMITS
from ll_lsp.llvm.intrinsics import lookup
from ll_lsp.llvm.types import FloatType, IntType
from ll_lsp.llvm.upgrades import find_upgrade
from ll_lsp.model import Instruction, attributes
from ll_lsp.model.constants import is_plainly_not_integer
from ll_lsp.model.intrinsic_calls import (
    INTRINSIC_PREFIX,
    IntrinsicCall,
    has_fixed_attributes,
    integer_constant,
    names_a_global,
)
from ll_lsp.syntax import ast

IMMEDIATE_ARGUMENT = Rule(
    "immediate-argument",
    Severity.ERROR,
    "Reports an intrinsic's argument that must be a literal, but is not, or is out of bounds.",
    why="An `immarg` parameter selects what code is generated, so its value must be written in "
    "the call, and be one that the intrinsic knows. LLVM rejects the module.",
    bad="""
        declare i32 @llvm.ctlz.i32(i32, i1)
        define i32 @f(i32 %x, i1 %zero_is_poison) {
          %n = call i32 @llvm.ctlz.i32(i32 %x, i1 %zero_is_poison)
          ret i32 %n
        }""",
    good="""
        declare i32 @llvm.ctlz.i32(i32, i1)
        define i32 @f(i32 %x) {
          %n = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
          ret i32 %n
        }""",
)


@intrinsic_check(IMMEDIATE_ARGUMENT, name=".*")
def known_intrinsics(call: IntrinsicCall) -> Findings:
    intrinsic = call.intrinsic
    for position in (each for each in intrinsic.immediates if each < len(call.arguments)):
        argument = call.arguments[position]
        limit = IMMEDIATE_LIMITS.get(call.name, {}).get(position)
        if position in intrinsic.ranges and limit is None:
            limit = intrinsic.ranges[position], features.IMMARG_RANGES
        for finding in _literal(call.statement, argument):
            yield finding._replace(releases=_demanding(call, position))
        yield from _within(argument, *limit) if limit else _promised(argument, argument.attributes)


def _demanding(call: IntrinsicCall, position: int) -> Releases:
    """The present release, and the default unless it has come to take a variable there."""
    name = call.intrinsic.name
    upgrade = find_upgrade(name, call.node.signature, DEFAULT)
    default = lookup((upgrade and upgrade.successor) or name, DEFAULT)
    # An upgrade may drop or move parameters, but only lifetime markers cease to need a literal.
    if upgrade and default:
        is_relaxed = name.startswith("llvm.lifetime.")
    else:
        is_relaxed = default is None or position not in default.immediates
    return ALL - {DEFAULT} if is_relaxed and call.module.release < DEFAULT else ALL


@instruction_check(
    IMMEDIATE_ARGUMENT, on=ast.Call, when=lambda call: names_a_global(call) and call.arguments
)
def other_intrinsics(call: Instruction[ast.Call]) -> Findings:
    """For a name that LLVM does not know, the declaration says which parameters are `immarg`."""
    if not call.callee_name.startswith(INTRINSIC_PREFIX):
        return ()
    header = call.called_function
    if header is None or has_fixed_attributes(call.module, header):
        return ()
    return [
        finding
        for parameter, argument in zip(header.node.parameters, call.node.arguments, strict=False)
        if attributes.find(parameter.attributes, "immarg")
        for finding in (*_literal(call, argument), *_promised(argument, parameter.attributes))
    ]


def _literal(call: Instruction[ast.Call], argument: ast.Argument) -> Findings:
    value, type_ = argument.value, argument.type_ref.type
    if not isinstance(type_, IntType | FloatType):
        message = f"this must be a literal number, so it cannot be `{type_}`"
        yield IMMEDIATE_ARGUMENT.at(value, message)
    elif _is_variable(call, value):
        yield IMMEDIATE_ARGUMENT.at(value, "this argument must be a literal, written in the call")


def _is_variable(call: Instruction[ast.Call], value: ast.Value) -> bool:
    if isinstance(value, ast.LocalRef):
        return call.function.definition(call, value) is not None
    return is_plainly_not_integer(value)


def _within(argument: ast.Argument, allowed: range, releases: Releases = ALL) -> Findings:
    value = integer_constant(argument.value)
    if value is None or value in allowed:
        return
    wanted = f"from {allowed[0]} to {allowed[-1]}" if allowed[1:] else f"{allowed[0]}"
    step = f", in steps of {allowed.step}" if allowed.step > 1 else ""
    yield IMMEDIATE_ARGUMENT.at(argument.value, f"this must be {wanted}{step}", releases=releases)


def _promised(argument: ast.Argument, written: ast.Attributes) -> Findings:
    """A written `range` binds an immediate argument."""
    promise, type_ = attributes.find(written, "range"), argument.type_ref.type
    value = integer_constant(argument.value)
    if promise is None or len(promise.numbers) != 2 or value is None:
        return
    assert isinstance(type_, IntType)
    low, high = (number.value for number in promise.numbers)
    if (value - low) % (1 << type_.bits) >= (high - low) % (1 << type_.bits):
        message = f"this is outside its `range`, from {low} up to but not including {high}"
        yield IMMEDIATE_ARGUMENT.at(argument.value, message, releases=features.IMMARG_RANGES)


@intrinsic_check(IMMEDIATE_ARGUMENT, name=r"[su](mul|div)\.fix(\.sat)?")
def fixed_point_scale(call: IntrinsicCall) -> Findings:
    element = call.result.scalar
    assert isinstance(element, IntType)
    sign_bits = 1 if call.name.startswith("s") else 0
    return _within(call.arguments[2], range(element.bits - sign_bits + 1))


@intrinsic_check(IMMEDIATE_ARGUMENT, name=r"masked\.(load|store|gather|scatter)")
def masked_alignment(call: IntrinsicCall) -> Findings:
    written = call.node.arguments
    if len(written) != 4:
        return  # Since LLVM 22 the alignment is an attribute.
    argument = written[1 if call.name in ("masked.load", "masked.gather") else 2]
    if call.is_upgraded:
        yield from _literal(call.statement, argument)
    is_strided = call.name in ("masked.gather", "masked.scatter")
    if not (is_strided and integer_constant(argument.value) == 0):
        releases = features.GATHER_ALIGN_CHECK if is_strided else ALL
        yield from _power_of_two(argument, "an alignment", releases)


@intrinsic_check(IMMEDIATE_ARGUMENT, name=r"mem(cpy|move|set)\.element\.unordered\.atomic")
def atomic_element_size(call: IntrinsicCall) -> Findings:
    return _power_of_two(call.arguments[3], "the size of an element", ALL)


def _power_of_two(argument: ast.Argument, what: str, releases: Releases) -> Findings:
    value = integer_constant(argument.value)
    if value is not None and (value % (1 << 32)).bit_count() != 1:
        message = f"{what} must be a power of two"
        yield IMMEDIATE_ARGUMENT.at(argument.value, message, releases=releases)
