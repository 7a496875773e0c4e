"""Strips the uses of metadata nodes that a module does not define."""

from ll_lsp.analysis.reachability import flood
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.llvm.types import VOID
from ll_lsp.model import Module
from ll_lsp.model.bodies import statements_in
from ll_lsp.syntax import Statement, ast


def without_nodes(module: Module, missing: set[str]) -> list[Edit]:
    """Strips the missing nodes' uses, and the nodes that lead to them."""
    users: dict[str, list[str]] = {}
    for definition in module.entities(ast.MetadataDefinition):
        for use in definition.form.symbol_uses:
            users.setdefault(definition[use], []).append(definition[definition.node.name])
    doomed = flood(missing, lambda name: users.get(name, ()))
    found = []
    for chunk in module.chunks:
        for statement in statements_in(module, chunk):
            node = statement.node
            if isinstance(node, ast.MetadataDefinition) and statement[node.name] in doomed:
                found.append(edits.remove_statement(statement))
            else:
                found += without_uses(statement, doomed)
    return found


def without_uses(statement: Statement, doomed: set[str]) -> list[Edit]:
    """Removes a statement's uses of these nodes, unless it cannot do without them."""
    node = statement.node
    uses: list[ast.Node] = [use for use in statement.form.symbol_uses if statement[use] in doomed]
    if not uses:
        return []
    if isinstance(node, ast.NamedMetadata):
        return edits.remove_items(statement, node.operands, [o for o in node.operands if o in uses])
    attachments = [
        attachment
        for attachment in statement.form.all(ast.Attachment)
        if any(attachment.start <= use.start < attachment.end for use in uses)
    ]
    if all(any(a.start <= use.start < a.end for a in attachments) for use in uses):
        return [edits.remove_word(statement.span(attachment)) for attachment in attachments]
    is_note = isinstance(node, ast.DebugRecord) or (
        isinstance(node, ast.Call) and node.signature.result is VOID and not node.is_terminator
    )
    return [edits.remove_statement(statement)] if is_note else []
