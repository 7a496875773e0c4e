"""Mirrors `Verifier::visitIntrinsicCall` and `Verifier::verifyStatepoint`."""

from ll_lsp.checking import Finding, Findings, Rule, Severity, intrinsic_check
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.llvm.types import FunctionType, PointerType, Type, VectorType
from ll_lsp.model import Instruction
from ll_lsp.model.intrinsic_calls import IntrinsicCall, intrinsic_call
from ll_lsp.model.operands import as_call, as_kind, is_keyword, is_null
from ll_lsp.model.type_facts import telling_apart
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare void @llvm.gcroot(ptr, ptr)
define void @f() {
  %root = alloca ptr
  call void @llvm.gcroot(ptr %root, ptr null)
  ret void
}"""

GARBAGE_COLLECTION = Rule(
    "garbage-collection",
    Severity.ERROR,
    "Reports a misuse of the intrinsics for garbage collection.",
    why="They need a function that names its collector. A statepoint must describe the call that "
    "it wraps, and `gc.result` and `gc.relocate` must agree with their statepoint. LLVM rejects "
    "the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("@f()", '@f() gc "shadow-stack"'),
)

_PATCH_BYTES, _TARGET, _COUNT, _FLAGS, _FIRST_ARGUMENT = range(1, 6)
_STATEPOINT = "@llvm.experimental.gc.statepoint"
_PROJECTIONS = ("@llvm.experimental.gc.result", "@llvm.experimental.gc.relocate")
_LIMITED_EFFECTS = ("readnone", "readonly", "argmemonly")
_MANAGED_SPACES = {"statepoint-example": 1, "coreclr": 1}


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc(root|read|write)|gc\.(statepoint|result)")
def collector(call: IntrinsicCall) -> Findings:
    header = call.function.node
    if header and not header.find("gc"):
        message = f'`{call.function.name}` must name its collector, with `gc "…"`, to call this'
        yield GARBAGE_COLLECTION.at(call.node.callee, message)


@intrinsic_check(GARBAGE_COLLECTION, name="gcroot")
def root(call: IntrinsicCall) -> Findings:
    found = call.operand(0).stripped()
    slot, description = as_kind(found, ast.Alloca), call.value(1)
    if found and not slot:
        yield GARBAGE_COLLECTION.at(call.value(0), "a root must be an `alloca`")
    elif isinstance(description, ast.LocalRef):
        yield GARBAGE_COLLECTION.at(description, "a root's description must be a constant")
    elif slot and is_null(description) and not isinstance(slot.node.allocated.type, PointerType):
        yield GARBAGE_COLLECTION.at(description, "a root that is no pointer needs a description")


def _wrapped_type(statepoint: IntrinsicCall) -> FunctionType | None:
    written, pointer = statepoint.attribute(_TARGET, "elementtype"), statepoint.type(_TARGET)
    wrapped = written.type_ref.type if written and written.type_ref else None
    if wrapped is None and isinstance(pointer, PointerType):
        wrapped = pointer.pointee
    return wrapped if isinstance(wrapped, FunctionType) else None


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc\.statepoint")
def statepoint(call: IntrinsicCall) -> Findings:
    if (call.integer(_PATCH_BYTES) or 0) < 0:
        message = "a number of bytes cannot be negative"
        yield GARBAGE_COLLECTION.at(call.value(_PATCH_BYTES), message)
    if call.integer(_FLAGS) not in (None, 0, 1, 2, 3):
        yield GARBAGE_COLLECTION.at(call.value(_FLAGS), "a statepoint's flags are from 0 to 3")
    if _limits_memory(call):
        message = "a collection may read and write any memory, so a statepoint cannot promise less"
        yield GARBAGE_COLLECTION.at(call.node.callee, message)
    wrapped = _wrapped_type(call)
    if wrapped is None or not call.attribute(_TARGET, "elementtype"):
        message = "the target needs `elementtype(…)` with the type of the function that is called"
        releases = features.STATEPOINT_ELEMENTTYPE if wrapped else ALL
        yield GARBAGE_COLLECTION.at(call.arguments[_TARGET], message, releases=releases)
    if wrapped and (finding := _wrapped_call(call, wrapped)):
        yield finding


def _limits_memory(call: IntrinsicCall) -> bool:
    attributes = call.statement.function_attributes
    if "memory" not in attributes:
        return any(name in attributes for name in _LIMITED_EFFECTS)
    memory = attributes.memory
    return not memory._replace(argument=0).anywhere or not memory.anywhere & WRITE


def _wrapped_call(call: IntrinsicCall, wrapped: FunctionType) -> Finding | None:
    count, needed = call.integer(_COUNT), len(wrapped.parameters)
    if count is None:
        return None
    if count < needed or (count > needed and not wrapped.variadic):
        message = f"`{wrapped}` cannot take {count} arguments"
        return GARBAGE_COLLECTION.at(call.value(_COUNT), message)
    if wrapped.variadic and wrapped.result is not types.VOID:
        message = "a target with variable arguments must return `void`"
        return GARBAGE_COLLECTION.at(call.arguments[_TARGET], message)
    for argument, type_ in zip(call.arguments[_FIRST_ARGUMENT:], wrapped.parameters, strict=False):
        if releases := telling_apart(argument.type_ref.type, type_):
            message = f"the target takes `{type_}` here"
            return GARBAGE_COLLECTION.at(argument, message, releases=releases)
    rest = range(_FIRST_ARGUMENT + count, len(call.arguments))
    if [call.integer(position) for position in rest] == [0, 0]:
        return None
    message = (
        "the target's arguments must be followed by `i32 0, i32 0` and nothing else; since "
        f"LLVM {min(features.STATEPOINT_BUNDLES_ONLY)}, further state goes in operand bundles"
    )
    place = call.arguments[rest[0]] if rest else call.node.argument_list
    is_inline_state = len(rest) > 2 and call.integer(rest[0]) is not None
    releases = features.STATEPOINT_BUNDLES_ONLY if is_inline_state else ALL
    return GARBAGE_COLLECTION.at(place, message, releases=releases)


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc\.statepoint")
def token_uses(call: IntrinsicCall) -> Findings:
    for use in call.statement.uses:
        if use.user.opcode and not use.user.callee_name.startswith(_PROJECTIONS):
            message = "only `gc.result` and `gc.relocate` can use a statepoint's token"
            yield GARBAGE_COLLECTION.at(use.span, message)


def _token_maker(call: IntrinsicCall) -> Instruction | None:
    """What a projection's token names; for a landing pad, the `invoke` that unwinds to it."""
    found = call.function.definition(call.statement, call.value(0))
    if not isinstance(found, Instruction):
        return None
    if isinstance(found.node, ast.LandingPad) and call.name == "gc.relocate":
        sources = set(found.block.predecessors)
        return sources.pop().terminator if len(sources) == 1 else found
    return found


def _statepoint_of(call: IntrinsicCall) -> IntrinsicCall | None:
    maker = as_call(_token_maker(call))
    found = intrinsic_call(maker) if maker else None
    return found if found and found.name == "gc.statepoint" else None


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc\.(result|relocate)")
def projection_token(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    maker = as_call(_token_maker(call))
    if found is None or call.function.damaged:
        return
    if maker and maker.callee_name.startswith(_STATEPOINT):
        return
    message = "this must be a statepoint's token, or a landing pad that only one statepoint reaches"
    releases = ALL - features.UNDEF_STATEPOINTS if is_keyword(found, "undef", "poison") else ALL
    yield GARBAGE_COLLECTION.at(call.value(0), message, releases=releases)


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc\.result")
def result(call: IntrinsicCall) -> Findings:
    owner = _statepoint_of(call)
    wrapped = _wrapped_type(owner) if owner else None
    if wrapped and (releases := telling_apart(wrapped.result, call.result)):
        message = f"the wrapped call returns `{wrapped.result}`"
        yield GARBAGE_COLLECTION.at(call.node.type_ref, message, releases=releases)


@intrinsic_check(GARBAGE_COLLECTION, name=r"gc\.relocate")
def relocation(call: IntrinsicCall) -> Findings:
    if not isinstance(call.result.scalar, PointerType):
        yield GARBAGE_COLLECTION.at(call.node.type_ref, "only pointers are relocated")
        return
    owner = _statepoint_of(call)
    if owner is None or not (bundles := owner.bundles("gc-live")):
        return
    live = [operand.type for operand in bundles[0].operands]
    for position in (1, 2):
        index = call.integer(position)
        if index is None:
            return
        if not 0 <= index < len(live):
            message = f'the statepoint has {len(live)} `"gc-live"` values, counted from 0'
            yield GARBAGE_COLLECTION.at(call.value(position), message)
            return
        if (type_ := live[index]) and (finding := _relocated(call, position, type_)):
            yield finding
            return


def _relocated(call: IntrinsicCall, position: int, type_: Type) -> Finding | None:
    place, pointer, result = call.value(position), type_.scalar, call.result.scalar
    assert isinstance(result, PointerType)
    is_derived = position == 2
    if not isinstance(pointer, PointerType):
        message = f"this live value is `{type_}`, not a pointer"
        releases = ALL if is_derived else features.GC_POINTER_CHECK
        return GARBAGE_COLLECTION.at(place, message, releases=releases)
    same_shape = isinstance(type_, VectorType) == isinstance(call.result, VectorType)
    if is_derived and not (same_shape and pointer.space == result.space):
        return GARBAGE_COLLECTION.at(call.node.type_ref, f"the relocated value is `{type_}`")
    strategy = call.function.node.find("gc") if call.function.node else None
    name = strategy.value.value if strategy and isinstance(strategy.value, ast.String) else ""
    if pointer.space != (space := _MANAGED_SPACES.get(name, pointer.space)):
        message = f'the collector `"{name}"` manages only pointers in address space {space}'
        return GARBAGE_COLLECTION.at(place, message, releases=features.GC_POINTER_CHECK)
    return None
