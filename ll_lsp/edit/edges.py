"""Changes to the edges between blocks, each with its phi entries and `; preds` comment."""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from ll_lsp.edit import edits, phis
from ll_lsp.edit.changes import Change, Edit, Renaming
from ll_lsp.edit.naming import fresh_name
from ll_lsp.model import Block, Function, Instruction, Use, per_function
from ll_lsp.syntax import Span, ast, comments

Jump = Instruction[ast.Instruction]


def _listed(block: Block) -> list[tuple[str, Span]]:
    """The names in a block's `; preds` comment, and their places with the `%`."""
    comment = comments.about_predecessors(block.label.span()) if block.label else None
    found = comments.blocks_named_in(comment) if comment else ()
    return [(name, Span(span.anchor, span.start - 1, span.end)) for name, span in found]


@per_function
def _listings(function: Function) -> dict[str, dict[Block, list[Span]]]:
    listings: dict[str, dict[Block, list[Span]]] = {}
    for block in function.blocks:
        for name, span in _listed(block):
            listings.setdefault(name, {}).setdefault(block, []).append(span)
    return listings


@per_function
def claiming(function: Function, name: str) -> list[Block]:
    """The blocks whose phis or comments have `name` as a predecessor, whether it is one or not."""
    users = (use.user for use in function.uses.get(name, ()) if use.value.type is Block.type)
    with_phis = (user.block for user in users if isinstance(user.node, ast.Phi))
    blocks = {*with_phis, *_listings(function).get(name, ())}
    return sorted(blocks, key=lambda block: block.index)


def added(
    source: Block, target: Block, count: int = 1, replacing: str | None = None
) -> list[Change]:
    """What `target` needs when `source` gains edges to it, perhaps in place of a missing block."""
    wanted, changes = target.predecessors.count(source) + count, list[Change]()
    gone = replacing if replacing and is_last_branch(source, replacing) else ""
    for phi in target.phis:
        own = phis.entries_from(phi, source.name)
        old = phis.entries_from(phi, replacing) if replacing else []
        usable = own or [entry for entry in old if phis.can_come_from(phi, entry.value, source)]
        filler = edits.filler(phi.module, phi.node.type_ref.type)
        value = phi.text(usable[0].value) if usable else filler
        new = [(value, source)] * (wanted - len(own)) if value else []
        if gone and old:
            changes += phis.replace_entries(phi, old, new)
        elif new:
            changes.append(phis.add_entries(phi, new))
    listings = _listings(source.function)
    missing = [source.name] * (wanted - len(listings.get(source.name, {}).get(target, ())))
    return [*changes, *relisted(target, {gone}, missing)]


def is_last_branch(source: Block, name: str) -> bool:
    """Whether no other block branches to a name."""
    return all(use.user.block is source for use in in_terminators(source.function, name))


@per_function
def in_terminators(function: Function, name: str) -> list[Use]:
    """The uses of a name by terminators."""
    return [use for use in function.uses.get(name, ()) if use.user is use.user.block.terminator]


def forgotten(target: Block, sources: set[str]) -> list[Change]:
    """What `target` needs when some blocks are its predecessors no more."""
    changes: list[Change] = []
    for phi in target.phis:
        if stale := [entry for name in sources for entry in phis.entries_from(phi, name)]:
            changes += phis.remove_entries(phi, stale)
    return [*changes, *relisted(target, sources, [])]


def relisted(block: Block, gone: set[str], new: list[str]) -> Iterator[Edit]:
    comment = comments.about_predecessors(block.label.span()) if block.label else None
    listings = _listings(block.function)
    going = [span for name in gone for span in listings.get(name, {}).get(block, ())]
    if comment is None or not (going or new):
        return
    if not going and comment.text.startswith(comments.PREDECESSORS):
        start = comment.start + len(comments.PREDECESSORS)
        yield Edit(Span(comment.anchor, start, start), "".join(f"{name}, " for name in new))
    elif len(going) == 1 and new:
        yield Edit(going[0], ", ".join(new))
    elif len(going) == 1 and comment.chunk.text.endswith(", ", 0, going[0].start):
        yield Edit(Span(comment.anchor, going[0].start - 2, going[0].end), "")
    elif len(going) == 1 and comment.chunk.text.startswith(", ", going[0].end):
        yield Edit(Span(comment.anchor, going[0].start, going[0].end + 2), "")
    else:
        listed = ", ".join([*new, *(name for name, _ in _listed(block) if name not in gone)])
        yield Edit(comment, comments.PREDECESSORS + listed if listed else comments.NO_PREDECESSORS)


def labels_for(jump: Jump, name: str) -> list[ast.Value]:
    """The operands by which a terminator goes to a name."""
    return _labels(jump).get(name, [])


@per_function
def _labels(jump: Jump) -> dict[str, list[ast.Value]]:
    found: dict[str, list[ast.Value]] = {}
    for ref in jump.form.local_uses:
        if ref.type is Block.type:
            found.setdefault(jump[ref], []).append(ref)
    return found


def retargeted(jump: Jump, name: str, target: Block) -> list[Change]:
    """Sends all of a terminator's edges to a missing block to `target`."""
    labels = labels_for(jump, name)
    changes: list[Change] = [Edit(jump.span(label), target.name) for label in labels]
    # In a loop of one block, the missing name is the target's own.
    replacing = None if is_renamed_to(target, target) else name
    changes += added(jump.block, target, len(labels), replacing)
    return changes + _in_other_successors(jump, name, target)


def _in_other_successors(jump: Jump, name: str, kept: Block | None = None) -> list[Change]:
    """With its last edge, a missing block also leaves the blocks that it led to.

    If the block that is `kept` in its place leads to one of them, it takes over those entries.
    """
    if not is_last_branch(jump.block, name):
        return []
    changes: list[Change] = []
    for block in claiming(jump.function, name):
        if kept and is_renamed_to(block, kept):
            changes += _renamed_in(block, name, kept.name)
        elif block is not kept:
            changes += forgotten(block, {name})
    return changes


def is_renamed_to(successor: Block, block: Block) -> bool:
    """Whether a block leads to one that does not list it, as after its label was changed."""
    listed = successor in claiming(block.function, block.name)
    return successor in block.successors and not listed


def _renamed_in(block: Block, old: str, new: str) -> list[Edit]:
    spans = [phi.span(e.block) for phi in block.phis for e in phis.entries_from(phi, old)]
    spans += _listings(block.function).get(old, {}).get(block, ())
    return [Edit(span, new) for span in spans]


def dropped(jump: Jump, name: str) -> list[Change] | None:
    """Takes out a terminator's edges to a missing block. None if it cannot do without them."""
    changes = without_labels(jump, labels_for(jump, name))
    return None if changes is None else [*changes, *_in_other_successors(jump, name)]


def without_labels(jump: Jump, labels: list[ast.Value]) -> list[Edit] | None:
    """The terminator alone. Its branch weights go too, as there is one for each edge."""
    node = jump.node
    if isinstance(node, ast.Br) and node.condition and len(labels) == 1:
        other = next(target for target in node.targets if target is not labels[0])
        operands = ast.between(node.keyword.end, node.targets[-1].end)
        cuts = [Edit(jump.span(operands), f" label {jump.text(other)}")]
    elif isinstance(node, ast.Switch) and node.targets[0] not in labels:
        indices = (bisect_left(node.targets, to.start, key=attrgetter("start")) for to in labels)
        cases = ((node.cases[index - 1], node.targets[index]) for index in indices)
        cuts = [edits.remove_text(jump.span(c.type_ref).to(jump.span(to))) for c, to in cases]
    elif isinstance(node, ast.IndirectBr):
        items = [ast.between((each.type_ref or each).start, each.end) for each in node.targets]
        cuts = edits.remove_items(jump, items, [items[node.targets.index(t)] for t in labels])
    elif node.opcode == "invoke" and labels == [node.targets[1]]:
        tokens = jump.form.tokens
        to = max(i for i, t in enumerate(tokens) if t.text == "to" and t.end < node.targets[0].end)
        cuts = [
            Edit(jump.span(node.keyword), "call"),
            Edit(jump.span(ast.between(tokens[to - 1].end, labels[0].end)), ""),
            edits.insert_after(jump, f"br label {jump.text(node.targets[0])}"),
        ]
    else:
        return None
    return cuts + [Edit(jump.span(each), "") for each in _branch_weights(jump)]


def title_without(jump: Jump, labels: list[ast.Value]) -> str:
    """The title for taking some edges out of a terminator."""
    node = jump.node
    if isinstance(node, ast.Br):
        other = next(target for target in node.targets if target not in labels)
        title = f"Branch only to `{jump.text(other)}`"
    elif isinstance(node, ast.Switch):
        title = f"Drop the {len(labels)} cases that go there" if labels[1:] else "Drop this case"
    elif isinstance(node, ast.Call):
        title = "Make it a `call`, whose exceptions go to the caller"
    else:
        title = "Drop this destination"
    return title + ", without its `!prof`" * bool(_branch_weights(jump))


def _branch_weights(jump: Jump) -> list[ast.Attachment]:
    return [each for each in jump.node.attachments if each.kind.text == "!prof"]


def new_entry(old: Block, target: Block | None) -> list[Change]:
    """Puts a block before the entry, which goes to `target` or nowhere."""
    function = old.function
    first = old.first_statement
    jump = f"br label {target.name}" if target else "unreachable"
    text = f"{fresh_name(function, '%entry', '')[1:]}:\n{edits.indentation(first) or '  '}{jump}\n"
    changes: list[Change] = [Edit(edits.above(old.label or first), text)]
    if old.label is None:
        changes.append(Renaming(function, old, fresh_name(function, old.name, "bb")))
    return changes
