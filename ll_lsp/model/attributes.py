"""Attributes with their groups resolved."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.model.module import Module
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Span, Statement


class Located(NamedTuple):
    statement: Statement[ast.Node]
    """The statement that spells it out: its owner, or an attribute group."""
    node: ast.Attribute | ast.StringAttribute

    @property
    def name(self) -> str:
        """The keyword; for a string attribute, the key in quotes."""
        return self.node.name if isinstance(self.node, ast.Attribute) else f'"{self.node.key}"'

    @property
    def span(self) -> Span:
        return self.statement.span(self.node)


def resolved(
    module: Module, owner: Statement[ast.Node], attributes: ast.Attributes
) -> Iterator[Located]:
    """`attributes` of `owner`, with the contents of each `#N` in its place."""
    for attribute in attributes:
        if not isinstance(attribute, ast.GroupRef):
            yield Located(owner, attribute)
            continue
        # A group's last definition replaces the others.
        for group in module.find_all(owner[attribute], ast.AttributeGroup)[-1:]:
            for inner in group.node.attributes:
                if not isinstance(inner, ast.GroupRef):
                    yield Located(group, inner)


def function_attributes(
    module: Module, owner: Statement[ast.FunctionHeader] | Statement[ast.Call]
) -> dict[str, Located]:
    return {found.name: found for found in resolved(module, owner, owner.node.attributes)}


def carriers(node: ast.FunctionHeader | ast.Call) -> tuple[ast.Parameter | ast.Argument, ...]:
    """A function's parameters or a call's arguments."""
    return node.arguments if isinstance(node, ast.Call) else node.parameters


def find(attributes: ast.Attributes, name: str) -> ast.Attribute | None:
    """A keyword attribute of a parameter, an argument or a result, which cannot be in a group."""
    for attribute in attributes:
        if isinstance(attribute, ast.Attribute) and attribute.name == name:
            return attribute
    return None
