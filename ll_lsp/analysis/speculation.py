"""Whether an instruction is harmless where it was not meant to run, like LLVM's
`isSafeToSpeculativelyExecute`."""

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import definite_accesses
from ll_lsp.analysis.pointers import Base, address_of, node_of, object_size
from ll_lsp.llvm import types
from ll_lsp.model import Argument, Instruction, Module, as_call, attribute_arguments
from ll_lsp.model.constants import signed, unsigned_value
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast

KEPT_METADATA = frozenset({"!dbg", "!annotation", "!range", "!nonnull", "!align", "!fpmath"})
"""Any other attachment may make it undefined behaviour to run an instruction in a new place."""

_DIVISIONS = ("udiv", "urem", "sdiv", "srem")
_DEMANDING = frozenset({"noundef", "dereferenceable", "dereferenceable_or_null"})
_SANITIZERS = frozenset({"sanitize_address", "sanitize_hwaddress", "sanitize_thread"})


def is_speculatable(instruction: Instruction) -> bool:
    """It assumes that the instruction writes nothing, and keeps only the `KEPT_METADATA`."""
    node = instruction.node
    if isinstance(node, ast.Binary) and node.opcode in _DIVISIONS:
        divisor, type_ = unsigned_value(node.right), node.right.type
        if not divisor or not isinstance(type_, types.IntType):
            return False
        return node.opcode.startswith("u") or signed(divisor, type_.bits) != -1
    if call := as_call(instruction):
        contract = contracts.of_call(call)
        demands = contract.result.union(*contract.parameters) & _DEMANDING
        return "speculatable" in contract.properties and not demands
    if isinstance(node, ast.Load):
        is_checked = contracts.of_function(instruction.function).properties & _SANITIZERS
        return not is_checked and _is_dereferenceable(instruction)
    return True


def _is_dereferenceable(load: Instruction) -> bool:
    (access,) = definite_accesses(load)
    base, offset = address_of(load, access.pointer)
    size, alignment = _extent(load.module, base)
    if offset is None or not access.size or not access.alignment:
        return False
    is_aligned = alignment >= access.alignment and offset % access.alignment == 0
    return is_aligned and 0 <= offset <= size - access.size


def _extent(module: Module, base: Base) -> tuple[int, int]:
    """How many bytes can surely be read, and how they are aligned."""
    node = node_of(base)
    if isinstance(base, Argument):
        count, align = map(base.attributes.keyword, ("dereferenceable", "align"))
        size = count and attribute_arguments.readable(attribute_arguments.byte_count, count)
        return size or 0, align.numbers[0].value if align and align.numbers else 1
    if isinstance(node, ast.Variable) and node.linkage != "extern_weak":
        own = size_of(module, node.value_type)
        size = own and own.stored
    elif isinstance(base, Instruction) and isinstance(node, ast.Alloca) and not base.block.index:
        own, size = size_of(module, node.allocated.type), object_size(module, base)
    else:
        return 0, 1
    return size or 0, node.align.literal.value if node.align else own.alignment if own else 1
