"""Where to go from a position, within its module."""

from collections.abc import Iterator

from ll_lsp.analysis.call_targets import targets_of
from ll_lsp.ide.cursor import Cursor
from ll_lsp.llvm import types
from ll_lsp.llvm.opcodes import CALLS
from ll_lsp.model import Header, Module
from ll_lsp.model.mentions import Symbol, chunks_with, definitions, occurrences
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Chunk, Span, ast
from ll_lsp.syntax.name_search import places_of_global


def definition(cursor: Cursor) -> list[Span]:
    """On a call's head, the functions that it reaches; else what defines the name."""
    callees = [header.span(header.node.name) for header in callees_at(cursor)]
    is_pointer = cursor.symbol is not None and cursor.symbol.scope is not None
    return callees + declaration(cursor) if is_pointer or not callees else callees


def declaration(cursor: Cursor) -> list[Span]:
    """What defines the very name, even an alias."""
    symbol = symbol_at(cursor)
    return [mention.span for mention in definitions(cursor.module, symbol)] if symbol else []


def references(module: Module, symbol: Symbol, with_definitions: bool) -> Iterator[Span]:
    for chunk in chunks_with(module, symbol):
        if symbol.name[0] == "@" and _only_uses(module, chunk, symbol.name):
            yield from (Span(chunk, *place) for place in places_of_global(chunk, symbol.name))
        else:
            found = occurrences(module, symbol, [chunk])
            yield from (each.span for each in found if with_definitions or not each.defines)


def _only_uses(module: Module, chunk: Chunk, name: str) -> bool:
    """Whether a chunk is known to be one sound function with another name.

    Wherever its code spells the name, that is a use, so it need not be read again.
    """
    section = module.section(chunk)
    if not (section.is_read and section.has_bodies) or section.strays:
        return False
    header, *others = section.entities
    return not others and not section.may_hold(ast.Broken) and key_of(header) != name


def implementation(cursor: Cursor) -> list[Span]:
    """From an argument, the parameter that receives it; from a call's head, the callee."""
    index = cursor.argument_index
    if cursor.call is None or index is None:
        return [header.span(header.node.name) for header in callees_at(cursor)]
    headers = targets_of(cursor.call).headers
    return [span for header in headers if (span := parameter_span(header, index))]


def parameter_span(header: Header, index: int) -> Span | None:
    parameters, ellipsis = header.node.parameters, header.node.parameter_list.ellipsis
    if index < len(parameters):
        return header.span(parameters[index].name or parameters[index])
    return header.span(ellipsis) if ellipsis else None


def type_definition(cursor: Cursor) -> list[Span]:
    """The named structs in a value's type, or in the type of what it points to."""
    module, symbol = cursor.module, cursor.symbol
    pending = _types_at(cursor)
    names = [symbol.name] if symbol and symbol.name[0] == "%" and not symbol.scope else []
    while pending and not (symbol and symbol.name in names):
        type_ = pending.pop()
        if isinstance(type_, types.NamedType):
            names.append(type_.name)
        pending += reversed(type_.parts)
    return [m.span for name in dict.fromkeys(names) for m in definitions(module, Symbol(name))]


def _types_at(cursor: Cursor) -> list[types.Type]:
    if cursor.symbol is None:
        value = cursor.enclosing(ast.Value)
        return [value.type] if value and value.type else []
    if found := cursor.entity(ast.Global):
        return [found.node.value_type]
    local = cursor.local
    if local is None or local.type is None:
        return []
    node = getattr(local, "node", None)
    if isinstance(node, ast.Alloca):
        return [node.allocated.type]
    if isinstance(node, ast.GetElementPtr):
        return [node.source.type]
    attributes = node.attributes if isinstance(node, ast.Parameter) else ()
    pointees = [a.type_ref.type for a in attributes if isinstance(a, ast.Attribute) and a.type_ref]
    return [local.type, *pointees]


def symbol_at(cursor: Cursor) -> Symbol | None:
    """The name under the cursor; elsewhere on a call's head, the name that is called."""
    if cursor.symbol or not is_on_call_head(cursor):
        return cursor.symbol or _called_in_broken_head(cursor)
    assert cursor.call
    call, callee = cursor.call, cursor.call.node.callee
    if isinstance(callee, ast.LocalRef):
        return Symbol(call[callee], call.function.header)
    inside = (r for r in call.form.all(ast.GlobalRef) if callee.start <= r.start < callee.end)
    return next((Symbol(call[ref]) for ref in inside), None)


def is_on_call_head(cursor: Cursor) -> bool:
    """Whether the cursor is between a call's start and its callee, and not on a type's name."""
    node = cursor.call.node if cursor.call else None
    on_head = node is not None and cursor.is_on(node.tail or node.keyword, node.callee)
    return on_head and not cursor.enclosing(ast.TypeName)


def callees_at(cursor: Cursor) -> list[Header]:
    return targets_of(cursor.call).headers if cursor.call and is_on_call_head(cursor) else []


def _called_in_broken_head(cursor: Cursor) -> Symbol | None:
    statement = cursor.instruction
    if statement is None or not isinstance(statement.node, ast.Broken):
        return None
    tokens = statement.form.tokens
    opcode = next((t for t in tokens[:4] if t.text in CALLS), None)
    callee = next((t for t in tokens if t.type == "GLOBAL_NAME"), None)
    return Symbol(statement.slots[callee.slot]) if callee and cursor.is_on(opcode, callee) else None
