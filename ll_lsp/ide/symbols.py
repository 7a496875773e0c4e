"""A document's outline."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from ll_lsp.ide import folding
from ll_lsp.ide.demangling import in_full
from ll_lsp.ide.markup import clipped
from ll_lsp.ide.passes.outline import Heading, headings
from ll_lsp.ide.short_names import ShortNames, distinct_names, short_names_in
from ll_lsp.model import Document, Module, derived
from ll_lsp.store.outline import key_of
from ll_lsp.syntax import Buffer, Chunk, Position, Range, Statement, ast

_MAX_LINES_WITH_BLOCKS = 50_000
_LISTED = (ast.Global, ast.TypeDefinition, ast.AttributeGroup, ast.NamedMetadata, ast.Broken)


class Kind(Enum):
    FUNCTION = auto()
    VARIABLE = auto()
    CONSTANT = auto()
    TYPE = auto()
    BLOCK = auto()
    ATTRIBUTES = auto()
    METADATA = auto()
    PASS = auto()


_KINDS_BY_SIGIL = {"@": Kind.VARIABLE, "%": Kind.TYPE, "#": Kind.ATTRIBUTES}


class Item(NamedTuple):
    name: str
    detail: str
    kind: Kind
    extent: Range
    name_range: Range
    children: tuple["Item", ...] = ()


def outline(document: Document) -> Iterator[Item]:
    """Numbered metadata is left out, and so are the blocks of a very long file."""
    buffer = document.buffer
    if document.log:
        yield from (_pass(buffer, heading) for heading in headings(document.log))
    for module in document.modules:
        labels = all_short_names(module)
        for chunk in module.chunks:
            yield from items_in(buffer, module, chunk, labels, shows_blocks(buffer))


@derived
def all_short_names(module: Module) -> dict[str, str]:
    return distinct_names(module.names("@"))


def shows_blocks(buffer: Buffer) -> bool:
    return buffer.line_count <= _MAX_LINES_WITH_BLOCKS


def items_in(
    buffer: Buffer, module: Module, chunk: Chunk, labels: dict[str, str], with_blocks: bool
) -> Iterator[Item]:
    section = module.section(chunk)
    for entity in section.entities if any(map(section.may_hold, _LISTED)) else ():
        item = _item(buffer, entity, labels)
        if item and item.kind is Kind.FUNCTION and with_blocks:
            item = item._replace(children=tuple(_blocks(buffer, entity, item.extent)))
        if item:
            yield item._replace(detail=f"{module.name}: {item.detail}") if module.name else item


def _pass(buffer: Buffer, heading: Heading) -> Item:
    def item(name: str, detail: str, kind: Kind, first: int, last: int) -> Item:
        start = Position(first, 0)
        extent = Range(start, _end_of(buffer, last))
        return Item(name, detail, kind, extent, Range(start, _end_of(buffer, first)))

    labels = distinct_names(version.name for version, _, _ in heading.changed)
    functions = []
    for version, line, text in heading.changed:
        label, last = labels[version.name], line + text.count("\n")
        detail = "" if label == version.name else in_full(version.name)
        functions.append(item(label, detail, Kind.FUNCTION, line, last))
    whole = item(heading.title, "", Kind.PASS, heading.first, heading.last)
    return whole._replace(children=tuple(functions))


def item_of(buffer: Buffer, module: Module, entity: Statement) -> Item | None:
    """An entity's item in the outline; None for a kind that the outline leaves out."""
    return _item(buffer, entity, short_names_in(module))


def _item(buffer: Buffer, entity: Statement, labels: dict[str, str] | ShortNames) -> Item | None:
    node = entity.node
    if not isinstance(node, _LISTED) or not node.name:
        return None
    name = key_of(entity)
    if not (kind := _kind(node, name)):
        return None
    extent = buffer.range(entity.span())
    if kind is Kind.FUNCTION:
        origin = buffer.first_line(entity.chunk)
        for region in () if _is_declaration(node) else folding.outer_regions(entity.chunk):
            if region.kind is folding.Kind.FUNCTION and origin + region.first == extent.start.line:
                extent = Range(extent.start, max(extent.end, _end_of(buffer, origin + region.last)))
    shown = labels[name] if name[0] == "@" else name
    detail = _detail(node)
    if shown != name:
        detail = f"{detail} · {in_full(name)}" if detail else in_full(name)
    return Item(shown, detail, kind, extent, buffer.range(entity.span(node.name)))


def _is_declaration(node: ast.Node) -> bool:
    return isinstance(node, ast.FunctionHeader) and node.is_declaration


def _kind(node: ast.Node, name: str) -> Kind | None:
    if isinstance(node, ast.NamedMetadata):
        return Kind.METADATA
    if isinstance(node, ast.FunctionHeader):
        return Kind.FUNCTION
    if isinstance(node, ast.Broken) and (node.opens_body or node.opening == "declare"):
        return Kind.FUNCTION
    if isinstance(node, ast.Variable) and node.keyword.text == "constant":
        return Kind.CONSTANT
    return _KINDS_BY_SIGIL.get(name[0])


def _detail(node: ast.Node) -> str:
    if isinstance(node, ast.TypeDefinition):
        return clipped(str(node.body.type), 100) if node.body else "opaque"
    if isinstance(node, ast.Global):
        return clipped(f"{'declared: ' * node.is_declaration}{node.value_type}", 100)
    return ""


def _blocks(buffer: Buffer, header: Statement, extent: Range) -> Iterator[Item]:
    origin = buffer.first_line(header.chunk)
    regions = [] if _is_declaration(header.node) else folding.regions(header.chunk)
    for kind, first, last, label in regions:
        line = origin + first
        if kind is folding.Kind.BLOCK and extent.start.line < line <= extent.end.line:
            start = Position(line, buffer.line(line).index(label))
            name = Range(start, Position(line, start.column + len(label)))
            yield Item(label, "", Kind.BLOCK, Range(start, _end_of(buffer, origin + last)), name)


def _end_of(buffer: Buffer, line: int) -> Position:
    return Position(line, len(buffer.line(line)))
