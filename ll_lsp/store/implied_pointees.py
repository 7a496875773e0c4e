"""Typed pointers whose pointee LLVM once took for granted, and now wants in an attribute.

Leaving that attribute out shows that a file with typed pointers is older than the rest of its
syntax suggests.
"""

from ll_lsp.llvm import ALL, Releases, features
from ll_lsp.llvm.asm_constraints import BadConstraint, parse_constraints
from ll_lsp.llvm.attributes import ATTRIBUTES, TYPE_ATTRIBUTES
from ll_lsp.syntax import ast

_IMPLYING_FOR_ASSEMBLY = ALL - features.ASM_ELEMENTTYPE


def releases_implying(node: ast.Node) -> Releases:
    """The releases that supply every pointee that a statement leaves out."""
    if not isinstance(node, ast.FunctionHeader | ast.Call):
        return ALL
    releases = _IMPLYING_FOR_ASSEMBLY if _omits_element_type(node) else ALL
    carriers: tuple[ast.Argument | ast.Parameter, ...]
    carriers = node.arguments if isinstance(node, ast.Call) else node.parameters
    for carrier in carriers:
        for attribute in _keywords(carrier) if carrier.type_ref.starred else ():
            if attribute.name in TYPE_ATTRIBUTES and attribute.type_ref is None:
                releases &= ATTRIBUTES[attribute.name].bare or ALL
    return releases


def _keywords(carrier: ast.Argument | ast.Parameter) -> list[ast.Attribute]:
    return [attribute for attribute in carrier.attributes if isinstance(attribute, ast.Attribute)]


def _omits_element_type(node: ast.FunctionHeader | ast.Call) -> bool:
    if not isinstance(node, ast.Call) or not isinstance(node.callee, ast.InlineAsm):
        return False
    try:
        constraints = parse_constraints(node.callee.constraints.value)
    except BadConstraint:
        return False
    operands = (constraint for constraint in constraints if constraint.takes_argument)
    return any(
        constraint.indirect
        and argument.type_ref.starred
        and all(attribute.name != "elementtype" for attribute in _keywords(argument))
        for constraint, argument in zip(operands, node.arguments, strict=False)
    )
