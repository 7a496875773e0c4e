"""The orderings and types of atomic operations.

Mirrors `LLParser::parseLoad`, `parseStore`, `parseFence`, `parseCmpXchg`, `parseAtomicRMW` and
`Verifier::checkAtomicMemAccessSize`.
"""

from ll_lsp.checking import Findings, Rule, Severity, form_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import accessed_type, at_type, in_function, type_of
from ll_lsp.llvm import ALL, Releases, features, types
from ll_lsp.llvm.releases import NONE
from ll_lsp.model import Module
from ll_lsp.model.sizes import bits_of
from ll_lsp.syntax import ast

INVALID_ATOMIC = Rule(
    "invalid-atomic",
    Severity.ERROR,
    "Reports an atomic operation with an ordering or a type that it cannot have.",
    why="A load cannot release and a store cannot acquire. Hardware is atomic only for whole "
    "bytes, in sizes that are powers of two.",
    bad=in_function("ptr %p", "%v = load atomic i32, ptr %p release, align 4"),
    good=in_function("ptr %p", "%v = load atomic i32, ptr %p acquire, align 4"),
    fix="Changes to the nearest ordering that is allowed. Unsafe: it guesses at the protocol.",
)

# The orderings that each cannot have, with the nearest that it can.
_LOAD = {"release": "acquire", "acq_rel": "acquire"}
_STORE = {"acquire": "release", "acq_rel": "release"}
_UPDATE = {"unordered": "monotonic"}
_FENCE = {"unordered": "seq_cst", "monotonic": "seq_cst"}
_FAILURE = {**_UPDATE, "release": "monotonic", "acq_rel": "acquire"}

_STRENGTH = {"monotonic": 1, "acquire": 2, "release": 2, "acq_rel": 3, "seq_cst": 4}
_SCALARS = (types.IntType, types.FloatType, types.PointerType)


@form_check(INVALID_ATOMIC, on=(ast.Load, ast.Store))
@first_fault(Stage.OPERATION)
def access(module: Module, node: ast.Load | ast.Store) -> Findings:
    if node.atomicity is None:
        return
    what, ref = f"an atomic `{node.opcode}`", accessed_type(node)
    refused = _LOAD if isinstance(node, ast.Load) else _STORE
    yield from _ordering(node.atomicity.orderings[0], what, refused)
    if not isinstance(ref.type, _SCALARS):
        releases = ALL - features.ATOMIC_VECTORS if isinstance(ref.type, types.VectorType) else ALL
        yield INVALID_ATOMIC.at(ref, f"{what} cannot be of {show(ref.type)}", releases=releases)
    yield from _size(module, ref, ref.type)


@form_check(INVALID_ATOMIC, on=ast.Fence)
@first_fault(Stage.OPERATION)
def fence(module: Module, node: ast.Fence) -> Findings:
    return _ordering(node.atomicity.orderings[0], "a `fence`", _FENCE)


@form_check(INVALID_ATOMIC, on=ast.CmpXchg)
@first_fault(Stage.OPERATION)
def exchange(module: Module, node: ast.CmpXchg) -> Findings:
    success, failure = node.atomicity.orderings
    type_, place = type_of(node.expected), at_type(node.expected)
    yield from _ordering(success, "`cmpxchg`", _UPDATE)
    yield from _ordering(failure, "a failed `cmpxchg`, which only loads,", _FAILURE)
    if _STRENGTH.get(failure.text, 0) > _STRENGTH.get(success.text, 0):
        message = "the ordering for failure cannot be stronger than that for success"
        yield INVALID_ATOMIC.at(failure, message, releases=ALL - features.ANY_FAILURE_ORDERING)
    if not isinstance(type_, types.IntType | types.PointerType):
        message = f"`cmpxchg` works on integers and pointers, not {show(type_)}"
        yield INVALID_ATOMIC.at(place, message)
    yield from _size(module, place, type_)


@form_check(INVALID_ATOMIC, on=ast.AtomicRmw)
@first_fault(Stage.OPERATION)
def update(module: Module, node: ast.AtomicRmw) -> Findings:
    operation, type_, place = node.operation.text, type_of(node.value), at_type(node.value)
    yield from _ordering(node.atomicity.orderings[0], "`atomicrmw`", _UPDATE)
    if node.has("elementwise"):
        yield from _ordering(node.atomicity.orderings[0], "`elementwise`", {"seq_cst": "acq_rel"})
        if not isinstance(type_, types.VectorType) or type_.scalable:
            yield INVALID_ATOMIC.at(place, f"`elementwise` needs a fixed vector, not {show(type_)}")
    if releases := _refusing(operation, type_.scalar if node.has("elementwise") else type_):
        message = f"`atomicrmw {operation}` cannot work on {show(type_)}"
        other = operation[1:] if operation[0] == "f" else "f" + operation
        has_twin = operation.removeprefix("f") in ("add", "sub", "max", "min")
        mends = [other] if has_twin and module.release not in _refusing(other, type_) else []
        fixes = changes_to(node.operation, *mends)
        yield INVALID_ATOMIC.at(place, message, releases=releases, fixes=fixes)
    yield from _size(module, place, type_)


def _refusing(operation: str, type_: types.Type) -> Releases:
    if operation == "xchg":
        added = {
            types.IntType: NONE,
            types.FloatType: ALL - features.FLOAT_XCHG,
            types.PointerType: ALL - features.POINTER_XCHG,
        }
        return added.get(type(type_), ALL)
    if isinstance(type_.scalar, types.ByteType):
        return ALL
    if not operation.startswith("f"):
        if isinstance(type_, types.VectorType) and isinstance(type_.element, types.IntType):
            return ALL if type_.scalable else ALL - features.INTEGER_VECTOR_ATOMICRMW
        return NONE if isinstance(type_, types.IntType) else ALL
    if not isinstance(type_.scalar, types.FloatType):
        return ALL
    if isinstance(type_, types.VectorType):
        return ALL if type_.scalable else ALL - features.VECTOR_ATOMICRMW
    return NONE


def _ordering(word: ast.Word, what: str, refused: dict[str, str]) -> Findings:
    if word.text in refused:
        message = f"{what} cannot be `{word.text}`"
        yield INVALID_ATOMIC.at(word, message, fixes=changes_to(word, refused[word.text]))


def _size(module: Module, place: ast.Node, type_: types.Type) -> Findings:
    bits = bits_of(module.layout, type_)
    if bits is not None and (bits < 8 or bits.bit_count() != 1):
        message = f"an atomic's size is 8, 16, 32… bits, and {show(type_)} has {bits}"
        yield INVALID_ATOMIC.at(place, message)
