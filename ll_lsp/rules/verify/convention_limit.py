"""Mirrors `Verifier::visitFunction` and `Verifier::visitCallBase`."""

from ll_lsp.checking import Findings, Rule, Severity, form_check
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.llvm import ALL, conventions, features, types
from ll_lsp.llvm.types import PointerType
from ll_lsp.model import Module, attributes
from ll_lsp.syntax import ast

CONVENTION_LIMIT = Rule(
    "convention-limit",
    Severity.ERROR,
    "Reports a function or call that its calling convention does not allow.",
    why="Some conventions have no variable arguments, no result or no arguments in memory, and "
    "the entry points of GPU programs cannot be called at all. LLVM rejects the module.",
    bad="declare fastcc void @log(ptr, ...)",
    good="declare void @log(ptr, ...)",
    fix="For variable arguments, changes to the C convention. Unsafe: calls must change too.",
)

_CHAINS = {"amdgpu_cs_chain", "amdgpu_cs_chain_preserve"}
_WHOLE_WAVE = "amdgpu_gfx_whole_wave"
_NO_RESULT = {"amdgpu_kernel", "spir_kernel", *_CHAINS}
_NO_STRUCT_RETURN = _NO_RESULT | {f"amdgpu_{stage}" for stage in ("vs", "hs", "gs", "ps", "cs")}
_NO_STACK_ARGUMENTS = _NO_STRUCT_RETURN - {"spir_kernel"}
_NO_VARIADIC = _NO_STRUCT_RETURN | {
    *("fastcc", "coldcc", "intel_ocl_bicc", "ptx_kernel", "ptx_device", _WHOLE_WAVE)
}
_NO_CALLS = _NO_STRUCT_RETURN | {"amdgpu_es", "amdgpu_ls", _WHOLE_WAVE}


@form_check(CONVENTION_LIMIT, on=ast.FunctionHeader)
def functions(module: Module, header: ast.FunctionHeader) -> Findings:
    convention = header.convention
    if convention is None:
        return
    name = conventions.spelling(convention.number)
    if name in _NO_VARIADIC and header.signature.variadic:
        message = f"a `{name}` function cannot take variable arguments"
        yield CONVENTION_LIMIT.at(convention, message, fixes=changes_to(convention, "ccc"))
    if name in _NO_RESULT and header.signature.result is not types.VOID:
        yield CONVENTION_LIMIT.at(header.result, f"a `{name}` function must return `void`")
    for parameter in header.parameters if name in _NO_STRUCT_RETURN else ():
        yield from _memory_parameter(module, name, parameter)
    first = header.parameters[0] if header.parameters else None
    if name == "x86_intrcc" and first and not attributes.find(first.attributes, "byval"):
        message = "an interrupt handler's first parameter, the frame, must be `byval`"
        yield CONVENTION_LIMIT.at(first, message, releases=features.X86_INTR_BYVAL_CHECK)
    if name == _WHOLE_WAVE and not (first and _is_lane_mask(first)):
        message = f"a `{name}` function first takes the active lanes, as an `i1` without `inreg`"
        yield CONVENTION_LIMIT.at(
            first or header.parameter_list, message, releases=features.WHOLE_WAVE_FUNCTIONS
        )


def _is_lane_mask(parameter: ast.Parameter) -> bool:
    in_register = attributes.find(parameter.attributes, "inreg")
    return parameter.type_ref.type is types.I1 and not in_register


def _memory_parameter(module: Module, name: str, parameter: ast.Parameter) -> Findings:
    if found := attributes.find(parameter.attributes, "sret"):
        yield CONVENTION_LIMIT.at(found, f"a `{name}` function cannot return through `sret`")
    if name not in _NO_STACK_ARGUMENTS:
        return
    type_ = parameter.type_ref.type
    on_stack = isinstance(type_, PointerType) and type_.space == module.layout.alloca_space
    for keyword in ("byval", "inalloca", "preallocated", *["byref"] * on_stack):
        if found := attributes.find(parameter.attributes, keyword):
            message = f"a `{name}` function cannot take arguments on the stack"
            yield CONVENTION_LIMIT.at(found, message, releases=features.AMDGPU_BYVAL_CHECK)


@form_check(CONVENTION_LIMIT, on=ast.Call)
def calls(module: Module, call: ast.Call) -> Findings:
    if call.convention is None or call.opcode == "callbr":
        return
    name = conventions.spelling(call.convention.number)
    if name in _NO_CALLS:
        message = f"a `{name}` function cannot be the target of `{call.opcode}`"
        releases = ALL if name in _CHAINS else features.ENTRY_CALL_CHECK
        yield CONVENTION_LIMIT.at(call.convention, message, releases=releases)
