"""The fix for an address that is written as an offset from `null`."""

from collections.abc import Iterator

from ll_lsp.analysis.gep_steps import steps_of
from ll_lsp.checking import Fix
from ll_lsp.edit import Edit, edits, fresh_name
from ll_lsp.llvm import types
from ll_lsp.model import Instruction
from ll_lsp.model.operands import is_null
from ll_lsp.model.value_types import result_type
from ll_lsp.syntax import ast


def fixes(holder: Instruction, gep: ast.GetElementPtr) -> Iterator[Fix]:
    """Dropping `inbounds` is not enough: an offset from `null` points into no object."""
    module = holder.module
    steps, result = steps_of(module, gep), result_type(module, gep)
    if steps is None or not is_null(gep.pointer) or not isinstance(result, types.PointerType):
        return
    if gep.constant and steps.variable:
        return
    integer = types.IntType(module.layout.pointer(result.space).index_bits)
    lines: list[str] = []
    taken: set[str] = set()

    def computed(operation: str, suffix: str) -> str:
        name = fresh_name(holder.function, holder.name or "%", suffix, taken)
        lines.append(f"{name} = {operation}")
        return name

    total = str(steps.constant)
    for index, stride, _ in steps.variable:
        term = holder.text(index)
        if isinstance(index.type, types.IntType) and index.type is not integer:
            opcode = "sext" if index.type.bits < integer.bits else "trunc"
            term = computed(f"{opcode} {index.type} {term} to {integer}", "index")
        if stride != 1:
            term = computed(f"mul {integer} {term}, {stride}", "bytes")
        total = term if total == "0" else computed(f"add {integer} {total}, {term}", "sum")
    operand = f"{integer} {total} to {result}"
    if gep.constant:
        expressions = holder.form.all(ast.ConstantExpression)
        whole = next(each for each in expressions if each.operation is gep)
        change = [Edit(holder.span(whole), f"inttoptr ({operand})")]
    else:
        written = holder.span(ast.between(gep.keyword.start, gep.indices[-1].end))
        change = [edits.insert_before(holder, *lines), Edit(written, f"inttoptr {operand}")]
    yield Fix("Change the offset from `null` to `inttoptr`", change)
