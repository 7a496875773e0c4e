"""Whether an address has the alignment that is claimed for it."""

from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import Access
from ll_lsp.analysis.named_calls import calls_by_name
from ll_lsp.analysis.offsets import Offset, Term, offset_of
from ll_lsp.analysis.pointers import Address, Base, is_definitive, name_of, node_of, object_size
from ll_lsp.analysis.producers import is_compiled
from ll_lsp.llvm import c_library, types
from ll_lsp.model import Argument, Function, Instruction, Module, as_call, per_function
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import ast

_DEFAULT_PREFERRED_ALIGNMENT = 8
_PLAIN_ALLOCATORS = c_library.UNINITIALISED_ALLOCATORS - {"@aligned_alloc"} | {
    "@calloc",
    "@realloc",
}


class Misalignment(NamedTuple):
    reason: str
    actual: int
    """What the address can be relied on to have."""
    start: Address
    """The object, with the constant part of the offset; None if aligning the object cannot help."""
    is_sure: bool


def misalignment(user: Instruction, access: Access, address: Address) -> Misalignment | None:
    base, claimed = address.base, access.alignment or 1
    own = alignment_of(user.module, base) if claimed > 1 else None
    if own is None or (
        address.offset is not None and common_alignment(own, address.offset) >= claimed
    ):
        return None
    # An alloca of variable size gets the stack's alignment, and MemorySanitizer relies on it.
    is_sure = (
        not isinstance(node_of(base), ast.Alloca) or object_size(user.module, base) is not None
    )
    name = f"`{name_of(base)}`"
    if address.offset is not None:
        actual = common_alignment(own, address.offset)
        what = f"offset {address.offset} of {name}" if address.offset else name
        reason = f"{what} is aligned only to {actual}"
        return Misalignment(reason, actual, address, is_sure)
    offset = offset_of(user, access.pointer)
    loose = [term for term in offset.terms if term.stride % claimed]
    actual = common_alignment(own, offset.constant, *(term.stride for term in offset.terms))
    start = Address(base, offset.constant)
    if offset.base is not base or actual >= claimed:
        return None
    if offset.is_complete and not loose:
        reason = f"this place in {name} is aligned only to {actual}, whatever the index"
    elif own < claimed and not _computes_with_addresses(user.function):
        reason = f"{name} is aligned only to {own}"
    elif _may_be_any_element(user, access, offset, loose):
        reason = f"an element of {name} at an arbitrary index is aligned only to {actual}"
        start = Address(base, None)
    else:
        return None
    return Misalignment(reason, actual if offset.is_complete else 1, start, is_sure)


def alignment_of(module: Module, base: Base) -> int | None:
    """The most that an object can be relied on to have; None if it may have more."""
    node = node_of(base)
    if isinstance(node, ast.Alloca | ast.Variable):
        return _of_definition(module, node)
    if isinstance(base, Argument) and "byval" in base.attributes:
        align = base.attributes.keyword("align")
        return align.numbers[0].value if align and align.numbers else None
    call = as_call(base)
    if (
        call
        and call.callee_name in _PLAIN_ALLOCATORS
        and "align" not in contracts.of_call(call).result
    ):
        is_from_library = call.callee and call.callee.header.node.is_declaration
        if is_from_library and not _computes_with_addresses(call.function):
            return c_library.MALLOC_ALIGNMENT
    return None


def _of_definition(module: Module, node: ast.Alloca | ast.Variable) -> int | None:
    if isinstance(node, ast.Variable) and not is_definitive(node):
        return None
    if node.align:
        return node.align.literal.value
    type_ = node.allocated.type if isinstance(node, ast.Alloca) else node.value_type
    size = size_of(module, type_)
    if size is None or (isinstance(node, ast.Variable) and size.stored > 16):
        return size and max(size.preferred_alignment, 16)
    while isinstance(type_, types.ArrayType):
        type_ = type_.element
    element = size_of(module, type_) or size
    is_small = not module.resolve(type_).parts and element.stored < _DEFAULT_PREFERRED_ALIGNMENT
    return max(size.preferred_alignment, 1 if is_small else _DEFAULT_PREFERRED_ALIGNMENT)


def common_alignment(alignment: int, *offsets: int) -> int:
    return min([alignment, *(offset & -offset for offset in offsets if offset)])


@per_function
def _computes_with_addresses(function: Function) -> bool:
    """Whether it may round a pointer up, or test how it is aligned."""
    casts = (cast.node.opcode for cast in function.all(ast.Cast))
    return any(opcode.startswith("ptrto") for opcode in casts) or any(
        name.startswith(("@llvm.ptrmask", "@llvm.assume")) for name in calls_by_name(function)
    )


def _may_be_any_element(
    user: Instruction, access: Access, offset: Offset, loose: list[Term]
) -> bool:
    """Whether it accesses one element by an index that comes from outside, and is never tested.

    An optimiser may know more of an index than the function shows.
    """
    if len(loose) != 1 or not offset.is_complete or is_compiled(user.function):
        return False
    index = loose[0].operand.definition
    if not isinstance(index, Argument) or not access.size or access.size > loose[0].stride:
        return False
    return not any(each.opcode in ("and", "urem", "srem", "trunc") for each in index.users)
