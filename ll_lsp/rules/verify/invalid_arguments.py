"""Mirrors `LLParser::parseCall` and `LLParser::parseParameterList`."""

from ll_lsp.analysis.call_mismatches import mismatches
from ll_lsp.checking import Findings, Fix, Rule, Severity, counted, instruction_check, show
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.checking.instructions import in_function
from ll_lsp.edit import Edit
from ll_lsp.llvm import types
from ll_lsp.model import Instruction
from ll_lsp.model.calls import is_musttail
from ll_lsp.model.intrinsic_calls import is_consistent
from ll_lsp.model.type_facts import is_sound, is_value_type, telling_apart
from ll_lsp.syntax import ast

INVALID_ARGUMENTS = Rule(
    "invalid-arguments",
    Severity.ERROR,
    "Reports a call whose arguments do not fit the function type that it spells out.",
    why="A written function type fixes how many arguments there are and their types. `...` among "
    "the arguments is for a `musttail` call in a variadic function, which must have it.",
    bad=in_function("ptr %callee", "call void (i32, ...) %callee(i64 1)"),
    good=in_function("ptr %callee", "call void (i32, ...) %callee(i32 1)"),
    fix="Writes the arguments' type, or adds or removes `...`. Only adding it is safe: a "
    "`musttail` call passes those arguments on in any case.",
)


@instruction_check(INVALID_ARGUMENTS, on=ast.Call, when=lambda node: not is_consistent(node))
def written_type(call: Instruction[ast.Call]) -> Findings:
    module, signature, callee = call.module, call.node.signature, call.callee
    given = tuple(argument.type_ref.type for argument in call.node.arguments)
    if callee and mismatches(call, callee):
        return  # It is reported against the callee.
    if not is_sound(module, signature) or not all(is_value_type(module, t) for t in given):
        return
    wanted = signature.parameters
    fitting = types.FunctionType(signature.result, given, signature.variadic)
    fixes = changes_to(call.node.type_ref, fitting)
    if len(given) < len(wanted) or (len(given) > len(wanted) and not signature.variadic):
        takes = ("at least " if signature.variadic else "") + counted(len(wanted), "argument")
        message = f"{show(signature)} takes {takes}, but this passes {len(given)}"
        yield INVALID_ARGUMENTS.at(call.node.argument_list, message, fixes=fixes)
        return
    for argument, type_ in zip(call.node.arguments, wanted, strict=False):
        ref = argument.type_ref
        if releases := telling_apart(ref.type, type_):
            message = f"the call's function type has {show(type_)} here, not {show(ref.type)}"
            yield INVALID_ARGUMENTS.at(ref, message, releases=releases, fixes=fixes)


@instruction_check(
    INVALID_ARGUMENTS, on=ast.Call, when=lambda c: c.argument_list.ellipsis or is_musttail(c)
)
def forwarding(call: Instruction[ast.Call]) -> Findings:
    caller, arguments = call.function.node, call.node.argument_list
    if caller is None:
        return
    forwards = is_musttail(call.node) and caller.signature.variadic
    end = arguments.items[-1].end if arguments.items else arguments.start + 1
    if arguments.ellipsis and not forwards:
        fix = Fix("Remove `...`", [Edit(ast.between(end, arguments.ellipsis.end), "")])
        message = "only a `musttail` call in a variadic function can pass on `...`"
        yield INVALID_ARGUMENTS.at(arguments.ellipsis, message, fixes=lambda: [fix])
    elif forwards and not arguments.ellipsis:
        edit = Edit(ast.between(end, end), ", ..." if arguments.items else "...")
        message = "a `musttail` call passes on its function's variadic arguments: end with `...`"
        fix = Fix("Add `...`", [edit], safe=True)
        yield INVALID_ARGUMENTS.at(arguments, message, fixes=lambda: [fix])
