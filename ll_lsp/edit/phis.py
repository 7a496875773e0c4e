"""Edits to phis: their entries, and new phis that carry a value to a use."""

from collections import Counter

from ll_lsp.analysis.reachability import cycles, downstream, is_reducible, outermost
from ll_lsp.edit import edits
from ll_lsp.edit.changes import Change, Edit, removal
from ll_lsp.edit.naming import fresh_names
from ll_lsp.model import Block, Instruction, per_function
from ll_lsp.model.availability import reaches_edge
from ll_lsp.syntax import Form, ast, per_form

_MAX_NEW_PHIS = 50


def entry_with(phi: Instruction, operand: ast.Node | None) -> ast.PhiEntry | None:
    """The entry whose value or block an operand is."""
    return _entries_by_operand(phi.form).get(operand)


@per_form
def _entries_by_operand(form: Form) -> dict[ast.Node | None, ast.PhiEntry]:
    return {part: entry for entry in form.all(ast.PhiEntry) for part in (entry.value, entry.block)}


def entries_from(phi: Instruction[ast.Phi], name: str) -> list[ast.PhiEntry]:
    """A phi's entries for a block of that name, which need not exist."""
    return _entries_by_block(phi).get(name, [])


@per_function
def _entries_by_block(phi: Instruction[ast.Phi]) -> dict[str, list[ast.PhiEntry]]:
    """One pass serves all the fixes of a phi with many entries."""
    found: dict[str, list[ast.PhiEntry]] = {}
    for entry in phi.node.entries:
        if isinstance(entry.block, ast.LocalRef):
            found.setdefault(phi[entry.block], []).append(entry)
    return found


@per_function
def unlisted_predecessors(phi: Instruction[ast.Phi]) -> list[Block]:
    """A phi's predecessors, once for each edge that has no entry."""
    edges = Counter(phi.block.predecessors).items()
    return [b for b, count in edges for _ in range(count - len(entries_from(phi, b.name)))]


def can_come_from(phi: Instruction[ast.Phi], value: ast.Value, source: Block) -> bool:
    definition = phi.function.definition(phi, value)
    return not isinstance(definition, Instruction) or reaches_edge(definition, source, phi.block)


def value_from(phi: Instruction[ast.Phi], source: Block) -> str | None:
    """What the phi already takes from a block, which any further edge from it must repeat."""
    return next((phi.text(entry.value) for entry in entries_from(phi, source.name)), None)


def add_entries(phi: Instruction[ast.Phi], entries: list[tuple[str, Block]]) -> Edit:
    node = phi.node
    last = node.entries[-1] if node.entries else node.type_ref
    return Edit(phi.span(last).after, f"{',' if node.entries else ''} {_spelled(entries)}")


def _spelled(entries: list[tuple[str, Block]]) -> str:
    return ", ".join(f"[ {value}, {block.name} ]" for value, block in entries)


def remove_entries(phi: Instruction[ast.Phi], doomed: list[ast.PhiEntry]) -> list[Change]:
    """A phi that would have none left goes, and its uses become `poison`."""
    if len(doomed) < len(phi.node.entries):
        return [*edits.remove_items(phi, phi.node.entries, doomed)]
    return [removal(phi, edits.filler(phi.module, phi.node.type_ref.type) or "undef")]


def replace_entries(
    phi: Instruction[ast.Phi], old: list[ast.PhiEntry], new: list[tuple[str, Block]]
) -> list[Change]:
    if not new:
        return remove_entries(phi, old)
    others = edits.remove_items(phi, phi.node.entries, old[1:])
    return [Edit(phi.span(old[0]), _spelled(new)), *others]


def comes_round(definition: Instruction, goal: Block) -> bool:
    """Whether a loop surely brings a value to a block. This is quick, unlike finding the way."""
    loop = cycles(goal.function).get(goal, ())
    return definition.block in loop and definition is not definition.block.terminator


def carry(definition: Instruction, goal: Block, filler: str) -> tuple[str, list[Edit]] | None:
    """The name and the phis that bring a value to the start of `goal`; `filler` on other paths.

    None if it cannot get there, or if that takes too many phis. Never so if it `comes_round`.
    """
    is_limited = not comes_round(definition, goal)
    if is_reducible(goal.function):  # Then no block below that one needs a phi.
        goal = outermost(definition.block, goal)
    incoming = _incoming(definition, goal, filler)
    if incoming is None:
        return None
    same = _drop_trivial(incoming)
    if (is_limited and len(incoming) > _MAX_NEW_PHIS) or _follow(goal, same) == filler:
        return None
    fresh = fresh_names(goal.function, definition.name or "%", "phi")
    names = {block: next(fresh) for block in incoming}

    def spell(source: str | Block) -> str:
        found = _follow(source, same)
        return found if isinstance(found, str) else names[found]

    changes = []
    for block, sources in incoming.items():
        entries = _spelled(list(zip(map(spell, sources), block.predecessors, strict=True)))
        line = f"{names[block]} = phi {definition.type} {entries}"
        changes.append(edits.insert_at_start(block, line))
    return spell(goal), changes


def _incoming(
    definition: Instruction, goal: Block, filler: str
) -> dict[Block, list[str | Block]] | None:
    """For each block on the way, what each edge brings: a value, or what a block starts with."""
    after = downstream(definition.block, goal)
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
            if source not in after or not goal.function.dominators.is_reachable(source):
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
