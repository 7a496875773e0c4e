"""Hover on the names that a module defines: globals, attribute groups, metadata and the rest."""

from collections.abc import Iterator

from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.demangling import MAX_SPELLING, demangled
from ll_lsp.ide.hover.calls import called_at, function_summary
from ll_lsp.ide.hover.excerpts import MAX_ITEMS, brief, one_line, wrapped
from ll_lsp.ide.hover.layouts import size_line
from ll_lsp.ide.hover.literals import decoded_string
from ll_lsp.ide.markup import Block, Code, Listing, paragraph
from ll_lsp.model import Module
from ll_lsp.syntax import Statement, ast


def definition(cursor: Cursor) -> Iterator[Block]:
    module, symbol = cursor.module, cursor.symbol
    if symbol is None or symbol.scope or cursor.entity(ast.TypeDefinition):
        return
    if header := cursor.entity(ast.FunctionHeader):
        if header not in called_at(cursor):
            yield from function_summary(module, header)
        return
    entities = module.find_all(symbol.name, ast.Node)[:MAX_ITEMS]
    if not entities:
        return
    texts = [wrapped(one_line(entity)) for entity in entities]
    yield Listing("\n".join([*texts, *_operands(module, symbol.name, entities[0])]))
    if symbol.name[0] in "@$" and (readable := demangled(symbol.name)):
        yield paragraph(Code.clipped(readable, MAX_SPELLING))
    node = entities[0].node
    if isinstance(node, ast.Variable) and (size := size_line(module, node.value_type)):
        yield paragraph(size)
    if isinstance(node, ast.Variable) and isinstance(node.initializer, ast.CString):
        yield from decoded_string(entities[0], node.initializer)


def _operands(module: Module, own: str, entity: Statement) -> list[str]:
    """The nodes that a metadata node names, so that one hover shows two levels."""
    if own[0] != "!":
        return []
    named = dict.fromkeys(entity[ref] for ref in entity.form.all(ast.MetadataRef))
    found = [node for name in named if name != own and (node := module.lookup(name))]
    rest = len(found) - MAX_ITEMS
    lines = [brief(node, 160) for node in found[:MAX_ITEMS]]
    return [*lines, f"; and {rest:,} more"] if rest > 0 else lines
