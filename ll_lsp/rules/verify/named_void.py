"""Names on instructions that give nothing. Mirrors `LLParser::PerFunctionState::setInstName`."""

from ll_lsp.checking import Findings, Fix, Rule, Severity, instruction_check
from ll_lsp.checking.instructions import in_function
from ll_lsp.edit import Renaming
from ll_lsp.llvm import types
from ll_lsp.model import Instruction
from ll_lsp.syntax import ast, names

NAMED_VOID = Rule(
    "named-void",
    Severity.ERROR,
    "Reports a name on an instruction that gives no value.",
    why="`store`, `br`, a call of a `void` function and the like have no result to name.",
    bad=in_function("ptr %p", "%done = store i32 0, ptr %p"),
    good=in_function("ptr %p", "store i32 0, ptr %p"),
    fix="Removes the name. Safe unless it is a number, a call's, or used.",
)

_WITHOUT_RESULT = (ast.Store, ast.Fence, ast.Ret, ast.Resume, ast.Unreachable, ast.Jump)


def _is_named_void(node: ast.Instruction) -> bool:
    if node.result is None or isinstance(node, ast.CatchSwitch):
        return False
    is_void_call = isinstance(node, ast.Call) and node.signature.result is types.VOID
    return is_void_call or isinstance(node, _WITHOUT_RESULT)


@instruction_check(NAMED_VOID, when=_is_named_void)
def named_void(instruction: Instruction[ast.Instruction]) -> Findings:
    node, function = instruction.node, instruction.function
    assert node.result is not None
    name = instruction[node.result]
    if name == '%""':
        return
    is_call = isinstance(node, ast.Call)
    safe = not (is_call or name in function.uses or names.is_numbered(name))
    fix = Fix(f"Remove `{name} =`", [Renaming(function, instruction, None)], safe)
    what = "a call that returns `void`" if is_call else f"`{node.opcode}`"
    yield NAMED_VOID.at(node.result, f"{what} gives no value to name", fixes=lambda: [fix])
