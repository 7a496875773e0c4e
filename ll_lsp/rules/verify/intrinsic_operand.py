"""What intrinsics demand beyond their signatures. Mirrors `Verifier::visitIntrinsicCall`."""

from ll_lsp.checking import Findings, Fix, Rule, Severity, intrinsic_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import ALL, features, types
from ll_lsp.llvm.call_limits import NEEDING_ELEMENTTYPE
from ll_lsp.llvm.casts import lanes
from ll_lsp.llvm.keywords import REPLACEABLE
from ll_lsp.llvm.types import IntType, PointerType, VectorType
from ll_lsp.model import Instruction
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.model.operands import as_kind, is_keyword, is_null
from ll_lsp.model.type_facts import sizeless_part
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare i8 @llvm.bswap.i8(i8)
define i8 @f(i8 %x) {
  %y = call i8 @llvm.bswap.i8(i8 %x)
  ret i8 %y
}"""

INTRINSIC_OPERAND = Rule(
    "intrinsic-operand",
    Severity.ERROR,
    "Reports an argument that fits an intrinsic's signature, but not its further rules.",
    why="Some intrinsics need an `alloca`, a thread-local global, an `elementtype` or a width "
    "that their signatures cannot express. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("i8", "i16"),
    fix="Adds the `elementtype` that a typed pointer implies. Safe if the release is pinned, or "
    "other syntax shows that it needs one.",
)


def _bits(type_: types.Type) -> int:
    assert isinstance(type_.scalar, IntType)
    return type_.scalar.bits


@intrinsic_check(INTRINSIC_OPERAND, name=r"x86\..*")
def constant_tiles(call: IntrinsicCall) -> Findings:
    for argument in call.arguments:
        if argument.type_ref.type is types.X86_AMX and not isinstance(argument.value, ast.Slot):
            message = "a tile cannot be a constant"
            yield INTRINSIC_OPERAND.at(argument, message, releases=features.X86_AMX_CHECK)


@intrinsic_check(INTRINSIC_OPERAND, name="bswap")
def byte_swap(call: IntrinsicCall) -> Findings:
    element = call.result.scalar
    if _bits(element) % 16:
        message = f"`{element}` is not an even number of bytes, so they cannot be swapped"
        yield INTRINSIC_OPERAND.at(call.node.type_ref, message, releases=features.BSWAP_CHECK)


@intrinsic_check(INTRINSIC_OPERAND, name="[su]cmp")
def three_way_comparison(call: IntrinsicCall) -> Findings:
    if _bits(call.result) < 2:
        yield INTRINSIC_OPERAND.at(call.node.type_ref, "-1, 0 and 1 need at least two bits")
    elif lanes(call.result) != lanes(call.type(0)):
        message = f"the result needs one integer for each element of `{call.type(0)}`"
        yield INTRINSIC_OPERAND.at(call.node.type_ref, message)


@intrinsic_check(INTRINSIC_OPERAND, name="ll?r(int|ound)")
def rounding_to_integer(call: IntrinsicCall) -> Findings:
    if lanes(call.result) != lanes(call.type(0)):
        message = f"the result needs one integer for each element of `{call.type(0)}`"
        yield INTRINSIC_OPERAND.at(call.node.type_ref, message)
    elif isinstance(call.result, VectorType):
        allowing = features.VECTOR_LRINT if call.name.endswith("rint") else features.VECTOR_LROUND
        message = f"`{call.intrinsic.name}` on vectors needs LLVM {min(allowing)}"
        yield INTRINSIC_OPERAND.at(call.node.type_ref, message, releases=ALL - allowing)


@intrinsic_check(INTRINSIC_OPERAND, name="ptrmask")
def pointer_mask(call: IntrinsicCall) -> Findings:
    pointer, mask = call.type(0), call.type(1)
    if not isinstance(pointer.scalar, PointerType):
        yield INTRINSIC_OPERAND.at(call.arguments[0], "this must be a pointer or a vector of them")
        return
    width = call.module.layout.pointer(pointer.scalar.space).index_bits
    needed = types.with_scalar(pointer, IntType(width))
    if mask is not needed:
        message = f"under this data layout, the mask for `{pointer}` must be `{needed}`"
        yield INTRINSIC_OPERAND.at(call.arguments[1], message, releases=features.PTRMASK_CHECK)


@intrinsic_check(INTRINSIC_OPERAND, name=r"get\.dynamic\.area\.offset")
def stack_offset(call: IntrinsicCall) -> Findings:
    layout = call.module.layout
    needed = IntType(layout.pointer(layout.alloca_space).bits)
    if call.result is not needed:
        message = f"under this data layout, an offset in the stack is `{needed}`"
        yield INTRINSIC_OPERAND.at(call.node.type_ref, message, releases=features.AREA_OFFSET_CHECK)


@intrinsic_check(INTRINSIC_OPERAND, name=r"thread\.pointer")
def thread_pointer(call: IntrinsicCall) -> Findings:
    space = call.module.layout.global_space
    if isinstance(call.result, PointerType) and call.result.space != space:
        message = f"the thread pointer is in the address space of globals, which is {space}"
        yield INTRINSIC_OPERAND.at(
            call.node.type_ref, message, releases=features.THREAD_POINTER_CHECK
        )


@intrinsic_check(INTRINSIC_OPERAND, name=r"threadlocal\.address")
def thread_local_address(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    target = as_kind(found, ast.Global)
    if found and not (target and target.node.has("thread_local")):
        message = "this must be the name of a `thread_local` global"
        yield INTRINSIC_OPERAND.at(call.value(0), message, releases=features.THREADLOCAL_CHECK)


@intrinsic_check(INTRINSIC_OPERAND, name=r"lifetime\.(start|end)")
def lifetime_marker(call: IntrinsicCall) -> Findings:
    if len(call.arguments) != 1:
        return  # The older form, with a size, took any pointer.
    found = call.operand(0).source
    if isinstance(found, Instruction) and found.callee_name.startswith("@llvm.structured.alloca"):
        return
    if found and not as_kind(found, ast.Alloca) and not is_keyword(found, "poison"):
        yield INTRINSIC_OPERAND.at(call.value(0), "only an `alloca` itself has a lifetime to mark")


@intrinsic_check(INTRINSIC_OPERAND, name="stackprotector")
def stack_protector_slot(call: IntrinsicCall) -> Findings:
    found = call.operand(1).stripped()
    if found and not as_kind(found, ast.Alloca):
        yield INTRINSIC_OPERAND.at(call.value(1), "the guard's slot must be an `alloca`")


@intrinsic_check(INTRINSIC_OPERAND, name=r"init\.trampoline")
def trampoline_target(call: IntrinsicCall) -> Findings:
    found = call.operand(1).stripped()
    if found and not as_kind(found, ast.FunctionHeader):
        yield INTRINSIC_OPERAND.at(call.value(1), "a trampoline's target must be a named function")


@intrinsic_check(INTRINSIC_OPERAND, name=r"eh\.exception(code|pointer)")
def caught_exception(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    pad = as_kind(found, ast.FuncletPad)
    if found and not (pad and pad.node.opcode == "catchpad"):
        yield INTRINSIC_OPERAND.at(call.value(0), "this must be the token of a `catchpad`")


@intrinsic_check(INTRINSIC_OPERAND, name=r"coro\.id")
def coroutine_parts(call: IntrinsicCall) -> Findings:
    found = call.operand(3).stripped()
    variable = as_kind(found, ast.Variable)
    if found is None or is_null(found) or (variable and _is_fixed_table(variable.node)):
        return
    message = "this must be `null`, or a `constant` struct or array of the coroutine's functions"
    yield INTRINSIC_OPERAND.at(call.value(3), message)


def _is_fixed_table(variable: ast.Variable) -> bool:
    return (
        variable.keyword.text == "constant"
        and variable.linkage not in REPLACEABLE
        and isinstance(variable.initializer, ast.Aggregate)
        and variable.initializer.opener != "<"
    )


@intrinsic_check(INTRINSIC_OPERAND, name=r"mem(cpy|move|set)\.element\.unordered\.atomic")
def atomic_element_alignment(call: IntrinsicCall) -> Findings:
    size = call.integer(3)
    if size is None or size.bit_count() != 1:
        return
    for position in (0,) if call.name.startswith("memset") else (0, 1):
        alignment = call.attribute(position, "align")
        if alignment is None or any(number.value < size for number in alignment.numbers):
            message = f"this pointer needs `align {size}` or more, the size of an element"
            yield INTRINSIC_OPERAND.at(call.arguments[position], message)


@intrinsic_check(INTRINSIC_OPERAND, name=r"memset\.pattern")
def memory_pattern(call: IntrinsicCall) -> Findings:
    if sizeless_part(call.module, call.type(1)):
        yield INTRINSIC_OPERAND.at(call.arguments[1], "a pattern needs a type with a size")


@intrinsic_check(
    INTRINSIC_OPERAND,
    name=r"preserve\.(array|struct)\.access\.index|aarch64\.(lda?xr|stl?xr)|arm\.(ld[ar]ex|st[lr]ex)",
)
def element_type(call: IntrinsicCall) -> Findings:
    position = 1 if ".st" in call.name and not call.name.startswith("preserve") else 0
    if call.attribute(position, "elementtype"):
        return
    argument, pointer = call.arguments[position], call.type(position)
    pointee = pointer.pointee if isinstance(pointer, PointerType) else None
    text = f"elementtype({pointee})"
    module, needing = call.module, NEEDING_ELEMENTTYPE[call.name.split(".")[0]]

    def fixes() -> list[Fix]:
        edit = Edit(argument.type_ref, f"{pointer} {text}")
        return [Fix(f"Add `{text}`", [edit], safe=module.is_surely_for(needing))]

    yield INTRINSIC_OPERAND.at(
        argument,
        "this pointer needs `elementtype(…)`, to say what it points to",
        releases=needing,
        fixes=fixes if pointee else None,
    )


@intrinsic_check(INTRINSIC_OPERAND, name=r"noalias\.scope\.decl")
def declared_scope(call: IntrinsicCall) -> Findings:
    scopes = call.metadata(0)
    if isinstance(scopes, ast.MetadataRef):
        definition = call.module.find(call.statement[scopes], ast.MetadataDefinition)
        scopes = definition.node.metadata if definition else None
    if scopes and not (isinstance(scopes, ast.MetadataTuple) and len(scopes.elements) == 1):
        yield INTRINSIC_OPERAND.at(call.value(0), "this must be a list of exactly one alias scope")


@intrinsic_check(INTRINSIC_OPERAND, name=r"reloc\.none")
def relocation_symbol(call: IntrinsicCall) -> Findings:
    if not isinstance(call.metadata(0), ast.MetadataString):
        message = "this must be a symbol's name, as a metadata string"
        yield INTRINSIC_OPERAND.at(call.value(0), message)
