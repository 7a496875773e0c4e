"""Hover on a function's values and blocks."""

from collections.abc import Iterable, Iterator

from ll_lsp.ide import markup
from ll_lsp.ide.cursor import Cursor
from ll_lsp.ide.hover.excerpts import MAX_ITEMS, brief, one_line, short_names, wrapped
from ll_lsp.ide.markup import Code, Line, Link, Listing, counted, first_few, paragraph
from ll_lsp.model import Argument, Block


def value(cursor: Cursor) -> Iterator[markup.Block]:
    local = cursor.local
    if local is None or isinstance(local, Block):
        return
    typed = Code(f"{local.type or ''} {local.name}".lstrip())
    place = Link(local.name_span)
    if isinstance(local, Argument):
        function = Code(short_names(cursor)[local.function.name])
        yield paragraph(typed, f", parameter {local.index + 1} of ", function, " on ", place)
        if local.node.attributes:
            yield Listing(wrapped(one_line(local.header, local.node)))
        return
    yield paragraph(typed, ", defined in block ", link_to(local.block), " on ", place)
    implicit_name = "" if local.name_node else f"{local.name} = "
    yield Listing(wrapped(implicit_name + one_line(local)))


def block(cursor: Cursor) -> Iterator[markup.Block]:
    found = cursor.local
    if not isinstance(found, Block):
        return
    function = found.function
    facts: list[Line] = [
        ("Predecessors: ", *_links(found.predecessors)),
        ("Successors: ", *_links(found.successors)),
    ]
    if function.edges_known:
        facts += _dominance(found)
    if last := found.terminator:
        facts.append(("Ends in ", Code(brief(last))))
    kind = "entry block" if found.index == 0 else "block"
    size = counted(len(found.instructions), "instruction")
    place = Link(found.name_span)
    yield paragraph(Code(f"label {found.name}"), f", {kind} of {size} on ", place, items=facts)


def _dominance(found: Block) -> Iterator[Line]:
    tree = found.function.dominators
    if not tree.is_reachable(found):
        yield ("Unreachable from the entry block",)
        return
    if parent := tree.parent(found):
        yield ("Immediate dominator: ", link_to(parent))
    latches = [b for b in found.predecessors if tree.is_reachable(b) and tree.dominates(found, b)]
    if latches:
        yield ("Heads a loop that comes back from ", *_links(latches))


def link_to(target: Block) -> Link:
    return Link(target.name_span, Code(target.name))


def _links(blocks: Iterable[Block]) -> Line:
    return first_few([*map(link_to, dict.fromkeys(blocks))], MAX_ITEMS) or ("none",)
