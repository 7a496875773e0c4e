"""How a call differs from the function that it calls."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.llvm import conventions, intrinsics, upgrades
from ll_lsp.llvm.types import VOID, FunctionType, Type
from ll_lsp.model import Callee, Instruction, Module, derived
from ll_lsp.model.attributes import carriers
from ll_lsp.model.intrinsic_calls import is_consistent
from ll_lsp.model.sizes import size_of
from ll_lsp.syntax import Form, ast, names, per_form

RESULT = -1
"""The position that stands for the result."""

EXTENSIONS = ("zeroext", "signext")
ABI_ATTRIBUTES = (
    *EXTENSIONS,
    *("byval", "byref", "sret", "inalloca", "preallocated", "inreg", "nest"),
    *("swiftself", "swiftasync", "swifterror"),
)
"""The attributes that change how a value is passed."""

_NO_PROTOTYPE = FunctionType(VOID, (), False)


class Kind(Enum):
    CONVENTION = auto()
    MISSING_ARGUMENT = auto()
    """Its position is the parameter's."""
    SURPLUS_ARGUMENT = auto()
    ARGUMENT_TYPE = auto()
    RESULT_TYPE = auto()
    FUNCTION_TYPE = auto()
    """The arguments fit, but the call is variadic where the callee is not, or the reverse."""
    ATTRIBUTE = auto()


class Mismatch(NamedTuple):
    kind: Kind
    position: int = RESULT
    at_call: ast.Attribute | None = None
    at_callee: ast.Attribute | None = None
    harmless: bool = False
    """Whether compilers write this themselves, and code generation gets it right."""


def mismatches(call: Instruction[ast.Call], callee: Callee) -> list[Mismatch]:
    if _interface(call.form) == _interface(callee.header.form):
        return []
    header = callee.header.node
    exact = needs_exact_type(call)
    found = _compare(call.module, call.node, header, callee.direct, exact)
    if not found:
        return found
    name = names.bare(callee.name)
    if name.startswith(intrinsics.PREFIX) and _is_intrinsic(call.module, name):
        return [m for m in found if m.kind not in (Kind.CONVENTION, Kind.ATTRIBUTE)]
    if name == "_CxxThrowException":
        # clang declares it `x86_stdcallcc` and calls it without. It never returns to pop anything.
        return [m._replace(harmless=True) if m.kind is Kind.CONVENTION else m for m in found]
    if exact or not is_consistent(call.node) or name.startswith(intrinsics.PREFIX):
        return found
    if _takes_any_signature(call, callee, name):
        return [m for m in found if m.kind is Kind.CONVENTION]
    if header.is_declaration and header.signature.variadic and not header.parameters:
        # C's `int f();` says nothing of the arguments.
        return [m for m in found if m.kind in (Kind.CONVENTION, Kind.RESULT_TYPE)]
    return found


@per_form
def _interface(form: Form) -> tuple[object, ...]:
    """All that `_compare` looks at in a call or a header. For most calls, the two are equal."""
    node = form.node
    assert isinstance(node, ast.Call | ast.FunctionHeader)
    items = carriers(node)
    if node.signature.variadic:
        items = items[: len(node.signature.parameters)]
    marks = [
        (index, attribute.name, attribute.type_ref and attribute.type_ref.type)
        for index, written in enumerate([node.result_attributes, *[i.attributes for i in items]])
        for attribute in written
        if type(attribute) is ast.Attribute and attribute.name in ABI_ATTRIBUTES
    ]
    return convention_of(node), node.signature, [item.type_ref.type for item in items], marks


def _is_intrinsic(module: Module, name: str) -> bool:
    release = module.release
    return intrinsics.lookup(name, release) is not None or upgrades.is_old_name(name, release)


def needs_exact_type(call: Instruction[ast.Call]) -> bool:
    """Whether the call's type is not its callee's, where typed pointers make LLVM compare them."""
    target = call.node.callee
    if not call.module.typed_pointers or not isinstance(target, ast.GlobalRef):
        return False
    named = call.module.find(call[target], ast.Global)
    return named is not None and named.node.value_type is not call.node.signature


def convention_of(node: ast.Call | ast.FunctionHeader) -> int:
    return node.convention.number if node.convention else conventions.C


def surplus_positions(
    longer: int, shorter: int, affinity: Callable[[int, int], float]
) -> list[int]:
    """Which items of a longer list to leave out so that the rest pair best with a shorter one.

    `affinity(in_longer, in_shorter)` scores a pair. In a tie, the later items are left out.
    """
    spare = longer - shorter
    best: list[tuple[float, tuple[int, ...]]] = [(0, tuple(range(n))) for n in range(spare + 1)]
    for item in range(shorter):
        for skipped in range(spare + 1):
            score, left_out = best[skipped]
            best[skipped] = score + affinity(item + skipped, item), left_out
            if skipped and best[skipped - 1][0] >= best[skipped][0]:
                score, left_out = best[skipped - 1]
                best[skipped] = score, (*left_out, item + skipped)
    return list(best[spare][1])


def _takes_any_signature(call: Instruction[ast.Call], callee: Callee, name: str) -> bool:
    """Whether the callee's signature is a stand-in, which says nothing of how to call it."""
    header = callee.header.node
    if call.node.argument_list.ellipsis or name.startswith(("objc_msgSend", "objc_msg_lookup")):
        return True
    # A naked function's assembly takes its arguments from wherever the caller left them.
    if '"thunk"' in callee.function_attributes or "naked" in callee.function_attributes:
        return True
    # What clang writes for a C++ function whose types are still incomplete.
    incomplete = header.signature is _NO_PROTOTYPE and name.startswith(("_Z", "?"))
    return header.is_declaration and incomplete and not name.endswith("v")


@derived
def _compare(
    module: Module, call: ast.Call, header: ast.FunctionHeader, direct: bool, exact: bool
) -> list[Mismatch]:
    found = []
    ours, theirs = convention_of(call), convention_of(header)
    if ours != theirs:
        found.append(Mismatch(Kind.CONVENTION, harmless=conventions.may_be_alike(ours, theirs)))
    in_signature = _compare_signatures(call, header, exact or not is_consistent(call))
    found += in_signature
    if not any(m.kind in (Kind.MISSING_ARGUMENT, Kind.SURPLUS_ARGUMENT) for m in in_signature):
        mistyped = {m.position for m in in_signature if m.kind is not Kind.FUNCTION_TYPE}
        in_attributes = _compare_attributes(module, call, header, direct)
        found += [m for m in in_attributes if m.position not in mistyped]
    return found


def _compare_signatures(call: ast.Call, header: ast.FunctionHeader, exact: bool) -> list[Mismatch]:
    def same(one: Type, other: Type) -> bool:
        return one is other if exact else one.erased is other.erased

    given, wanted = [argument.type_ref.type for argument in call.arguments], header.signature
    parameters = wanted.parameters
    if len(given) < len(parameters):
        left_out = surplus_positions(
            len(parameters), len(given), lambda p, a: same(parameters[p], given[a])
        )
        found = [Mismatch(Kind.MISSING_ARGUMENT, index) for index in left_out]
    elif len(given) > len(parameters) and not wanted.variadic:
        left_out = surplus_positions(
            len(given), len(parameters), lambda a, p: same(parameters[p], given[a])
        )
        found = [Mismatch(Kind.SURPLUS_ARGUMENT, index) for index in left_out]
    else:
        pairs = enumerate(zip(given, parameters, strict=False))
        found = [Mismatch(Kind.ARGUMENT_TYPE, index) for index, pair in pairs if not same(*pair)]
    if not same(call.signature.result, wanted.result):
        found.append(Mismatch(Kind.RESULT_TYPE))
    if not found and not same(call.signature, wanted):
        # A call through C's `int f();` is marked variadic, but passes every argument as fixed.
        unprototyped = call.signature.variadic and len(call.signature.parameters) == len(given)
        harmless = unprototyped and not wanted.variadic and not exact
        found.append(Mismatch(Kind.FUNCTION_TYPE, harmless=harmless))
    return found


def _compare_attributes(
    module: Module, call: ast.Call, header: ast.FunctionHeader, direct: bool
) -> Iterator[Mismatch]:
    passed = enumerate(zip(call.arguments, header.parameters, strict=False))
    pairs = [(i, _abi(given.attributes), _abi(taken.attributes)) for i, (given, taken) in passed]
    pairs.append((RESULT, _abi(call.result_attributes), _abi(header.result_attributes)))
    bare = header.is_declaration and not any(theirs for _, _, theirs in pairs)
    for index, ours, theirs in pairs:
        only_ours = [a for name, a in ours.items() if not _agree(module, a, theirs.get(name))]
        only_theirs = [a for name, a in theirs.items() if not _agree(module, a, ours.get(name))]
        if only_ours and only_theirs:
            yield Mismatch(Kind.ATTRIBUTE, index, only_ours.pop(0), only_theirs.pop(0))
        for attribute in only_ours:
            # An argument that is extended needlessly does no harm; a result that is not, does.
            needless = attribute.name in EXTENSIONS and (index != RESULT or header.is_declaration)
            yield Mismatch(Kind.ATTRIBUTE, index, attribute, None, needless or bare)
        for attribute in only_theirs:
            inherited = attribute.name in EXTENSIONS and (direct or index == RESULT)
            yield Mismatch(Kind.ATTRIBUTE, index, None, attribute, inherited)


def _abi(written: ast.Attributes) -> dict[str, ast.Attribute]:
    return {a.name: a for a in written if isinstance(a, ast.Attribute) and a.name in ABI_ATTRIBUTES}


def _agree(module: Module, one: ast.Attribute, other: ast.Attribute | None) -> bool:
    """Linking renames types, so it is enough that they take the same room."""
    if other is None:
        return False
    if one.type_ref is None or other.type_ref is None or one.type_ref.type is other.type_ref.type:
        return True
    sizes = size_of(module, one.type_ref.type), size_of(module, other.type_ref.type)
    return sizes[0] is None or sizes[1] is None or sizes[0].allocated == sizes[1].allocated
