"""Constants that stand for an address: `blockaddress`, `dso_local_equivalent` and `ptrauth`."""

from ll_lsp.checking import Findings, form_check, show, statement_check
from ll_lsp.llvm import types
from ll_lsp.model import Block, Instruction, Module, function_of
from ll_lsp.model.constants import is_plainly_not_integer, is_undefined, operands, unsigned_value
from ll_lsp.model.order import is_below
from ll_lsp.model.type_facts import is_value_type, telling_apart
from ll_lsp.model.value_types import address_type
from ll_lsp.rules.verify.invalid_constant.rule import INVALID_CONSTANT
from ll_lsp.syntax import Statement, ast, names

_PTRAUTH_OPERANDS: tuple[tuple[str, types.Type | None], ...] = (
    ("the signed address", None),
    ("the key", types.I32),
    ("the discriminator", types.I64),
    ("the address discriminator", None),
    ("the deactivation symbol", None),
)
"""None stands for any pointer."""


@statement_check(INVALID_CONSTANT, on=ast.BlockAddress)
def block_address(module: Module, statement: Statement, node: ast.BlockAddress) -> Findings:
    name, label = statement[node.function], statement[node.block]
    target = module.find(name, ast.Global)
    if target is None:
        return
    if target.node.keyword.text != "define":
        yield INVALID_CONSTANT.at(node.function, f"`{name}` has no body here, so it has no blocks")
        return
    function = function_of(module, target)
    block = function.locals.get(label) if function else None
    if not isinstance(block, Block):
        return
    inside = isinstance(statement, Instruction) and statement.block.function.header is target
    if names.is_numbered(label) and not inside and is_below(module, statement, target):
        message = f"LLVM forgets the numbers of blocks at the end of `{name}`: name this one"
        yield INVALID_CONSTANT.at(node.block, message)
    elif block.index == 0 and isinstance(statement.node, ast.Instruction | ast.Global):
        message = "nothing may jump to the entry block, so its address cannot be taken"
        yield INVALID_CONSTANT.at(node.block, message)
    elif isinstance(node.type, types.PointerType) and (own := address_type(module, target.node)):
        actual = module.pointer_to(types.I8, own.space)
        if releases := telling_apart(actual, node.type):
            message = f"the address of this block is {show(actual)}, not {show(node.type)}"
            yield INVALID_CONSTANT.at(node, message, releases=releases)


@statement_check(INVALID_CONSTANT, on=ast.GlobalWrapper)
def wrapper(module: Module, statement: Statement, node: ast.GlobalWrapper) -> Findings:
    name = statement[node.target]
    target = module.find(name, ast.Global)
    if target is None:
        return
    needs_function = node.keyword.text == "dso_local_equivalent"
    if needs_function and not isinstance(target.node.value_type, types.FunctionType):
        message = f"`dso_local_equivalent` needs a function, and `{name}` is none"
        yield INVALID_CONSTANT.at(node.target, message)
        return
    actual = address_type(module, target.node)
    if actual and isinstance(node.type, types.PointerType) and actual is not node.type:
        message = f"`{name}` is {show(actual)}, not {show(node.type)}"
        yield INVALID_CONSTANT.at(node, message, releases=telling_apart(actual, node.type))


@form_check(INVALID_CONSTANT, on=ast.PtrAuth)
def signed_pointer(module: Module, node: ast.PtrAuth) -> Findings:
    if not 2 <= len(node.operands) <= len(_PTRAUTH_OPERANDS):
        yield INVALID_CONSTANT.at(node, "`ptrauth` takes an address, a key and up to three more")
        return
    for value, (role, wanted) in zip(node.operands, _PTRAUTH_OPERANDS, strict=False):
        if not is_value_type(module, value.type):
            continue
        if wanted is None and not isinstance(value.type, types.PointerType):
            yield INVALID_CONSTANT.at(value, f"{role} must be a pointer")
        elif wanted and (value.type is not wanted or is_plainly_not_integer(value)):
            yield INVALID_CONSTANT.at(value, f"{role} must be a number of type `{wanted}`")
    for symbol in node.operands[4:]:
        is_number = isinstance(symbol, ast.ConstantExpression) and any(
            map(unsigned_value, operands(symbol.operation))
        )
        if is_number or is_undefined(symbol):
            yield INVALID_CONSTANT.at(symbol, "the deactivation symbol must be a global or `null`")
