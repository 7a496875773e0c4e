"""Arithmetic and branches whose operands make them undefined, or their results poison."""

from collections.abc import Iterator

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.analysis.values import known_integer, original, undefined_word
from ll_lsp.checking import (
    Finding,
    Findings,
    Rule,
    Severity,
    function_check,
    having,
    intrinsic_check,
)
from ll_lsp.checking.when_run import when_run
from ll_lsp.llvm import ALL, features, types
from ll_lsp.model import Function, Instruction
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

UNDEFINED_OPERATION = Rule(
    "undefined-operation",
    Severity.WARNING,
    "Reports an operation that is undefined, or gives `poison`, for the operands that it has.",
    why="Dividing by zero, overflowing a signed division and branching on `poison` are undefined "
    "behaviour. Shifting by a type's width or more, and indexing past a vector's end, give "
    "`poison`. It is a hint in dead code, and on conditional paths of a compiler's output.",
    bad="""
        define i32 @high(i32 %n) {
          %bits = lshr i32 %n, 32
          ret i32 %bits
        }
    """,
    good="""
        define i32 @high(i32 %n) {
          %bits = lshr i32 %n, 16
          ret i32 %bits
        }
    """,
)

_DIVISIONS = frozenset({"udiv", "sdiv", "urem", "srem"})
_SHIFTS = frozenset({"shl", "lshr", "ashr"})


@function_check(UNDEFINED_OPERATION, when=having(ast.Binary))
def arithmetic(function: Function) -> Findings:
    for instruction in function.all(ast.Binary):
        node = instruction.node
        opcode = node.opcode
        if opcode in _DIVISIONS:
            yield from _division(instruction)
        elif opcode in _SHIFTS and not _is_plainly_in_range(node.right):
            yield from _shift(instruction)
        elif opcode in ("xor", "sub") and undefined_word(node.left) and undefined_word(node.right):
            message = "each undefined operand may be a different value, so this need not be 0"
            yield when_run(UNDEFINED_OPERATION, instruction, node.keyword, message, hint=True)


def _division(instruction: Instruction[ast.Binary]) -> Findings:
    node = instruction.node
    type_ = node.right.type and node.right.type.scalar
    if not isinstance(type_, types.IntType):
        return
    divisors = list(_lanes(instruction, node.right))
    if word := next((lane for lane in divisors if isinstance(lane, str)), None):
        message = f"dividing by `{word}` is undefined behaviour, since it may be zero"
    elif 0 in divisors:
        message = "dividing by zero is undefined behaviour"
    elif (
        node.opcode[0] == "s"
        and divisors == [(1 << type_.bits) - 1]
        and known_integer(instruction, node.left) == 1 << type_.bits - 1
    ):
        message = f"dividing the least `{type_}` by -1 overflows, which is undefined behaviour"
    else:
        return
    yield when_run(UNDEFINED_OPERATION, instruction, node.right, message)


def _is_plainly_in_range(amount: ast.Value) -> bool:
    if type(amount) is not ast.Integer or type(amount.type) is not types.IntType:
        return False
    return 0 <= amount.value < amount.type.bits


def _shift(instruction: Instruction[ast.Binary]) -> Findings:
    node = instruction.node
    type_ = node.right.type and node.right.type.scalar
    if not isinstance(type_, types.IntType):
        return
    amounts = list(_lanes(instruction, node.right))
    if amounts and all(isinstance(amount, int) and amount >= type_.bits for amount in amounts):
        most = type_.bits - 1
        message = f"shifting an `{type_}` by {amounts[0]} gives `poison`: the most is {most}"
        yield _poison(instruction, node.right, message)


def _lanes(instruction: Instruction, value: ast.Value) -> Iterator[int | str | None]:
    """Each element's number or `undefined_word`, where that is known."""
    holder, value = original(instruction, value)
    if isinstance(value, ast.Splat):
        value = value.element
    for lane in value.elements if isinstance(value, ast.Aggregate) else (value,):
        known = known_integer(holder, lane)
        if known is None and (written := constant_index(lane)) is not None:
            known = written if written.bit_length() <= 64 else None
        yield undefined_word(lane) or known


def _poison(instruction: Instruction, operand: ast.Value, message: str) -> Finding:
    """Poison is harmless until it is used, so compilers compute it ahead of a `select`."""
    hint = is_compiled(instruction.function) and not isinstance(operand, ast.Integer)
    hint |= {user.opcode for user in instruction.users} == {"select"}
    return when_run(UNDEFINED_OPERATION, instruction, operand, message, hint=hint)


@function_check(UNDEFINED_OPERATION, when=having(ast.ExtractElement, ast.InsertElement))
def vector_indices(function: Function) -> Findings:
    indexing: list[Instruction[ast.ExtractElement | ast.InsertElement]]
    indexing = [*function.all(ast.ExtractElement), *function.all(ast.InsertElement)]
    for instruction in indexing:
        node = instruction.node
        vector = node.vector.type
        if not isinstance(vector, types.VectorType) or vector.scalable:
            continue
        index = known_integer(instruction, node.index)
        if index is not None and index >= vector.count:
            message = f"`{vector}` has no element {index}, so this gives `poison`"
            yield _poison(instruction, node.index, message)


@function_check(UNDEFINED_OPERATION, when=having(ast.Br, ast.Switch))
def branches_on_poison(function: Function) -> Findings:
    conditions = [
        *((branch, branch.node.condition) for branch in function.all(ast.Br)),
        *((switch, switch.node.value) for switch in function.all(ast.Switch)),
    ]
    for instruction, condition in conditions:
        if word := type(condition) is ast.Keyword and undefined_word(condition):
            message = f"branching on `{word}` is undefined behaviour"
            # Test reducers wrote `br i1 undef` for "either way" for many years.
            hint = word == "undef"
            yield when_run(UNDEFINED_OPERATION, instruction, condition, message, hint=hint)


@function_check(UNDEFINED_OPERATION, when=memory_intrinsics)
def variadic_start(function: Function) -> Findings:
    header = function.node
    for name, call in memory_intrinsics(function):
        if name == "va_start" and header and not header.signature.variadic:
            message = f"`{function.name}` is not variadic, so there is no list to start"
            finding = when_run(UNDEFINED_OPERATION, call, call.node.callee, message)
            yield finding._replace(releases=ALL - features.VA_START_CHECK)


@intrinsic_check(UNDEFINED_OPERATION, name=r"[su]div\.fix(\.sat)?")
def fixed_point_division(call: IntrinsicCall) -> Findings:
    if 0 in _lanes(call.statement, call.value(1)):
        message = "dividing by zero is undefined behaviour"
        yield when_run(UNDEFINED_OPERATION, call.statement, call.value(1), message)


@intrinsic_check(UNDEFINED_OPERATION, name=r"mem(cpy|move|set)\.element\.unordered\.atomic")
def partial_elements(call: IntrinsicCall) -> Findings:
    length, element = known_integer(call.statement, call.value(2)), call.integer(3)
    if length and element and length % element:
        message = f"{length} is no multiple of the element size, which is undefined behaviour"
        yield when_run(UNDEFINED_OPERATION, call.statement, call.value(2), message)
