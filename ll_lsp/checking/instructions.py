"""Places, fixes and examples that the rules about instructions have in common."""

from ll_lsp.llvm import types
from ll_lsp.syntax import ast


def type_of(value: ast.Value) -> types.Type:
    """The type of an operand whose place gives it a type."""
    assert value.type is not None
    return value.type


def at_type(value: ast.Value) -> ast.Node:
    return value.type_ref or value


def opcode_and_flags(node: ast.Instruction) -> ast.Node:
    return ast.between(node.keyword.start, (node.flags[-1] if node.flags else node.keyword).end)


def in_function(parameters: str, *lines: str, result: str = "void") -> str:
    """An example for a rule's page."""
    body = [*lines, "ret void"] if result == "void" else lines
    return "\n  ".join([f"define {result} @f({parameters}) {{", *body]) + "\n}"


def accessed_type(node: ast.Load | ast.Store | ast.CmpXchg | ast.AtomicRmw) -> ast.TypeRef:
    """Where an access to memory writes the type that it reads or writes."""
    if isinstance(node, ast.Load):
        return node.type_ref
    ref = (node.expected if isinstance(node, ast.CmpXchg) else node.value).type_ref
    assert ref is not None
    return ref
