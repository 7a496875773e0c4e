"""The orderings and types of atomic operations."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, form_check
from ll_lsp.checking.finding import Finding, Fix
from ll_lsp.checking.wording import show
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm import features, types
from ll_lsp.llvm.releases import ALL, NONE, Releases
from ll_lsp.model.module import Module
from ll_lsp.model.sizes import bits_of
from ll_lsp.rules.instructions.codes import INVALID_ALIGNMENT, INVALID_ATOMIC, INVALID_OPERAND
from ll_lsp.rules.instructions.shared import (
    address,
    at_type,
    change,
    first_fault,
    pointee,
    same_type,
    type_of,
)
from ll_lsp.syntax import ast

# The orderings that each cannot have, with the nearest that it can.
_LOAD = {"release": "acquire", "acq_rel": "acquire"}
_STORE = {"acquire": "release", "acq_rel": "release"}
_UPDATE = {"unordered": "monotonic"}
_FENCE = {"unordered": "seq_cst", "monotonic": "seq_cst"}
_FAILURE = {**_UPDATE, "release": "monotonic", "acq_rel": "acquire"}

_STRENGTH = {"monotonic": 1, "acquire": 2, "release": 2, "acq_rel": 3, "seq_cst": 4}
_SCALARS = (types.IntType, types.FloatType, types.PointerType)


def access_faults(
    module: Module, node: ast.Load | ast.Store, atomicity: ast.Atomicity, ref: ast.TypeRef
) -> Iterator[Finding]:
    what = f"an atomic `{node.opcode}`"
    refused = _LOAD if isinstance(node, ast.Load) else _STORE
    yield from _ordering(atomicity.orderings[0], what, refused)
    if not isinstance(ref.type, _SCALARS):
        releases = ALL - features.ATOMIC_VECTORS if isinstance(ref.type, types.VectorType) else ALL
        yield INVALID_ATOMIC.at(ref, f"{what} cannot be of {show(ref.type)}", releases=releases)
    yield from _size(module, ref, ref.type)
    if node.align is None:
        size = (bits_of(module.layout, ref.type) or 8) // 8
        edit = Edit(ast.between(atomicity.end, atomicity.end), f", align {size}")
        fix = Fix(f"Add `align {size}`", [edit])
        yield INVALID_ALIGNMENT.at(atomicity, f"{what} needs an `align`", fixes=lambda: [fix])


@form_check(INVALID_ATOMIC, on=ast.Fence)
@first_fault
def fence(module: Module, node: ast.Fence) -> Findings:
    return _ordering(node.atomicity.orderings[0], "a `fence`", _FENCE)


@form_check(INVALID_OPERAND, INVALID_ATOMIC, on=ast.CmpXchg)
@first_fault
def exchange(module: Module, node: ast.CmpXchg) -> Findings:
    success, failure = node.atomicity.orderings
    type_, place = type_of(node.expected), at_type(node.expected)
    yield from address(node, node.pointer)
    yield from _ordering(success, "`cmpxchg`", _UPDATE)
    yield from _ordering(failure, "a failed `cmpxchg`, which only loads,", _FAILURE)
    if _STRENGTH.get(failure.text, 0) > _STRENGTH.get(success.text, 0):
        message = "the ordering for failure cannot be stronger than that for success"
        yield INVALID_ATOMIC.at(failure, message, releases=ALL - features.ANY_FAILURE_ORDERING)
    yield from same_type(node.replacement, type_, "like the value that is compared")
    if not isinstance(type_, types.IntType | types.PointerType):
        message = f"`cmpxchg` works on integers and pointers, not {show(type_)}"
        yield INVALID_ATOMIC.at(place, message)
    yield from _size(module, place, type_)
    yield from pointee(node.pointer, node.expected.type_ref)


@form_check(INVALID_OPERAND, INVALID_ATOMIC, on=ast.AtomicRmw)
@first_fault
def update(module: Module, node: ast.AtomicRmw) -> Findings:
    operation, type_, place = node.operation.text, type_of(node.value), at_type(node.value)
    yield from address(node, node.pointer)
    yield from _ordering(node.atomicity.orderings[0], "`atomicrmw`", _UPDATE)
    if releases := _refusing(operation, type_.scalar if node.has("elementwise") else type_):
        message = f"`atomicrmw {operation}` cannot work on {show(type_)}"
        other = operation[1:] if operation[0] == "f" else "f" + operation
        has_twin = operation.removeprefix("f") in ("add", "sub", "max", "min")
        mends = [other] if has_twin and module.release not in _refusing(other, type_) else []
        fixes = change(node.operation, *mends)
        yield INVALID_ATOMIC.at(place, message, releases=releases, fixes=fixes)
    yield from _size(module, place, type_)
    yield from pointee(node.pointer, node.value.type_ref)


def _refusing(operation: str, type_: types.Type) -> Releases:
    if operation == "xchg":
        added = {
            types.IntType: NONE,
            types.FloatType: ALL - features.FLOAT_XCHG,
            types.PointerType: ALL - features.POINTER_XCHG,
        }
        return added.get(type(type_), ALL)
    if not operation.startswith("f"):
        return NONE if isinstance(type_, types.IntType) else ALL
    if not isinstance(type_.scalar, types.FloatType):
        return ALL
    if isinstance(type_, types.VectorType):
        return ALL if type_.scalable else ALL - features.VECTOR_ATOMICRMW
    return NONE


def _ordering(word: ast.Word, what: str, refused: dict[str, str]) -> Iterator[Finding]:
    if word.text in refused:
        message = f"{what} cannot be `{word.text}`"
        yield INVALID_ATOMIC.at(word, message, fixes=change(word, refused[word.text]))


def _size(module: Module, place: ast.Node, type_: types.Type) -> Iterator[Finding]:
    bits = bits_of(module.layout, type_)
    if bits is not None and (bits < 8 or bits.bit_count() != 1):
        message = f"an atomic's size is 8, 16, 32… bits, and {show(type_)} has {bits}"
        yield INVALID_ATOMIC.at(place, message)
