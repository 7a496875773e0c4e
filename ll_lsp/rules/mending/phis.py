"""Edits to phis: their entries, and new phis that carry a value to a use."""

from collections import Counter

from ll_lsp.edit import edits
from ll_lsp.edit.changes import Edit
from ll_lsp.edit.renumbering import fresh_name
from ll_lsp.ir.availability import reaches_edge
from ll_lsp.ir.function import Block, Instruction
from ll_lsp.ir.module import Module
from ll_lsp.rules.mending.values import removal
from ll_lsp.syntax import ast

_MAX_NEW_PHIS = 50


def unlisted_predecessors(phi: Instruction[ast.Phi]) -> list[Block]:
    """Once for each edge that has no entry."""
    function = phi.block.function
    missing = Counter(phi.block.predecessors)
    missing.subtract(b for entry in phi.node.entries if (b := function.block(phi, entry.block)))
    return list(missing.elements())


def can_come_from(phi: Instruction[ast.Phi], value: ast.Value, source: Block) -> bool:
    definition = phi.block.function.definition(phi, value)
    return not isinstance(definition, Instruction) or reaches_edge(definition, source, phi.block)


def value_from(phi: Instruction[ast.Phi], source: Block) -> str | None:
    """What the phi already takes from a block, which any further edge from it must repeat."""
    function = phi.block.function
    listed = (e for e in phi.node.entries if function.block(phi, e.block) is source)
    return next((phi.text(entry.value) for entry in listed), None)


def add_entries(phi: Instruction[ast.Phi], entries: list[tuple[str, Block]]) -> Edit:
    node = phi.node
    text = ", ".join(f"[ {value}, {block.name} ]" for value, block in entries)
    last = node.entries[-1] if node.entries else node.type_ref
    return Edit(phi.span(last).after, f"{',' if node.entries else ''} {text}")


def remove_entries(
    module: Module, phi: Instruction[ast.Phi], doomed: list[ast.PhiEntry]
) -> list[Edit]:
    """A phi that would have none left goes, and its uses become `poison`."""
    if len(doomed) < len(phi.node.entries):
        return edits.remove_items(phi, phi.node.entries, doomed)
    filler = edits.filler(module, phi.node.type_ref.type) or "undef"
    uses = phi.block.function.uses.get(phi.name or "", [])
    return [*removal(module, phi), *(Edit(use.span, filler) for use in uses if use.user is not phi)]


def entries_for_new_edge(module: Module, source: Block, target: Block) -> list[Edit]:
    """What the phis of `target` need when `source` gains an edge to it."""
    found = []
    for phi in target.phis:
        listed = [e for e in phi.node.entries if phi.block.function.block(phi, e.block) is source]
        value = value_from(phi, source) or edits.filler(module, phi.node.type_ref.type)
        if value and len(listed) <= target.predecessors.count(source):
            found.append(add_entries(phi, [(value, source)]))
    return found


def carry(
    definition: Instruction[ast.Node], goal: Block, filler: str
) -> tuple[str, list[Edit]] | None:
    """The name and the phis that bring a value to the start of `goal`; `filler` on other paths."""
    incoming = _incoming(definition, goal, filler)
    if incoming is None:
        return None
    same = _drop_trivial(incoming)
    if len(incoming) > _MAX_NEW_PHIS or _follow(goal, same) == filler:
        return None
    taken: set[str] = set()
    base, function = definition.name or "%", goal.function
    names = {block: fresh_name(function, base, "phi", taken) for block in incoming}

    def spell(source: str | Block) -> str:
        found = _follow(source, same)
        return found if isinstance(found, str) else names[found]

    changes = []
    for block, sources in incoming.items():
        pairs = zip(sources, block.predecessors, strict=True)
        entries = ", ".join(f"[ {spell(source)}, {origin.name} ]" for source, origin in pairs)
        line = f"{names[block]} = phi {definition.type} {entries}"
        changes.append(edits.insert_at_start(block, line))
    return spell(goal), changes


def _incoming(
    definition: Instruction[ast.Node], goal: Block, filler: str
) -> dict[Block, list[str | Block]] | None:
    """For each block on the way, what each edge brings: a value, or what a block starts with."""
    downstream = {definition.block}
    pending = [definition.block]
    while pending:
        fresh = set(pending.pop().successors) - downstream
        downstream |= fresh
        pending += fresh
    incoming: dict[Block, list[str | Block]] = {}
    pending = [goal]
    while pending:
        block = pending.pop()
        if block in incoming:
            continue
        if not block.predecessors:
            return None
        sources = incoming[block] = []
        for source in block.predecessors:
            if source not in downstream or not goal.function.dominators.is_reachable(source):
                sources.append(filler)
            elif reaches_edge(definition, source, block):
                sources.append(definition.name or "")
            elif source.predecessors:
                sources.append(source)
                pending.append(source)
            else:
                sources.append(filler)
    return incoming


def _drop_trivial(incoming: dict[Block, list[str | Block]]) -> dict[Block, str | Block]:
    """Takes out the blocks whose edges all bring one thing, and says what that is."""
    same: dict[Block, str | Block] = {}
    count = -1
    while count != len(same):
        count = len(same)
        for block in list(incoming):
            distinct = {_follow(source, same) for source in incoming[block]} - {block}
            if len(distinct) == 1:
                same[block] = distinct.pop()
                del incoming[block]
    return same


def _follow(source: str | Block, same: dict[Block, str | Block]) -> str | Block:
    while isinstance(source, Block) and source in same:
        source = same[source]
    return source
