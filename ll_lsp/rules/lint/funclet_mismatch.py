"""Calls and returns that do not name the funclet they run in. WinEHPrepare deletes them."""

from collections.abc import Iterator
from functools import partial

from ll_lsp.analysis import contracts
from ll_lsp.analysis.named_calls import Call
from ll_lsp.checking import Finding, Findings, Fix, Related, Rule, Severity, function_check, having
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import intrinsics
from ll_lsp.model import Function, Instruction, as_call
from ll_lsp.model.calls import bundles_tagged
from ll_lsp.model.funclets import Pad, enclosing_pad, enclosing_token, funclets_of
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.syntax import Span, ast, names

_EXAMPLE = """
    declare i32 @__CxxFrameHandler3(...)
    declare void @work()
    declare void @unlock()

    define void @f() personality ptr @__CxxFrameHandler3 {
      invoke void @work() to label %done unwind label %cleanup
    cleanup:
      %pad = cleanuppad within none []
      call void @unlock() [ "funclet"(token %pad) ]
      cleanupret from %pad unwind to caller
    done:
      ret void
    }
"""

FUNCLET_MISMATCH = Rule(
    "funclet-mismatch",
    Severity.WARNING,
    'Reports a call without the `"funclet"` bundle of the pad that it runs in, or a return that '
    "leaves a funclet in the wrong way.",
    why="The verifier does not work out which funclet a block is in. The code generator does, and "
    "replaces such an instruction and the rest of its block with `unreachable`. Only inline "
    "assembly and intrinsics that cannot unwind need no bundle.",
    bad=_EXAMPLE.replace(' [ "funclet"(token %pad) ]', ""),
    good=_EXAMPLE,
    fix="Adds, corrects or removes the bundle. Unsafe: the branch that leads here may be what is "
    "wrong.",
)

_NAMED_PADS = {"catchpad": "catchswitch", "catchret": "catchpad", "cleanupret": "cleanuppad"}


@function_check(FUNCLET_MISMATCH, when=having(ast.FuncletPad))
def funclets(function: Function) -> Findings:
    if function.damaged or not function.edges_known or function.has_dangling_uses:
        return
    if not all(map(_is_well_formed, function.all(ast.Instruction))):
        return
    for block, pads in funclets_of(function).items():
        if any(pad and not isinstance(pad.node, ast.FuncletPad) for pad in pads):
            continue
        for instruction in block.instructions:
            if _must_name_its_pad(instruction):
                named = enclosing_pad(instruction)
                wrong = [pad for pad in pads if pad is not named]
                if wrong:
                    yield _finding(instruction, wrong[0], is_shared=len(pads) > 1)


def _is_well_formed(instruction: Instruction[ast.Instruction]) -> bool:
    """Otherwise the verifier rejects it, and the blocks' funclets are not known."""
    wanted = _NAMED_PADS.get(instruction.node.opcode)
    named = enclosing_pad(instruction) if wanted else None
    return wanted == (named and named.opcode)


def _must_name_its_pad(instruction: Instruction) -> bool:
    call = as_call(instruction)
    if call is None:
        return isinstance(instruction.node, ast.Ret | ast.FuncletRet)
    if isinstance(call.node.callee, ast.InlineAsm):
        return False
    bundles = bundles_tagged(call.node, "funclet")
    if bundles and (len(bundles) > 1 or len(bundles[0].operands) > 1 or not enclosing_pad(call)):
        return False  # The verifier rejects it.
    name = call.callee_name
    if not name.startswith(INTRINSIC_PREFIX):
        return True
    is_known = intrinsics.lookup(names.bare(name), call.module.release) is not None
    return is_known and "nounwind" not in contracts.of_call(call).properties


def _finding(instruction: Instruction, pad: Pad | None, is_shared: bool) -> Finding:
    node, token = instruction.node, enclosing_token(instruction.node)
    assert isinstance(node, ast.Instruction)
    where = f"in the funclet of `{pad.name}`" if pad else "outside any funclet"
    if token:
        fault = f"names `{instruction.text(token)}`"
    elif isinstance(node, ast.Call):
        fault = 'has no `"funclet"` bundle'
    else:
        fault = "only `catchret` or `cleanupret` may leave one"
    message = f"this `{node.opcode}` {'can run' if is_shared else 'runs'} {where} but {fault}, "
    message += "so the code generator replaces it with `unreachable`"
    call = None if is_shared else as_call(instruction)
    return FUNCLET_MISMATCH.at(
        instruction.span(token or (node.callee if isinstance(node, ast.Call) else node.keyword)),
        message,
        related=[Related(pad.name_span, "the funclet starts here")] if pad else [],
        fixes=partial(_naming, call, pad) if call else None,
    )


def _naming(call: Call, pad: Pad | None) -> Iterator[Fix]:
    node, token = call.node, enclosing_token(call.node)
    if pad is None:
        yield Fix('Remove the `"funclet"` bundle', _without_bundle(call))
        return
    bundle = f'"funclet"(token {pad.name})'
    if token:
        yield Fix(f"Change to `{bundle}`", [Edit(call.span(token), pad.name or "")])
    elif node.bundles:
        yield Fix(f"Add `{bundle}`", [Edit(call.span(node.bundles[-1]).after, f", {bundle}")])
    else:
        yield Fix(
            f"Add `{bundle}`", [Edit(call.span(_before_bundles(node)).after, f" [ {bundle} ]")]
        )


def _without_bundle(call: Call) -> list[Edit]:
    node = call.node
    if len(node.bundles) > 1:
        return edits.remove_items(call, node.bundles, bundles_tagged(node, "funclet"))
    start, last = call.span(_before_bundles(node)), call.span(node.bundles[0])
    end = last.chunk.text.index("]", last.end) + 1
    return [Edit(Span(call, start.end, end), "")]


def _before_bundles(node: ast.Call) -> ast.Node:
    return node.attributes[-1] if node.attributes else node.argument_list
