"""What a value is certain to be, seen through copies, stack slots and simple arithmetic."""

import operator
from collections.abc import Callable
from itertools import islice
from typing import cast

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.pointers import (
    UNKNOWN,
    Address,
    address_of,
    each_object,
    merged_operands,
    node_of,
    root_of,
)
from ll_lsp.analysis.reloads import Load, source_of
from ll_lsp.llvm import types
from ll_lsp.model import Function, Instruction, Local, Operand, per_function
from ll_lsp.model.constants import is_undefined, signed
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_MAX_COPIES = 12
_MAX_DEPTH = 5
_MAX_BITS = 4096
"""The widest integer that is worked out. One product of the widest would take minutes."""
_COPYING = frozenset({ast.Load, ast.Phi, ast.Select, ast.ExtractValue, ast.Cast})

_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "shl": operator.lshift,
    "lshr": operator.rshift,
    "udiv": operator.floordiv,
    "urem": operator.mod,
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    name: getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def origin_of(holder: Instruction, value: ast.Value) -> Address:
    """Like `address_of`, and also through memory and merges that leave only one object."""
    address = address_of(holder, value)
    base = address.base
    if type(base) is Instruction and type(base.node) in _COPYING:
        return _origin(base).plus(address.offset)
    return address


@per_function
def _origin(start: Instruction) -> Address:
    address = Address(start)
    for _ in range(_MAX_COPIES):
        base = address.base
        if not isinstance(base, Instruction) or type(base.node) not in _COPYING:
            break
        if copied := _copied(base):
            inner = address_of(*copied)
        elif len(objects := list(islice(each_object(base), 2))) == 1 and objects[0] is not base:
            inner = Address(objects[0], None)
        else:
            break
        if inner.base is None:
            break
        address = inner.plus(address.offset)
    return address if address.base is not None else UNKNOWN


@per_function
def traceable_accesses(function: Function) -> list[tuple[Instruction, Local | None]]:
    """The instructions whose `definite_accesses` may lead to an alloca, a global or a constant.

    A load or a store comes with its pointer's `root_of`. This spares the checks of every access
    from resolving the many that only lead to an argument or to the heap.
    """
    holding: set[Local | None] = set()
    locals_ = function.locals

    def is_traceable(root: Local | None) -> bool:
        if type(root) is not Instruction:
            return root is None
        node = root.node
        return type(node) is not ast.Load or (
            bool(holding) and root_of(root, node.pointer) in holding
        )

    for store in function.all(ast.Store):
        value = store.node.value
        if type(value.type) is types.PointerType and is_traceable(root_of(store, value)):
            holding.add(root_of(store, store.node.pointer))
    found: list[tuple[Instruction, Local | None]] = []
    plain: list[Instruction[ast.Load | ast.Store]]
    plain = [*function.all(ast.Load), *function.all(ast.Store)]
    for access in plain:
        pointer = access.node.pointer
        name = access.slots[pointer.slot] if type(pointer) is ast.LocalRef else ""
        root = locals_.get(name)
        is_plain_slot = type(root) is Instruction and type(root.node) is ast.Alloca
        if is_plain_slot or is_traceable(root := root_of(access, pointer)):
            found.append((access, root))
    for kind in (ast.AtomicRmw, ast.CmpXchg, ast.VaArg):
        if kind in function.by_kind:
            found += [(access, None) for access in function.all(kind)]
    if calls := memory_intrinsics(function):
        found += [(call, None) for name, call in calls if "lifetime" not in name]
    return found


def original(holder: Instruction, value: ast.Value) -> Operand:
    """The operand that this one is an exact copy of; itself if there is none."""
    operand = Operand(holder, value)
    for _ in range(_MAX_COPIES):
        local = holder.function.definition(*operand)
        copied = _copied(local) if isinstance(local, Instruction) else None
        if copied is None:
            break
        operand = copied
    return operand


def is_same_value(holder: Instruction, one: ast.Value, other: ast.Value) -> bool:
    """Whether two operands are copies of one value, or loads of one address side by side."""
    if _identity(original(holder, one)) == _identity(original(holder, other)):
        return True
    first, second = (holder.function.defining(holder, value, ast.Load) for value in (one, other))
    if not first or not second or abs(first.index - second.index) != 1 or first.node.flags:
        return False
    return len({_identity(load.operand(load.node.pointer)) for load in (first, second)}) == 1


def _copied(instruction: Instruction) -> Operand | None:
    node = instruction.node
    if type(node) is ast.Load:
        store = source_of(cast(Load, instruction))
        return Operand(store, store.node.value) if store else None
    if type(node) is ast.Select and isinstance(node.condition, ast.Keyword | ast.Integer):
        chosen = constant_index(node.condition)
        if chosen is not None:
            return Operand(instruction, node.if_true if chosen else node.if_false)
    if type(node) is ast.Phi or type(node) is ast.Select:
        operands = merged_operands(instruction)
        return operands[0] if len({_identity(operand) for operand in operands}) == 1 else None
    if type(node) is ast.ExtractValue:
        return _inserted(instruction, node)
    if type(node) is ast.Cast and node.opcode == "inttoptr":
        inner = instruction.function.defining(instruction, node.operand, ast.Cast)
        if inner and inner.node.opcode == "ptrtoint" and node.operand.type is types.I64:
            return Operand(inner, inner.node.operand)
    return None


def _identity(operand: Operand) -> object:
    holder, value = operand
    if isinstance(value, ast.LocalRef | ast.GlobalRef):
        return holder[value]
    if isinstance(value, ast.Integer):
        return value.value
    return value.text if isinstance(value, ast.Keyword) else value


def _inserted(holder: Instruction, node: ast.ExtractValue) -> Operand | None:
    wanted, aggregate = [index.value for index in node.indices], node.aggregate
    for _ in range(_MAX_COPIES):
        insertion = holder.function.defining(holder, aggregate, ast.InsertValue)
        if insertion is None:
            break
        indices = [index.value for index in insertion.node.indices]
        if indices == wanted:
            return Operand(insertion, insertion.node.element)
        if indices[0] == wanted[0]:
            break
        holder, aggregate = insertion, insertion.node.aggregate
    return None


def undefined_word(value: ast.Node | None) -> str | None:
    """`undef` or `poison`, if it is one of them."""
    return value.text if type(value) is ast.Keyword and is_undefined(value) else None


def is_unreachable_marker(node: ast.Node) -> bool:
    """Whether it is the `store i1 true, ptr poison` that InstCombine leaves."""
    if type(node) is not ast.Store or node.value.type is not types.I1:
        return False
    return isinstance(node.value, ast.Keyword) and undefined_word(node.pointer) is not None


def is_null(value: ast.Node | None) -> bool:
    if isinstance(value, ast.Keyword):
        return value.text in ("null", "zeroinitializer")
    return isinstance(value, ast.Integer) and value.value == 0


def known_integer(holder: Instruction, value: ast.Value, depth: int = _MAX_DEPTH) -> int | None:
    """A scalar integer's value, read as unsigned."""
    type_ = value.type
    if not isinstance(type_, types.IntType) or type_.bits > _MAX_BITS:
        return None
    holder, value = original(holder, value)
    number = constant_index(value)
    local = holder.function.definition(holder, value)
    if depth and isinstance(local, Instruction):
        number = _fold(local, depth - 1)
    return None if number is None else number % (1 << type_.bits)


@per_function
def _fold(instruction: Instruction, depth: int) -> int | None:
    node = instruction.node
    if isinstance(node, ast.Cast) and node.opcode in ("zext", "sext", "trunc"):
        inner = known_integer(instruction, node.operand, depth)
        if inner is not None and node.opcode == "sext":
            return signed(inner, cast(types.IntType, node.operand.type).bits)
        return inner
    if isinstance(node, ast.Select):
        condition = known_integer(instruction, node.condition, depth)
        chosen = node.if_true if condition else node.if_false
        return None if condition is None else known_integer(instruction, chosen, depth)
    if not isinstance(node, ast.Binary | ast.Compare):
        return None
    if not isinstance(node.left.type, types.IntType):
        return _fold_null_test(instruction, node)
    bits, opcode = node.left.type.bits, node.opcode
    left = known_integer(instruction, node.left, depth)
    right = known_integer(instruction, node.right, depth)
    if opcode in ("and", "mul") and 0 in (left, right):
        return 0
    if left is None or right is None:
        cancels = opcode in ("sub", "xor") and len(set(map(_identity, instruction.operands))) == 1
        return 0 if cancels and not undefined_word(node.left) else None
    if isinstance(node, ast.Compare):
        predicate = node.predicate.text
        if predicate[0] == "s":
            left, right = signed(left, bits), signed(right, bits)
        compare = _COMPARISONS.get(predicate[-2:])
        return int(compare(left, right)) if compare else None
    if (opcode in ("shl", "lshr") and right >= bits) or (opcode[0] == "u" and right == 0):
        return None
    return _ARITHMETIC[opcode](left, right) if opcode in _ARITHMETIC else None


def _fold_null_test(instruction: Instruction, node: ast.Binary | ast.Compare) -> int | None:
    if not isinstance(node, ast.Compare) or node.predicate.text not in ("eq", "ne"):
        return None
    sides = [origin_of(instruction, side) for side in (node.left, node.right)]
    bases = [node_of(side.base) for side in sides]
    if not all(map(is_null, bases)) or any(side.offset != 0 for side in sides):
        return None
    # An `addrspacecast` need not keep null null: on AMDGPU, it can give all ones.
    left, right = (types.space_of(cast(ast.Value, base).type) for base in bases)
    return int(node.predicate.text == "eq") if left == right else None
