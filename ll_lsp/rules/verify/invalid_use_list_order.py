"""Mirrors `LLParser::parseUseListOrderIndexes` and `sortUseListOrder`."""

from ll_lsp.checking import Findings, Fix, Rule, Severity, statement_check
from ll_lsp.edit import edits
from ll_lsp.model import Block, Function, Instruction, Module, derived, per_function
from ll_lsp.model.bodies import chunks_mentioning, function_named, statements_in
from ll_lsp.model.module import while_held
from ll_lsp.model.order import is_below
from ll_lsp.syntax import Chunk, Form, Statement, ast

INVALID_USE_LIST_ORDER = Rule(
    "invalid-use-list-order",
    Severity.ERROR,
    "Reports a `uselistorder` that is not a new order for all of a value's uses.",
    why="It lists each use's new place, from 0. Editing IR that was printed with its use-list "
    "orders soon leaves one with too many or too few.",
    bad="define i32 @f(i32 %x) {\n  ret i32 %x\n  uselistorder i32 %x, { 1, 0 }\n}",
    good="define i32 @f(i32 %x) {\n  ret i32 %x\n}",
    fix="Removes the directive. Safe: the order of uses does not change what a program means.",
)

_Directive = Statement[ast.UseListOrder]
_NESTING = (
    *(ast.Aggregate, ast.Splat, ast.ConstantExpression),
    *(ast.BlockAddress, ast.GlobalWrapper, ast.PtrAuth),
)


@statement_check(INVALID_USE_LIST_ORDER, on=ast.UseListOrder)
def use_list_order(module: Module, statement: _Directive, node: ast.UseListOrder) -> Findings:
    if message := _misplaced(statement) or _bad_order(node) or _bad_count(module, statement):
        fix = Fix("Remove the directive", [edits.remove_statement(statement)], safe=True)
        yield INVALID_USE_LIST_ORDER.at(node.keyword, message, fixes=lambda: [fix])


def _misplaced(statement: _Directive) -> str | None:
    node = statement.node
    if not isinstance(statement, Instruction):
        return "no local exists outside a function" if statement.form.local_uses else None
    if node.keyword.text == "uselistorder_bb":
        return "`uselistorder_bb` belongs outside any function"
    following = statement.function.statements[statement.index + 1 :][:1]
    if any(isinstance(other.node, ast.Instruction) for other in following):
        return "`uselistorder` must come after the function's last block"
    return None


def _bad_order(node: ast.UseListOrder) -> str | None:
    order = [index.value for index in node.indices]
    if len(order) < 2:
        return "an order needs at least two uses"
    if sorted(order) != list(range(len(order))):
        return f"an order must have each number from 0 to {len(order) - 1} once"
    return "this order changes nothing" if sorted(order) == order else None


def _bad_count(module: Module, statement: _Directive) -> str | None:
    uses, listed = _count_uses(module, statement), len(statement.node.indices)
    if uses is None or uses == listed:
        return None
    return f"this orders {listed} uses, but the value has {uses}"


def _count_uses(module: Module, statement: _Directive) -> int | None:
    """None where LLVM's sharing of constants may make the count differ from the text's."""
    value = statement.node.value
    if isinstance(value, ast.LocalRef) and isinstance(statement, Instruction):
        return _local_uses(statement.function, statement[value])
    if isinstance(value, ast.BlockAddress) and statement.node.keyword.text == "uselistorder_bb":
        function = function_named(module, statement[value.function])
        if function and isinstance(function.locals.get(statement[value.block]), Block):
            return _local_uses(function, statement[value.block])
    if isinstance(value, ast.GlobalRef) and not isinstance(statement, Instruction):
        return _global_uses(module, statement[value], statement)
    return None


@per_function
def _local_uses(function: Function, name: str) -> int | None:
    module, local = function.module, function.locals.get(name)
    if local is None or function.damaged:
        return None
    if isinstance(local, Block) and _has_block_addresses(module):
        return None
    return sum(_is_operand(use.user.form, use.value) for use in function.uses.get(name, ()))


@derived
def _has_block_addresses(module: Module) -> bool:
    return any("blockaddress" in chunk.text for chunk in module.all_chunks())


def _global_uses(module: Module, name: str, directive: Statement) -> int | None:
    """Counts the uses of a global that LLVM has read when it comes to the directive."""
    if module.find(name, ast.Global) is None or _has_broken_entities(module):
        return None
    count = 0
    mentions = (_mentions(module, chunk) for chunk in chunks_mentioning(module, name))
    for user in (user for users in mentions for user in users.get(name, []) + users.get(None, [])):
        refs = [ref for ref in user.form.all(ast.GlobalRef) if user[ref] == name]
        nests = refs and any(isinstance(node, _NESTING) for node in user.form.nodes)
        if nests or isinstance(user.node, ast.Broken):
            return None
        if refs and is_below(module, directive, user):
            count += sum(_is_operand(user.form, ref) for ref in refs)
    return count


@derived
def _has_broken_entities(module: Module) -> bool:
    return any(module.entities(ast.Broken))


@while_held
def _mentions(module: Module, chunk: Chunk) -> dict[str | None, list[Statement]]:
    """The statements that name each global. Under None are the broken ones, which may name any."""
    found: dict[str | None, list[Statement]] = {}
    for user in statements_in(module, chunk):
        names = {user[ref] for ref in user.form.all(ast.GlobalRef)}
        for name in [None] if isinstance(user.node, ast.Broken) else names:
            found.setdefault(name, []).append(user)
    return found


def _is_operand(form: Form, ref: ast.Value) -> bool:
    """Metadata, a phi's blocks and the directives themselves use nothing."""
    if isinstance(form.node, ast.UseListOrder):
        return False
    return not any(
        (isinstance(node, ast.ValueMetadata) and node.value is ref)
        or (isinstance(node, ast.PhiEntry) and node.block is ref)
        for node in form.nodes
    )
