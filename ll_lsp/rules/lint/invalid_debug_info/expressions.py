"""The operations of a `!DIExpression`, and the fragment that it describes."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from ll_lsp.checking import Related
from ll_lsp.checking.metadata import Fault, Faults
from ll_lsp.llvm import ALL, features
from ll_lsp.llvm.metadata import OPERATIONS, expression_words, words
from ll_lsp.llvm.releases import NONE
from ll_lsp.model import Module, derived
from ll_lsp.model.metadata.nodes import Metadata, Unresolved, named
from ll_lsp.syntax import ast

FRAGMENT, ENTRY_VALUE, ARGUMENT = "DW_OP_LLVM_fragment", "DW_OP_LLVM_entry_value", "DW_OP_LLVM_arg"
_MASK = 0xFFFFFFFF


class ExprOp(NamedTuple):
    name: str
    node: ast.Node
    operands: tuple[int, ...]
    """Fewer than it takes, if the expression ends too soon."""


@cache
def _operation_names() -> dict[int, str]:
    return {word.value: name for name, word in words()["DW_OP"].items()} | {
        words()["DW_OP"][name].value: name for name in OPERATIONS
    }


def expr_ops(expression: ast.SpecialisedNode) -> Iterator[ExprOp]:
    """The operations of an expression that LLVM can read."""
    parts = [field.values[0] for field in expression.fields]
    numbers = [
        part.value if isinstance(part, ast.Number) else expression_words()[part.text].value
        for part in parts
        if isinstance(part, ast.Number | ast.Word)
    ]
    index = 0
    while index < len(parts):
        name = _operation_names().get(numbers[index], str(numbers[index]))
        end = index + 1 + (OPERATIONS[name].operands if name in OPERATIONS else 0)
        yield ExprOp(name, parts[index], tuple(numbers[index + 1 : end]))
        index = end


def expression_faults(expression: Metadata) -> Faults:
    assert isinstance(expression.node, ast.SpecialisedNode)
    every = list(expr_ops(expression.node))
    for index, (name, node, operands) in enumerate(every):
        operation = OPERATIONS.get(name)
        rest = [op.name for op in every[index + 1 :]]
        problem, releases = "", ALL
        if operation is None or expression.module.release not in operation.releases:
            problem = "is not an operation that LLVM allows in an expression"
            releases = ALL - operation.releases if operation else ALL
        elif len(operands) < operation.operands:
            problem = f"takes {operation.operands} operand{'s' * (operation.operands > 1)}"
        elif name.startswith(("DW_OP_reg", "DW_OP_breg")) and not name.endswith("x"):
            return  # LLVM looks no further.
        elif name == FRAGMENT and rest:
            problem = "must come last"
        elif name == "DW_OP_stack_value" and rest[:1] not in ([], [FRAGMENT]):
            problem = f"must come last, or just before `{FRAGMENT}`"
        elif name == "DW_OP_swap" and len(every) == 1:
            problem = "needs two values on the stack"
        elif name == ENTRY_VALUE:
            is_second = index == 1 and (every[0].name, every[0].operands) == (ARGUMENT, (0,))
            problem = "must come first, and have the operand 1"
            if operands == (1,) and is_second:
                releases = ALL - features.ENTRY_VALUE_AFTER_ARG
            elif operands == (1,) and index == 0:
                problem = "must be the whole expression"
                releases = ALL - features.ENTRY_VALUE_WITH_OPERATIONS if rest else NONE
        if problem:
            yield Fault(expression.statement.span(node), f"`{name}` {problem}", releases)
            return


def is_valid(expression: Metadata) -> bool:
    return not any(expression.module.release in f.releases for f in expression_faults(expression))


def find_op(expression: Metadata, name: str) -> ExprOp | None:
    node = expression.node
    if not isinstance(node, ast.SpecialisedNode) or node.kind.text != "!DIExpression":
        return None
    found = next((op for op in expr_ops(node) if op.name == name), None)
    is_whole = found and len(found.operands) == OPERATIONS[name].operands
    return found if is_whole and is_valid(expression) else None


def fragment_faults(variable: Metadata, expression: Metadata) -> Faults:
    fragment = find_op(expression, FRAGMENT)
    if fragment and (message := fragment_problem(fragment.operands, _size_of(variable))):
        yield Fault(expression.span, message, ALL, (Related(variable.home, "the variable"),))


def fragment_problem(operands: tuple[int, ...], whole: int) -> str | None:
    """Why a fragment does not fit its variable. LLVM works this out in 32 bits."""
    offset, size = operands[0] & _MASK, operands[1] & _MASK
    if whole and (offset + size) & _MASK > whole:
        return f"this fragment ends at bit {offset + size} of a variable that has {whole}"
    if whole and size == whole:
        return f"this fragment covers all {whole} bits of its variable"
    return None


@derived
def size_named(module: Module, variable: str) -> int:
    try:
        return _size_of(named(module, variable))
    except Unresolved:
        return 0


def _size_of(variable: Metadata) -> int:
    """A variable's size in bits; 0 if unknown."""
    type_ = variable["type"]
    seen = set()
    while not type_.number("size") and type_.kind == "!DIDerivedType" and type_.key not in seen:
        if type_.has("size") and isinstance(type_["size"].node, ast.Metadata):
            return 0
        seen.add(type_.key)
        type_ = type_["baseType"]
    return type_.number("size")
