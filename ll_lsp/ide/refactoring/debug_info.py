"""Strips a module's debug info, and the metadata that only it needs."""

from collections.abc import Iterator

from ll_lsp.analysis.reachability import flood
from ll_lsp.edit import Change, Edit, edits
from ll_lsp.model import Module
from ll_lsp.model.bodies import statements_in
from ll_lsp.pausing import checkpoint
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Statement, ast


def without_debug_info(module: Module) -> list[Change]:
    nodes = {key_of(node): node for node in module.entities(ast.MetadataDefinition)}
    debug = {n for n, node in nodes.items() if isinstance(node.node.metadata, ast.SpecialisedNode)}
    links = {name: _named_by(node) for name, node in nodes.items()}
    found: list[Change] = []
    dropped, roots = set(debug), set()
    for chunk in module.chunks:
        for statement in statements_in(module, chunk):
            if _is_debug_only(statement):
                found.append(edits.removal_of(statement))
                dropped.update(_named_by(statement))
            elif not isinstance(statement.node, ast.MetadataDefinition):
                found += _stripped(statement, debug)
                roots.update(_named_by(statement))
    suspects = flood(dropped, lambda name: links.get(name, ()))
    roots |= nodes.keys() - suspects
    alive = flood(roots - debug, lambda name: set(links.get(name, ())) - debug)
    for name, node in nodes.items():
        found += _stripped(node, debug) if name in alive else [edits.remove_statement(node)]
    return found


def _named_by(statement: Statement) -> list[str]:
    checkpoint()
    return [slot for slot in statement.slots if slot[0] == "!"]


def _is_debug_only(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, ast.Call) and not node.is_terminator:
        return isinstance(node.callee, ast.GlobalRef) and _is_ours(statement[node.callee])
    if isinstance(node, ast.FunctionHeader | ast.NamedMetadata):
        return _is_ours(key_of(statement)) and not statement.text().endswith("{")
    return isinstance(node, ast.DebugRecord)


def _is_ours(name: str) -> bool:
    return name[1:].startswith("llvm.dbg.") or name in ("!llvm.gcov", "!llvm.debugify")


def _stripped(statement: Statement, debug: set[str]) -> Iterator[Edit]:
    """An edit may lie within another."""
    form = statement.form
    doomed: set[ast.Node] = {ref for ref in form.all(ast.MetadataRef) if statement[ref] in debug}
    doomed.update(form.all(ast.SpecialisedNode))
    for node in form.nodes if doomed else ():
        if isinstance(node, ast.Attachment) and node.metadata in doomed:
            yield edits.remove_word(statement.span(node))
        elif isinstance(node, ast.MetadataValue) and node.metadata in doomed:
            yield Edit(statement.span(node.metadata), "!{}")
        elif isinstance(node, ast.MetadataTuple | ast.NamedMetadata):
            items = node.elements if isinstance(node, ast.MetadataTuple) else node.operands
            yield from edits.remove_items(statement, items, doomed)
