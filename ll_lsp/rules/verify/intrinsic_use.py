"""Mirrors `Verifier::visitFunction` and `Verifier::visitInstruction`."""

import re

from ll_lsp import lazy
from ll_lsp.checking import Findings, Rule, Severity, instruction_check, statement_check
from ll_lsp.llvm import ALL, DEFAULT, features
from ll_lsp.llvm.intrinsics import lookup
from ll_lsp.model import Instruction, Module
from ll_lsp.model.intrinsic_calls import INTRINSIC_PREFIX
from ll_lsp.syntax import Form, Statement, ast, names

INTRINSIC_USE = Rule(
    "intrinsic-use",
    Severity.ERROR,
    "Reports an intrinsic that is given a body, used as a value, or invoked though it cannot be.",
    why="Every function whose name starts with `llvm.` is an intrinsic. It has no address, and "
    "only the few that can unwind may be the target of `invoke`. LLVM rejects the module.",
    bad="""
        declare void @llvm.trap()
        @handler = global ptr @llvm.trap""",
    good="""
        declare void @abort()
        @handler = global ptr @abort""",
)

_INVOKABLE = lazy.regex(
    r"""llvm\.(donothing | seh\.(try|scope)\.(begin|end) | wasm\.(re)?throw(\.in\.catch)?
        | coro\.(resume | destroy | await\.suspend\.(void|bool|handle))
        | experimental\.(patchpoint(\.void|\.i64)? | gc\.statepoint))""",
    re.VERBOSE,
)


@statement_check(
    INTRINSIC_USE, on=ast.FunctionHeader, when=lambda header: not header.is_declaration
)
def definitions(module: Module, header: Statement, node: ast.FunctionHeader) -> Findings:
    if header[node.name].startswith(INTRINSIC_PREFIX):
        message = "a name that starts with `llvm.` is an intrinsic's, which cannot have a body"
        yield INTRINSIC_USE.at(node.name, message)


@instruction_check(INTRINSIC_USE, on=ast.Call, when=lambda call: call.opcode == "invoke")
def invocations(call: Instruction[ast.Call]) -> Findings:
    name = call.callee_name
    if not name.startswith(INTRINSIC_PREFIX):
        return
    intrinsic = lookup(names.bare(name), call.module.release)
    if intrinsic is None and not call.module.find(name, ast.FunctionHeader):
        return
    if intrinsic is None or not _INVOKABLE.fullmatch(intrinsic.name):
        default = lookup(names.bare(name), DEFAULT)
        releases = ALL - {DEFAULT} if default and _INVOKABLE.fullmatch(default.name) else ALL
        message = f"`{name}` cannot be invoked; use `call`"
        yield INTRINSIC_USE.at(call.node.callee, message, releases=releases)
    elif intrinsic.name == "llvm.wasm.throw":
        message = f"invoking this needs LLVM {min(features.WASM_THROW_INVOKE)}"
        yield INTRINSIC_USE.at(call.node.callee, message, releases=ALL - features.WASM_THROW_INVOKE)


@statement_check(INTRINSIC_USE, on=ast.GlobalRef, when=lambda reference: reference.type is not None)
def addresses(module: Module, user: Statement, reference: ast.GlobalRef) -> Findings:
    name = user.slots[reference.slot]
    if not name.startswith(INTRINSIC_PREFIX) or _only_names_it(user.form, reference):
        return ()
    header = module.find(name, ast.FunctionHeader)
    if header is None or not header.node.is_declaration:
        return ()
    return [INTRINSIC_USE.at(reference, f"`{name}` is an intrinsic, so it has no address")]


def _only_names_it(form: Form, reference: ast.GlobalRef) -> bool:
    """Whether the reference is in metadata, or in the one operand bundle that takes intrinsics."""
    return any(
        isinstance(node, ast.ValueMetadata | ast.UseListOrder)
        or (isinstance(node, ast.Bundle) and node.tag.value == "clang.arc.attachedcall")
        for node in form.nodes
        if node.start <= reference.start < node.end
    )
