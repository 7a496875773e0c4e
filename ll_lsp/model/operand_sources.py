"""What an operand stands for, as written or behind the casts that LLVM looks through."""

from typing import TypeVar, cast

from ll_lsp.model import attributes
from ll_lsp.model.function import Argument, Block, Instruction
from ll_lsp.model.intrinsic_calls import direct_callee, integer_constant
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Statement

N = TypeVar("N", bound=ast.Node)

Source = Argument | Statement[ast.Node] | ast.Value
"""A parameter, an instruction, a global's definition or a constant."""

_POINTER_CASTS = ("bitcast", "addrspacecast")


def source(module: Module, user: Instruction[ast.Node], value: ast.Value) -> Source | None:
    """None if it is undefined or broken: then nothing can be said about it."""
    found: Source | Block | None = value
    if isinstance(value, ast.LocalRef):
        found = user.block.function.definition(user, value)
    elif isinstance(value, ast.GlobalRef):
        found = module.lookup(user[value])
    if isinstance(found, Block | ast.Placeholder):
        return None
    return None if isinstance(found, Statement) and isinstance(found.node, ast.Broken) else found


def uncast_source(
    module: Module, user: Instruction[ast.Node], value: ast.Value, in_bounds: bool = False
) -> Source | None:
    """Looks through pointer casts and zero offsets; with `in_bounds`, through those offsets too."""
    seen: set[Source] = set()
    while (found := source(module, user, value)) is not None and found not in seen:
        seen.add(found)
        if isinstance(found, Instruction):
            user, inner = found, _passed_through(module, found, found.node, in_bounds)
        elif isinstance(found, ast.ConstantExpression):
            inner = _passed_through(module, user, found.operation, in_bounds)
        else:
            inner = None
        if inner is None:
            # LLVM folds constant expressions, and we do not.
            return None if isinstance(found, ast.ConstantExpression) else found
        value = inner
    return None


def _passed_through(
    module: Module, statement: Instruction[ast.Node], node: ast.Node, in_bounds: bool
) -> ast.Value | None:
    if isinstance(node, ast.Cast) and node.opcode in _POINTER_CASTS:
        return node.operand
    if isinstance(node, ast.GetElementPtr):
        if in_bounds:
            return node.pointer if node.has("inbounds") else None
        return node.pointer if all(integer_constant(i) == 0 for i in node.indices) else None
    call = as_kind(statement, ast.Call) if isinstance(node, ast.Call) else None
    for position, argument in enumerate(call.node.arguments if call else ()):
        if call and argument_attribute(module, call, position, "returned"):
            return argument.value
    return None


def as_kind(found: Source | None, kind: type[N]) -> Statement[N] | None:
    """The instruction or global, if it is of that kind."""
    matches = isinstance(found, Statement) and isinstance(found.node, kind)
    return cast("Statement[N]", found) if matches else None


def is_keyword(found: Source | None, *texts: str) -> bool:
    return isinstance(found, ast.Keyword) and found.text in texts


def is_null(found: Source | None) -> bool:
    return is_keyword(found, "null", "zeroinitializer")


def argument_attribute(
    module: Module, call: Statement[ast.Call], position: int, name: str
) -> ast.Attribute | None:
    """An attribute of an argument, or else of the parameter that it is passed for."""
    if found := attributes.find(call.node.arguments[position].attributes, name):
        return found
    callee = direct_callee(module, call)
    parameters = callee.node.parameters[position : position + 1] if callee else ()
    return attributes.find(parameters[0].attributes, name) if parameters else None
