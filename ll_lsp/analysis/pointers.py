"""The objects that pointers are derived from, as far as arithmetic and casts show."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.llvm import types
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.opcodes import POINTER_CASTS
from ll_lsp.model import Argument, Block, Instruction, Local, Module, Operand, derived
from ll_lsp.model.constants import unsigned_value
from ll_lsp.model.memos import memo_of, per_function
from ll_lsp.model.sizes import BEYOND_MEMORY, size_of
from ll_lsp.syntax import Statement, ast

Base = Argument | Statement | ast.Keyword | ast.Integer | ast.BlockAddress | None
"""An argument, an instruction, a global or a constant address; None if nothing is known."""

_SAME_ADDRESS = (
    "@llvm.threadlocal.address",
    "@llvm.launder.invariant.group",
    "@llvm.strip.invariant.group",
)
_MAX_ALIASES = 16
_MAX_MERGES = 24


class Address(NamedTuple):
    base: Base
    offset: int | None = 0
    """In bytes; None if it is not constant."""

    def plus(self, offset: int | None) -> "Address":
        if offset == 0:
            return self
        known = offset is not None and self.offset is not None
        return Address(self.base, (self.offset or 0) + (offset or 0) if known else None)


UNKNOWN = Address(None, None)


def address_of(user: Instruction, value: ast.Value) -> Address:
    """Looks through `getelementptr`, pointer casts and aliases."""
    function = user.block.function
    holder: Statement = user
    module = function.module
    memo = memo_of(module)
    pending: list[tuple[Local | None, int | None]] = []
    aliases = 0
    while True:
        local = None
        source: Statement = holder
        if type(value) is ast.LocalRef:
            local = function.locals.get(holder.slots[value.slot])
            if found := memo.get(local):
                break
            if local is None or isinstance(local, Block):
                found = UNKNOWN
                break
            step = None if isinstance(local, Argument) else derivation(local)
            if step is None or isinstance(local, Argument):
                found = memo[local] = Address(local)
                break
            memo[local] = UNKNOWN  # In an unreachable block, a pointer may derive from itself.
            source = local
        elif isinstance(value, ast.GlobalRef):
            entity = module.find(holder.slots[value.slot], ast.Global)
            node = entity.node if entity else None
            if entity is None or not isinstance(node, ast.Alias):
                found = Address(entity)
                break
            aliases += 1
            if node.keyword.text != "alias" or node.linkage in REPLACEABLE:
                aliases = _MAX_ALIASES
            source, step = entity, (node.target, 0) if aliases < _MAX_ALIASES else None
        elif isinstance(value, ast.ConstantExpression):
            step = step_of(module, value.operation)
        else:
            is_constant = isinstance(value, ast.Keyword | ast.Integer | ast.BlockAddress)
            found = Address(value) if is_constant else UNKNOWN  # type: ignore[arg-type]
            break
        if step is None:
            found = UNKNOWN
            break
        holder, value = source, step[0]
        pending.append((local, step[1]))
    address: Address = found
    for local, offset in reversed(pending):
        address = address.plus(offset)
        if local:
            memo[local] = address
    return address


def root_of(holder: Instruction, value: ast.Value) -> Local | None:
    """A quick look through `getelementptr` and casts, without offsets. None for a constant."""
    locals_ = holder.block.function.locals
    for _ in range(_MAX_ALIASES):
        if type(value) is not ast.LocalRef:
            break
        local = locals_.get(holder.slots[value.slot])
        if type(local) is not Instruction:
            return local
        holder, node = local, local.node
        if type(node) is ast.GetElementPtr:
            value = node.pointer
        elif type(node) is ast.Cast and node.opcode in POINTER_CASTS:
            value = node.operand
        else:
            return local
    return None


def derivation(instruction: Instruction) -> tuple[ast.Value, int | None] | None:
    """The operand whose object an instruction's result points into, and the distance from it."""
    node = instruction.node
    if type(node) is ast.GetElementPtr or type(node) is ast.Cast:
        return step_of(instruction.module, node)
    if type(node) is ast.Call and node.arguments:
        name = instruction.callee_name
        if name.startswith(_SAME_ADDRESS):
            return node.arguments[0].value, 0
        if name.startswith("@llvm.ptrmask"):
            return node.arguments[0].value, None
    return None


def step_of(module: Module, node: ast.Instruction) -> tuple[ast.Value, int | None] | None:
    """The `derivation` of a `getelementptr` or a cast."""
    if isinstance(node, ast.GetElementPtr):
        return node.pointer, constant_offset(module, node)
    if isinstance(node, ast.Cast):
        opcode, operand = node.opcode, node.operand
        if opcode in POINTER_CASTS and isinstance(node.to.type, types.PointerType):
            return operand, 0
        if opcode == "inttoptr" and isinstance(operand, ast.Integer | ast.Keyword):
            return operand, 0
    return None


@derived
def constant_offset(module: Module, node: ast.GetElementPtr) -> int | None:
    operand_types = {type(operand.type) for operand in (node.pointer, *node.indices)}
    steps = None if types.VectorType in operand_types else steps_of(module, node)
    return steps.constant if steps and not steps.variable else None


def node_of(base: Base) -> ast.Node | None:
    return base.node if isinstance(base, Statement | Argument) else base


def merged_operands(base: Base) -> list[Operand]:
    """What a phi or a select chooses between; nothing for anything else."""
    if not isinstance(base, Instruction):
        return []
    node = base.node
    if type(node) is ast.Phi:
        return [Operand(base, entry.value) for entry in node.entries]
    if type(node) is ast.Select:
        return [Operand(base, node.if_true), Operand(base, node.if_false)]
    return []


def objects_of(base: Base) -> list[Base]:
    """Every base that this one may stand for, through phis and selects. None among them is any."""
    return _objects_of(base) if isinstance(base, Instruction) else [base]


@per_function
def _objects_of(base: Instruction) -> list[Base]:
    objects = list(each_object(base))
    return [None] if None in objects else objects


def each_object(base: Base) -> Iterator[Base]:
    """The `objects_of` a base one by one, for a caller that can stop early."""
    seen, pending = {base}, [base]
    while pending:
        current = pending.pop()
        if type(current) is not Instruction or type(current.node) not in (ast.Phi, ast.Select):
            yield current
            continue
        fresh = [inner for inner in _merged_bases(current) if inner not in seen]
        seen.update(fresh)
        if len(seen) > _MAX_MERGES:
            yield None
            return
        pending += reversed(fresh)


@per_function
def _merged_bases(merge: Instruction) -> dict[Base, None]:
    return {address_of(*operand).base: None for operand in merged_operands(merge)}


def object_size(module: Module, base: Base) -> int | None:
    """The size of a fixed-size alloca, or of a variable that no other module can make larger."""
    node = node_of(base)
    if isinstance(node, ast.Alloca):
        count = unsigned_value(node.count) if node.count else 1
        size = size_of(module, node.allocated.type)
    elif isinstance(node, ast.Variable) and is_definitive(node):
        count, size = 1, size_of(module, node.value_type)
    else:
        return None
    if size is None or size.scalable or count is None or count >= BEYOND_MEMORY // 2:
        return None
    return size.allocated * count


def is_definitive(variable: ast.Variable) -> bool:
    """Whether the program is sure to use this definition, or one like it."""
    return not variable.is_declaration and variable.linkage not in (*REPLACEABLE, "appending")


def is_constant(base: Base) -> bool:
    node = node_of(base)
    return isinstance(node, ast.Variable) and node.keyword.text == "constant"


def name_of(base: Base) -> str | None:
    """The name of an argument, an instruction or a global."""
    if isinstance(base, Argument | Instruction):
        return base.name
    if isinstance(base, Statement) and isinstance(base.node, ast.Definition):
        return base[base.node.name]
    return None
