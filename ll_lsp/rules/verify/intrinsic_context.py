"""Intrinsics that can be called only at certain places in certain functions.

Mirrors `Verifier::visitIntrinsicCall`, `verifyFrameRecoverIndices` and
`verifyDeoptimizeCallingConvs`.
"""

from collections.abc import Iterator

from ll_lsp import lazy
from ll_lsp.analysis.call_mismatches import convention_of
from ll_lsp.checking import Findings, Fix, Rule, Severity, intrinsic_check, statement_check
from ll_lsp.edit import Edit
from ll_lsp.llvm import conventions, features, types
from ll_lsp.model import Block, Function, Header, Instruction, Module, function_of
from ll_lsp.model.calls import instructions_after
from ll_lsp.model.funclets import funclets_of
from ll_lsp.model.intrinsic_calls import IntrinsicCall, integer_constant
from ll_lsp.model.operands import Source, as_call, as_kind, is_null
from ll_lsp.model.type_facts import telling_apart
from ll_lsp.syntax import ast

_EXAMPLE = """\
declare void @llvm.va_start.p0(ptr)
define void @f(ptr %list) {
  call void @llvm.va_start.p0(ptr %list)
  ret void
}"""

INTRINSIC_CONTEXT = Rule(
    "intrinsic-context",
    Severity.ERROR,
    "Reports an intrinsic that is called where it cannot be.",
    why="`llvm.va_start` needs a function with variable arguments, `llvm.localescape` the entry "
    "block, `llvm.experimental.deoptimize` a `ret` right after it, and so on. LLVM rejects the "
    "module.",
    bad=_EXAMPLE,
    good=_EXAMPLE.replace("@f(ptr %list", "@f(ptr %list, ..."),
    fix='Adds a missing, empty `"deopt"` bundle. Unsafe: it should hold the state to resume from.',
)

_DEOPTIMIZE = "@llvm.experimental.deoptimize"
_FUNCLET_PERSONALITIES = lazy.regex(
    r"@(__CxxFrameHandler3|_except_handler[34]|__C_specific_handler|ProcessCLRException"
    r"|__gxx_wasm_personality_v0)"
)
_RUNTIME_CALLS = (
    r"objc\.(autorelease(PoolPop|PoolPush|ReturnValue)?|(copy|destroy|init|load|move|store)Weak"
    r"|loadWeakRetained|release|retain(Autorelease(ReturnValue)?|Block)?|storeStrong"
    r"|(retain|claim|unsafeClaim)AutoreleasedReturnValue|(un)?retainedObject|unretainedPointer"
    r"|retain\.autorelease|sync\.(enter|exit))"
)


@intrinsic_check(INTRINSIC_CONTEXT, name="va_start")
def variable_arguments(call: IntrinsicCall) -> Findings:
    header = call.function.node
    if header and not header.signature.variadic:
        message = f"`{call.function.name}` takes no variable arguments, so there are none to start"
        yield INTRINSIC_CONTEXT.at(call.node.callee, message, releases=features.VA_START_CHECK)


@intrinsic_check(INTRINSIC_CONTEXT, name="guard|deoptimize")
def deoptimization_state(call: IntrinsicCall) -> Findings:
    node = call.node
    if call.bundles("deopt"):
        return
    end = max(part.end for part in (node.argument_list, *node.attributes))
    fix = Fix('Add `[ "deopt"() ]`', [Edit(ast.between(end, end), ' [ "deopt"() ]')])
    message = 'this call needs a `"deopt"` operand bundle'
    yield INTRINSIC_CONTEXT.at(node.callee, message, fixes=None if node.bundles else lambda: [fix])


@intrinsic_check(INTRINSIC_CONTEXT, name="deoptimize")
def deoptimization_result(call: IntrinsicCall) -> Findings:
    header, statement = call.function.node, call.statement
    following = next(instructions_after(statement), None)
    if header and (releases := telling_apart(call.result, header.signature.result)):
        message = f"this must return what `{call.function.name}` does, `{header.signature.result}`"
        yield INTRINSIC_CONTEXT.at(call.node.type_ref, message, releases=releases)
    elif following is None or isinstance(following.node, ast.Broken):
        return
    elif not isinstance(following.node, ast.Ret):
        yield INTRINSIC_CONTEXT.at(call.node.callee, "a `ret` must follow this call directly")
    elif value := following.node.value:
        returned = following.operand(value).source
        if returned and returned is not statement:
            message = "this must be the result of the call above"
            yield INTRINSIC_CONTEXT.at(following.span(value), message)


@statement_check(
    INTRINSIC_CONTEXT, on=ast.FunctionHeader, when=lambda header: header.signature.variadic
)
def deoptimization_conventions(
    module: Module, header: Header, node: ast.FunctionHeader
) -> Findings:
    if not header[node.name].startswith(_DEOPTIMIZE):
        return
    headers = module.entities(ast.FunctionHeader)
    first = next(each for each in headers if each[each.node.name].startswith(_DEOPTIMIZE))
    number = convention_of(first.node)
    if convention_of(node) != number:
        spelling = conventions.spelling(number)
        message = f"all overloads must have one convention, and the first has `{spelling}`"
        yield INTRINSIC_CONTEXT.at(node.convention or node.name, message)


@intrinsic_check(INTRINSIC_CONTEXT, name="localescape")
def escaped_locals(call: IntrinsicCall) -> Findings:
    if call.statement.block.index:
        yield INTRINSIC_CONTEXT.at(call.node.callee, "this must be called in the entry block")
    elif next(_escapes(call.function)) is not call.statement:
        yield INTRINSIC_CONTEXT.at(call.node.callee, "a function can call this only once")
    for argument in call.arguments:
        found = call.statement.operand(argument.value).stripped()
        if found and not is_null(found) and not _is_static_alloca(found):
            message = "only `null`, or an `alloca` of fixed size in the entry block, can escape"
            yield INTRINSIC_CONTEXT.at(argument.value, message)


def _escapes(function: Function) -> Iterator[Instruction[ast.Call]]:
    return (call for call in function.all(ast.Call) if call.callee_name == "@llvm.localescape")


def _is_static_alloca(found: Source) -> bool:
    if not isinstance(found, Instruction) or not isinstance(found.node, ast.Alloca):
        return False
    is_variable = isinstance(found.node.count, ast.LocalRef) or found.node.has("inalloca")
    return found.block.index == 0 and not is_variable


@intrinsic_check(INTRINSIC_CONTEXT, name="localrecover")
def recovered_local(call: IntrinsicCall) -> Findings:
    found = call.operand(0).stripped()
    header = as_kind(found, ast.FunctionHeader)
    parent = function_of(call.module, header) if header else None
    if parent is None:
        # A dump in a pass log sees other functions' headers without their bodies.
        if found and (header is None or header.node.is_declaration):
            yield INTRINSIC_CONTEXT.at(call.value(0), "this must be a function with a body")
        return
    count = max((len(escape.node.arguments) for escape in _escapes(parent)), default=0)
    index = integer_constant(call.value(2))
    if index is not None and index >= count and not parent.damaged:
        message = f"`{parent.name}` passes {count} values to `llvm.localescape`, counted from 0"
        yield INTRINSIC_CONTEXT.at(call.value(2), message)


@intrinsic_check(INTRINSIC_CONTEXT, name=r"callbr\.landingpad")
def indirect_output(call: IntrinsicCall) -> Findings:
    found = call.operand(0).source
    branch, block = as_call(found), call.statement.block
    if found is None or not call.function.edges_known:
        return
    if branch is None or branch.node.opcode != "callbr":
        yield INTRINSIC_CONTEXT.at(call.value(0), "this must be the result of a `callbr`")
        return
    targets = [call.function.block(branch, target) for target in branch.node.destinations[1:]]
    if block not in targets or len(set(block.predecessors)) > 1:
        message = "this must be in an indirect destination that only its `callbr` reaches"
        yield INTRINSIC_CONTEXT.at(call.node.callee, message)
    elif block.instructions[0] is not call.statement:
        yield INTRINSIC_CONTEXT.at(call.node.callee, "this must come first in its block")


@intrinsic_check(INTRINSIC_CONTEXT, name="patchpoint")
def patchpoint_result(call: IntrinsicCall) -> Findings:
    is_aggregate = isinstance(call.result, types.StructType | types.ArrayType | types.NamedType)
    if is_aggregate and convention_of(call.node) == conventions.CONVENTIONS["anyregcc"].number:
        message = f"`anyregcc` returns in one register, which cannot hold `{call.result}`"
        yield INTRINSIC_CONTEXT.at(call.node.type_ref, message)


@intrinsic_check(INTRINSIC_CONTEXT, name=_RUNTIME_CALLS)
def funclet_token(call: IntrinsicCall) -> Findings:
    header = call.function.node
    personality = header.find("personality") if header else None
    if personality is None or not isinstance(personality.value, ast.GlobalRef):
        return
    uses_funclets = _FUNCLET_PERSONALITIES.fullmatch(call.function.header[personality.value])
    if uses_funclets and not call.bundles("funclet") and _is_in_funclet(call.statement.block):
        message = (
            'this becomes a call of the runtime, so in a funclet it needs a `"funclet"` bundle'
        )
        yield INTRINSIC_CONTEXT.at(call.node.callee, message, releases=features.FUNCLET_CHECK)


def _is_in_funclet(block: Block) -> bool:
    function = block.function
    if function.damaged or not function.edges_known:
        return False
    pads = funclets_of(function).get(block, ())
    return any(pad and isinstance(pad.node, ast.FuncletPad) for pad in pads)
