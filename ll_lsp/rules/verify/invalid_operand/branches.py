"""The operands of `br`, `indirectbr` and `switch`."""

from collections.abc import Iterator

from ll_lsp.checking import Findings, Fix, form_check, instruction_check, show
from ll_lsp.checking.first_fault import Stage, first_fault
from ll_lsp.checking.instructions import at_type
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.llvm import types
from ll_lsp.model import Instruction, Module
from ll_lsp.model.type_facts import is_value_type
from ll_lsp.rules.verify.invalid_operand.rule import INVALID_OPERAND, address
from ll_lsp.syntax import ast


@instruction_check(
    INVALID_OPERAND, on=ast.Br, when=lambda br: br.condition and br.condition.type is not types.I1
)
def branch(br: Instruction[ast.Br]) -> Findings:
    condition = br.node.condition
    if condition and is_value_type(br.module, condition.type):
        message = f"a condition must be `i1`, not {show(condition.type)}"
        yield INVALID_OPERAND.at(at_type(condition), message, fixes=lambda: _test(br, condition))


def _test(br: Instruction[ast.Br], condition: ast.Value) -> Iterator[Fix]:
    """Mends a branch on a number or a pointer, as C has them."""
    type_, written = condition.type, at_type(condition)
    is_scalar = isinstance(type_, types.IntType | types.PointerType)
    if not is_scalar or not isinstance(condition, ast.LocalRef):
        return
    definition = br.function.definition(br, condition)
    if definition and definition.type is types.I1:
        yield Fix("Change to `i1`", [Edit(written, "i1")])
        return
    zero = "null" if isinstance(type_, types.PointerType) else "0"
    name = fresh_name(br.function, br[condition], "nonzero")
    test = f"{name} = icmp ne {type_} {br.text(condition)}, {zero}"
    use = Edit(ast.between(written.start, condition.end), f"i1 {name}")
    yield Fix(f"Compare it with `{zero}`", [edits.insert_before(br, test), use])


@form_check(INVALID_OPERAND, on=ast.IndirectBr)
@first_fault(Stage.OPERANDS)
def indirect_branch(module: Module, node: ast.IndirectBr) -> Findings:
    return address(node, node.address)


@form_check(INVALID_OPERAND, on=ast.Switch)
def switch(module: Module, node: ast.Switch) -> Findings:
    type_ = node.value.type
    if not isinstance(type_, types.IntType) and is_value_type(module, type_):
        message = f"`switch` works on an integer, not {show(type_)}"
        yield INVALID_OPERAND.at(at_type(node.value), message)
