"""`br`, `switch`, `indirectbr` and `ret`, and names on instructions that give nothing."""

from collections.abc import Iterator

from ll_lsp.checking.checks import Findings, form_check, statement_check
from ll_lsp.checking.finding import Fix, Related
from ll_lsp.checking.wording import show
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit, Renaming
from ll_lsp.edit.naming import fresh_name
from ll_lsp.llvm import type_limits, types
from ll_lsp.model.constants import is_plainly_not_integer, unsigned_value
from ll_lsp.model.function import Instruction
from ll_lsp.model.module import Module
from ll_lsp.model.type_facts import is_sound, is_value_type, telling_apart
from ll_lsp.rules.instructions.codes import (
    INVALID_CASE,
    INVALID_OPERAND,
    INVALID_RETURN,
    NAMED_VOID,
)
from ll_lsp.rules.instructions.shared import address, at_type, first_fault
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

_WITHOUT_RESULT = (ast.Store, ast.Fence, ast.Ret, ast.Resume, ast.Unreachable, ast.Jump)


@form_check(INVALID_OPERAND, on=ast.Br)
@first_fault
def branch(module: Module, node: ast.Br) -> Findings:
    condition = node.condition
    if condition and condition.type is not types.I1 and not _tests_as_in_c(node):
        message = f"a condition must be `i1`, not {show(condition.type)}"
        yield INVALID_OPERAND.at(at_type(condition), message)


def _tests_as_in_c(node: ast.Br) -> bool:
    type_ = node.condition.type if isinstance(node.condition, ast.LocalRef) else None
    return type_ is not types.I1 and isinstance(type_, types.IntType | types.PointerType)


@statement_check(INVALID_OPERAND, on=ast.Br, when=_tests_as_in_c)
def branch_on_number(module: Module, branch: Statement[ast.Br], node: ast.Br) -> Findings:
    condition = node.condition
    if not isinstance(branch, Instruction) or not isinstance(condition, ast.LocalRef):
        return
    function, written = branch.block.function, at_type(condition)
    definition = function.definition(branch, condition)

    def fixes() -> Iterator[Fix]:
        if definition and definition.type is types.I1:
            yield Fix("Change to `i1`", [Edit(written, "i1")])
            return
        zero = "null" if isinstance(condition.type, types.PointerType) else "0"
        name = fresh_name(function, branch[condition], "nonzero")
        test = f"{name} = icmp ne {condition.type} {branch.text(condition)}, {zero}"
        use = Edit(ast.between(written.start, condition.end), f"i1 {name}")
        yield Fix(f"Compare it with `{zero}`", [edits.insert_before(branch, test), use])

    message = f"a condition must be `i1`, not {show(condition.type)}"
    yield INVALID_OPERAND.at(written, message, fixes=fixes)


@form_check(INVALID_OPERAND, on=ast.IndirectBr)
@first_fault
def indirect_branch(module: Module, node: ast.IndirectBr) -> Findings:
    return address(node, node.address)


@form_check(INVALID_OPERAND, INVALID_CASE, on=ast.Switch)
def switch(module: Module, node: ast.Switch) -> Findings:
    type_ = node.value.type
    if not isinstance(type_, types.IntType):
        if is_value_type(module, type_):
            message = f"`switch` works on an integer, not {show(type_)}"
            yield INVALID_OPERAND.at(at_type(node.value), message)
        return
    misfits = [c for c in node.cases if c.type is not type_ and is_value_type(module, c.type)]
    if misfits:
        message = f"a case must be {show(type_)} like the value, not {show(misfits[0].type)}"
        fix = Fix(f"Change to {show(type_)}", [Edit(at_type(c), str(type_)) for c in misfits])
        yield INVALID_CASE.at(at_type(misfits[0]), message, fixes=lambda: [fix])
    seen: dict[int, ast.Value] = {}
    for case in node.cases:
        number = unsigned_value(case)
        if case.type is not type_:
            continue
        if is_plainly_not_integer(case):
            yield INVALID_CASE.at(case, "a case must be a constant number")
        elif number is not None and seen.setdefault(number, case) is not case:
            first = Related(seen[number], "the first one")
            yield INVALID_CASE.at(case, "an earlier case has this value too", related=[first])


@statement_check(INVALID_RETURN, on=ast.Ret)
def returned(module: Module, statement: Instruction[ast.Ret], node: ast.Ret) -> Findings:
    function = statement.block.function
    if function.node is None or function.node.result.type is node.type_ref.type:
        return
    wanted, given = function.node.result.type, node.type_ref.type
    if any(type_limits.as_result(t) or not is_sound(module, t) for t in (wanted, given)):
        return
    local = function.definition(statement, node.value) if node.value else None
    if local and local.type is wanted:
        return  # The value is right, and its use is reported for naming another type.
    header = function.header.span(function.node.result)
    yield INVALID_RETURN.at(
        node.type_ref,
        f"`{function.name}` returns {show(wanted)}, not {show(given)}",
        releases=telling_apart(wanted, given),
        related=[Related(header, "the result type")],
        fixes=lambda: [
            *_return_instead(module, node, wanted),
            Fix(f"Make `{function.name}` return {show(given)}", [Edit(header, str(given))]),
        ],
    )


def _return_instead(module: Module, node: ast.Ret, wanted: types.Type) -> Iterator[Fix]:
    value = node.value
    if wanted is types.VOID and value:
        yield Fix("Return nothing", [Edit(ast.between(node.type_ref.start, value.end), "void")])
    elif value is None:
        returned = f"{wanted} {edits.filler(module, wanted)}"
        yield Fix(f"Return `{returned}`", [Edit(node.type_ref, returned)])
    elif not isinstance(value, ast.Slot) and type(wanted) is type(value.type):
        yield Fix(f"Change to {show(wanted)}", [Edit(node.type_ref, str(wanted))])


def _is_named_void(node: ast.Instruction) -> bool:
    if node.result is None or isinstance(node, ast.CatchSwitch):
        return False
    is_void_call = isinstance(node, ast.Call) and node.signature.result is types.VOID
    return is_void_call or isinstance(node, _WITHOUT_RESULT)


@statement_check(NAMED_VOID, on=ast.Instruction, when=_is_named_void)
def named_void(
    module: Module, statement: Instruction[ast.Instruction], node: ast.Instruction
) -> Findings:
    assert node.result is not None
    name = statement[node.result]
    if name == '%""':
        return
    is_call = isinstance(node, ast.Call)
    used = name in statement.block.function.uses
    fix = Fix(
        f"Remove `{name} =`",
        [Renaming(statement.block.function, statement, None)],
        not (is_call or used or names.is_numbered(name)),
    )
    what = "a call that returns `void`" if is_call else f"`{node.opcode}`"
    yield NAMED_VOID.at(node.result, f"{what} gives no value to name", fixes=lambda: [fix])
