"""A `ret` of another type than its function's. Mirrors `LLParser::parseRet`."""

from collections.abc import Iterator

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, instruction_check, show
from ll_lsp.checking.instructions import in_function
from ll_lsp.edit import Edit, edits
from ll_lsp.llvm import type_limits, types
from ll_lsp.model import Instruction
from ll_lsp.model.type_facts import is_sound, telling_apart
from ll_lsp.syntax import Span, ast

INVALID_RETURN = Rule(
    "invalid-return",
    Severity.ERROR,
    "Reports a `ret` whose type is not its function's result type.",
    why="Callers take the result to be what the header says, and LLVM converts nothing.",
    bad=in_function("", "ret i32 0", result="i64"),
    good=in_function("", "ret i64 0", result="i64"),
    fix="Changes the `ret`, or the function's result type. Unsafe: either may be what is wrong.",
)


@instruction_check(INVALID_RETURN, on=ast.Ret)
def returned(ret: Instruction[ast.Ret]) -> Findings:
    function = ret.function
    if function.node is None or function.node.result.type is ret.node.type_ref.type:
        return
    wanted, given = function.node.result.type, ret.node.type_ref.type
    if any(type_limits.as_result(t) or not is_sound(ret.module, t) for t in (wanted, given)):
        return
    local = function.definition(ret, ret.node.value) if ret.node.value else None
    if local and local.type is wanted:
        return  # The value is right, and its use is reported for naming another type.
    header = function.header.span(function.node.result)
    yield INVALID_RETURN.at(
        ret.node.type_ref,
        f"`{function.name}` returns {show(wanted)}, not {show(given)}",
        releases=telling_apart(wanted, given),
        related=[Related(header, "the result type")],
        fixes=lambda: _fixes(ret, wanted, header),
    )


def _fixes(ret: Instruction[ast.Ret], wanted: types.Type, header: Span) -> Iterator[Fix]:
    node, value, given = ret.node, ret.node.value, ret.node.type_ref.type
    if wanted is types.VOID and value:
        yield Fix("Return nothing", [Edit(ast.between(node.type_ref.start, value.end), "void")])
    elif value is None:
        returned = f"{wanted} {edits.filler(ret.module, wanted)}"
        yield Fix(f"Return `{returned}`", [Edit(node.type_ref, returned)])
    elif not isinstance(value, ast.Slot) and type(wanted) is type(value.type):
        yield Fix(f"Change to {show(wanted)}", [Edit(node.type_ref, str(wanted))])
    yield Fix(f"Make `{ret.function.name}` return {show(given)}", [Edit(header, str(given))])
