"""The pieces of a statement's syntax that only some releases read."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.ir.metadata_constructs import metadata_constructs
from ll_lsp.llvm.attributes import ATTRIBUTES
from ll_lsp.llvm.conventions import CONVENTIONS
from ll_lsp.llvm.releases import ALL, Releases, since, until
from ll_lsp.syntax import ast
from ll_lsp.syntax.statement import Form, per_form

_CONSTANT_EXPRESSIONS = {
    **dict.fromkeys(("extractvalue", "insertvalue", "udiv", "sdiv", "urem", "srem"), until(14)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem"), until(14)),
    "fneg": until(15) & since(8),
    "select": until(16),
    **dict.fromkeys(("and", "or", "lshr", "ashr", "zext", "sext"), until(17)),
    **dict.fromkeys(("fptrunc", "fpext", "uitofp", "sitofp", "fptoui", "fptosi"), until(17)),
    **dict.fromkeys(("icmp", "fcmp", "shl"), until(18)),
    "mul": until(20),
}


class Construct(NamedTuple):
    node: ast.Node
    description: str
    releases: Releases
    """Those that read it."""


@per_form
def constructs(form: Form) -> list[Construct]:
    return [found for node in form.nodes for found in _of(node) if found.releases != ALL]


def _of(node: ast.Node) -> Iterator[Construct]:
    if isinstance(node, ast.Attribute) and node.name in ATTRIBUTES:
        yield Construct(node.word, f"`{node.name}`", ATTRIBUTES[node.name].releases)
    elif isinstance(node, ast.Convention) and node.word.text in CONVENTIONS:
        yield Construct(node, f"`{node.word.text}`", CONVENTIONS[node.word.text].releases)
    elif isinstance(node, ast.ConstantExpression):
        opcode = node.operation.opcode
        releases = _CONSTANT_EXPRESSIONS.get(opcode.text, ALL)
        yield Construct(opcode, f"`{opcode.text}` as a constant expression", releases)
    elif isinstance(node, ast.SpecialisedNode):
        yield from (Construct(*found) for found in metadata_constructs(node))
    elif isinstance(node, ast.DebugRecord):
        yield Construct(node.kind, "a debug record", since(19))
