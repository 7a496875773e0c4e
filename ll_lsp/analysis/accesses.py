"""The memory that one instruction reads and writes."""

from functools import lru_cache
from typing import NamedTuple, cast

from ll_lsp import lazy
from ll_lsp.analysis import contracts
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import ANYTHING, BOTH, NOTHING, READ, WRITE, MemoryEffects
from ll_lsp.model import Function, Instruction, Module, attributes, derived, per_function
from ll_lsp.model.constants import unsigned_value
from ll_lsp.model.sizes import size_of
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_Plain = ast.Load | ast.Store | ast.AtomicRmw | ast.CmpXchg | ast.VaArg
_PLAIN_KINDS = (ast.Load, ast.Store, ast.AtomicRmw, ast.CmpXchg, ast.VaArg)
ACCESSING = (*_PLAIN_KINDS, ast.Call, ast.Fence)

_MEMORY_INTRINSIC = lazy.regex(
    r"@llvm\.(mem(?:cpy|move|set)|va_(?:start|copy|end)|lifetime\.(?:start|end)|stackrestore)\b"
)
_POINTER_ARGUMENTS = {
    "memcpy": (WRITE, READ),
    "memmove": (WRITE, READ),
    "memset": (WRITE,),
    "va_start": (WRITE,),
    "va_copy": (WRITE, READ),
    "va_end": (BOTH,),
    "stackrestore": (BOTH,),
}


class Access(NamedTuple):
    pointer: ast.Value
    mode: int
    size: int | None = None
    """In bytes from the pointer on. None if unknown: then it may be before the pointer too."""
    alignment: int | None = None
    """What the instruction claims of the pointer."""


class Footprint(NamedTuple):
    """All that an instruction may touch."""

    accesses: tuple[Access, ...] = ()
    beyond: MemoryEffects = NOTHING
    """What it may touch other than through its operands."""
    globals: tuple[tuple[str, int], ...] = ()
    """The variables that a callee's body is known to name, each with its mode."""

    @property
    def mode(self) -> int:
        mode = self.beyond.anywhere
        for access in self.accesses:
            mode |= access.mode
        for _, own in self.globals:
            mode |= own
        return mode


@per_function
def footprint(instruction: Instruction) -> Footprint:
    node = instruction.node
    if isinstance(node, ast.Broken | ast.Fence | ast.FuncletPad | ast.FuncletRet):
        return Footprint((), ANYTHING)
    if not isinstance(node, ast.Call):
        return Footprint(definite_accesses(instruction), _synchronised(node))
    name = memory_intrinsic(instruction.callee_name)
    if name in _POINTER_ARGUMENTS and name != "stackrestore":
        return Footprint(definite_accesses(instruction))
    contract = contracts.of_call(cast("Instruction[ast.Call]", instruction))
    accesses = [
        Access(argument.value, contract.through(index))
        for index, argument in enumerate(node.arguments)
        if isinstance(argument.type_ref.type.scalar, types.PointerType) and contract.through(index)
    ]
    return Footprint(tuple(accesses), contract.memory._replace(argument=0))


def _synchronised(node: ast.Node) -> MemoryEffects:
    """An ordered access lets other threads' writes show, and `va_arg` reads the caller's frame."""
    if isinstance(node, ast.VaArg):
        return MemoryEffects(0, 0, 0, READ)
    return MemoryEffects(0, 0, BOTH, BOTH) if is_ordered(node) else NOTHING


def is_ordered(node: ast.Node) -> bool:
    if not isinstance(node, ast.Load | ast.Store | ast.AtomicRmw | ast.CmpXchg | ast.Fence):
        return False
    return node.atomicity is not None and node.atomicity.orderings[0].text != "unordered"


def is_volatile(instruction: Instruction) -> bool:
    node = instruction.node
    if isinstance(node, ast.Call):
        is_transfer = memory_intrinsic(instruction.callee_name).startswith("mem")
        last = node.arguments[-1].value if is_transfer and node.arguments else None
        return last is not None and last.type is types.I1 and bool(constant_index(last))
    return isinstance(node, ast.Instruction) and node.has("volatile")


@per_function
def all_definite_accesses(function: Function) -> list[tuple[Instruction, Access]]:
    """The `definite_accesses` of a whole function, in no particular order."""
    found: list[tuple[Instruction, Access]] = []
    known: dict[ast.Node, Access] = {}
    for kind in _PLAIN_KINDS:
        for instruction in cast("list[Instruction[_Plain]]", function.all(kind)):
            node = instruction.node
            access = known.get(node)
            if access is None:
                access = known[node] = plain_access(function.module, node)
            found.append((instruction, access))
    for name, call in memory_intrinsics(function):
        if name in _POINTER_ARGUMENTS:
            found += [(call, access) for access in _intrinsic_accesses(call.node, name)]
    return found


@per_function
def memory_intrinsics(function: Function) -> list[tuple[str, Instruction[ast.Call]]]:
    """The calls for which `memory_intrinsic` has a name, in order."""
    calls = function.all(ast.Call)
    return [(n, call) for call in calls if (n := memory_intrinsic(call.callee_name))]


@lru_cache(maxsize=4096)
def memory_intrinsic(callee: str) -> str:
    """`memcpy`, `va_start`, `lifetime.end` and so on, for all variants; else empty."""
    match = _MEMORY_INTRINSIC.match(callee)
    return match[1] if match else ""


def definite_accesses(instruction: Instruction) -> tuple[Access, ...]:
    """What an instruction does access when it runs, as opposed to what a callee might."""
    node = instruction.node
    if isinstance(node, _PLAIN_KINDS):
        return (plain_access(instruction.module, node),)
    if isinstance(node, ast.Call):
        return _intrinsic_accesses(node, memory_intrinsic(instruction.callee_name))
    return ()


@derived
def plain_access(module: Module, node: _Plain) -> Access:
    if isinstance(node, ast.VaArg):
        return Access(node.list, BOTH)
    type_: types.Type | None
    if isinstance(node, ast.Load):
        mode, type_ = READ, node.type_ref.type
    elif isinstance(node, ast.CmpXchg):
        mode, type_ = BOTH, node.expected.type
    else:
        mode, type_ = WRITE if isinstance(node, ast.Store) else BOTH, node.value.type
    size = size_of(module, type_) if type_ else None
    alignment = node.align.literal.value if node.align else size.alignment if size else None
    stored = size.stored if size and not size.scalable else None
    return Access(node.pointer, mode, stored, alignment)


def _intrinsic_accesses(node: ast.Call, name: str) -> tuple[Access, ...]:
    arguments = node.arguments
    size = unsigned_value(arguments[2].value) if name.startswith("mem") and arguments[2:] else None
    if size == 0:
        return ()
    accesses = []
    for argument, mode in zip(arguments, _POINTER_ARGUMENTS.get(name, ()), strict=False):
        align = attributes.find(argument.attributes, "align")
        alignment = align.numbers[0].value if align and align.numbers else None
        accesses.append(Access(argument.value, mode, size and size % 2**64, alignment))
    return tuple(accesses)
