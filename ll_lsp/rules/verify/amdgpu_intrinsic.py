"""The further rules of AMDGPU's intrinsics. Mirrors `Verifier::visitIntrinsicCall`."""

from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.checking import Findings, Rule, Severity, intrinsic_check
from ll_lsp.checking.metadata import Fault, Faults, first
from ll_lsp.llvm import ALL, conventions, features, types
from ll_lsp.llvm.types import PointerType, VectorType
from ll_lsp.model import Argument, attributes
from ll_lsp.model.calls import instructions_after
from ll_lsp.model.intrinsic_calls import IntrinsicCall
from ll_lsp.model.metadata.nodes import STRING, Metadata
from ll_lsp.model.operands import Source, as_kind
from ll_lsp.syntax import ast

_EXAMPLE = """\
define amdgpu_cs void @f(i32 %lanes) {
  call void @llvm.amdgcn.init.exec.from.input(i32 %lanes, i32 0)
  ret void
}"""

AMDGPU_INTRINSIC = Rule(
    "amdgpu-intrinsic",
    Severity.ERROR,
    "Reports an AMDGPU intrinsic that is called against its rules.",
    why="Some need a particular calling convention, address space, register class (`inreg` for "
    "scalar registers) or operand size. LLVM rejects the module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("@f(i32", "@f(i32 inreg"),
)

_CHAINS = ("amdgpu_cs_chain", "amdgpu_cs_chain_preserve")
_GRAPHICS_SHADERS = ("amdgpu_es", "amdgpu_gs", "amdgpu_hs", "amdgpu_ls", "amdgpu_vs")
_FLAT, _GLOBAL, _CONSTANT, _LAST_RESERVED_SPACE = 0, 1, 4, 9
_REGISTERS_BY_FORMAT = (8, 8, 6, 6, 4)
"""For fp8, bf8, fp6, bf6 and fp4, in a wave of 64 lanes. A wave of 32 needs twice as many."""


def _caller_convention(call: IntrinsicCall) -> str | None:
    header = call.function.node
    return conventions.spelling(convention_of(header)) if header else None


def _is_scalar_parameter(found: Source) -> bool:
    return isinstance(found, Argument) and "inreg" in found.attributes


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.cs\.chain")
def chain(call: IntrinsicCall) -> Findings:
    convention = _caller_convention(call)
    if convention not in (None, "amdgpu_cs", *_CHAINS):
        is_shader = convention in _GRAPHICS_SHADERS
        releases = ALL - features.SHADER_CHAIN_CALLS if is_shader else features.CS_CHAIN
        message = f"a function with the convention `{convention}` cannot chain to another"
        yield AMDGPU_INTRINSIC.at(call.node.callee, message, releases=releases)
    if not call.attribute(2, "inreg"):
        message = "the scalar registers must be passed `inreg`"
        yield AMDGPU_INTRINSIC.at(call.arguments[2], message, releases=features.CHAIN_INREG_CHECK)
    if call.attribute(3, "inreg"):
        message = "the vector registers cannot be passed `inreg`"
        yield AMDGPU_INTRINSIC.at(call.arguments[3], message, releases=features.CHAIN_INREG_CHECK)
    following = next(instructions_after(call.statement), None)
    if following is None or following.callee_name == "@llvm.amdgcn.unreachable":
        return
    if not isinstance(following.node, ast.Unreachable | ast.Broken):
        message = "this never returns, so `unreachable` must follow it"
        yield AMDGPU_INTRINSIC.at(call.node.callee, message, releases=features.CHAIN_END_CHECK)


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.set\.inactive\.chain\.arg")
def inactive_lanes(call: IntrinsicCall) -> Findings:
    found = call.operand(1).source
    if _caller_convention(call) not in (None, *_CHAINS):
        yield AMDGPU_INTRINSIC.at(call.node.callee, "only a function of a chain can call this")
    elif found and (
        not isinstance(found, Argument) or _is_scalar_parameter(found) or call.attribute(1, "inreg")
    ):
        message = "the inactive lanes' value must be a parameter, and not be `inreg`"
        yield AMDGPU_INTRINSIC.at(call.arguments[1], message)


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.init\.exec\.from\.input")
def execution_mask(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    if found and not _is_scalar_parameter(found):
        message = "this must be an `inreg` parameter"
        yield AMDGPU_INTRINSIC.at(call.value(0), message, releases=features.INIT_EXEC_CHECK)


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.(s\.prefetch\.data|cooperative\.atomic\..*)")
def address_space(call: IntrinsicCall) -> Findings:
    pointer = call.type(0)
    if not isinstance(pointer, PointerType) or pointer.space in (_FLAT, _GLOBAL):
        return
    is_prefetch = "prefetch" in call.name
    if not (is_prefetch and (pointer.space == _CONSTANT or pointer.space > _LAST_RESERVED_SPACE)):
        memory = "flat, global or constant" if is_prefetch else "flat or global"
        yield AMDGPU_INTRINSIC.at(call.arguments[0], f"this must point to {memory} memory")


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.(cooperative\.atomic|av\.(load|store))\..*")
def synchronisation_scope(call: IntrinsicCall) -> Findings:
    def faults(written: ast.Metadata) -> Faults:
        scope = Metadata(call.module, call.statement, written)
        if [operand.kind for operand in scope.operands] != [STRING]:
            yield Fault(scope.span, 'a scope is a tuple of one string, such as `!{!"agent"}`')

    if (written := call.metadata(-1)) and (fault := first(call.module, faults(written))):
        yield fault.reported(AMDGPU_INTRINSIC)


@intrinsic_check(
    AMDGPU_INTRINSIC,
    name=r"amdgcn\.(load(\.async)?\.to|(global|(raw|struct)(\.ptr)?\.buffer)\.load(\.async)?)\.lds",
)
def load_to_local_memory(call: IntrinsicCall) -> Findings:
    if call.integer(2) not in (None, 1, 2, 4, 12, 16):
        message = "the size must be 1, 2, 4, 12 or 16 bytes"
        yield AMDGPU_INTRINSIC.at(call.value(2), message, releases=features.LDS_SIZE_CHECK)


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.mfma\.scale\.f32\.(16x16x128|32x32x64)\.f8f6f4")
def scaled_matrix_product(call: IntrinsicCall) -> Findings:
    yield from _packed_matrix(call, 0, 3, 1)
    yield from _packed_matrix(call, 1, 4, 1)


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.wmma\.(scale(16)?\.)?f32\.16x16x128\.f8f6f4")
def wave_matrix_product(call: IntrinsicCall) -> Findings:
    yield from _packed_matrix(call, 1, 0, 2)
    yield from _packed_matrix(call, 3, 2, 2)


def _packed_matrix(call: IntrinsicCall, position: int, format_at: int, factor: int) -> Findings:
    sizes = [registers * factor for registers in _REGISTERS_BY_FORMAT]
    format_ = call.integer(format_at)
    if format_ is None:
        return
    if not 0 <= format_ < len(sizes):
        yield AMDGPU_INTRINSIC.at(call.value(format_at), f"a format is from 0 to {len(sizes) - 1}")
        return
    fitting = [VectorType(n, types.I32, False) for n in sorted(set(sizes)) if n >= sizes[format_]]
    if call.type(position) not in fitting:
        listed = " or ".join(f"`{type_}`" for type_ in fitting)
        yield AMDGPU_INTRINSIC.at(call.arguments[position], f"format {format_} needs {listed}")


@intrinsic_check(AMDGPU_INTRINSIC, name=r"amdgcn\.call\.whole\.wave")
def whole_wave_call(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    target = as_kind(found, ast.FunctionHeader)
    if not target or conventions.spelling(convention_of(target.node)) != "amdgpu_gfx_whole_wave":
        if found:
            message = "this must name a function with the convention `amdgpu_gfx_whole_wave`"
            yield AMDGPU_INTRINSIC.at(call.value(0), message)
        return
    # The target's first parameter is the mask of active lanes, which the intrinsic supplies.
    parameters = target.node.parameters[1:]
    if len(parameters) != len(call.arguments) - 1:
        message = f"the target takes {len(parameters)} arguments besides its mask"
        yield AMDGPU_INTRINSIC.at(call.node.argument_list, message)
        return
    for position, parameter in enumerate(parameters, 1):
        in_register = attributes.find(parameter.attributes, "inreg") is not None
        is_same_type = call.type(position) is parameter.type_ref.type
        if not is_same_type or in_register != bool(call.attribute(position, "inreg")):
            wanted = f"{parameter.type_ref.type}{' inreg' * in_register}"
            yield AMDGPU_INTRINSIC.at(call.arguments[position], f"the target takes `{wanted}` here")
