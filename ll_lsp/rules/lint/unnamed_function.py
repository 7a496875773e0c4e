"""Functions that other modules could link to, if they had a name."""

from ll_lsp.checking import Findings, Rule, Severity, statement_check
from ll_lsp.model import Module
from ll_lsp.syntax import Statement, ast, names

UNNAMED_FUNCTION = Rule(
    "unnamed-function",
    Severity.HINT,
    "Reports a function that other modules could link to, but which has no name.",
    why="A number is not a name: no other module can refer to it. It usually means that the code "
    "that created the function forgot to name it.",
    bad="define void @0() {\n  ret void\n}",
    good="define internal void @0() {\n  ret void\n}",
)


def _is_exported_definition(node: ast.FunctionHeader) -> bool:
    return not node.is_declaration and node.linkage not in ("private", "internal")


@statement_check(UNNAMED_FUNCTION, on=ast.FunctionHeader, when=_is_exported_definition)
def unnamed(module: Module, header: Statement, node: ast.FunctionHeader) -> Findings:
    if names.is_numbered(header[node.name]):
        message = f"`{header[node.name]}` has no name, so no other module can link to it"
        yield UNNAMED_FUNCTION.at(node.name, message)
