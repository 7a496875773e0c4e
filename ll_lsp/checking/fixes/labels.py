"""Fixes for a use of a block that its function does not have."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import cast

from ll_lsp.checking.finding import Fix
from ll_lsp.edit import Change, Edit, Renaming, edges, edits, fresh_name, phis
from ll_lsp.edit.changes import Rebinding
from ll_lsp.edit.numbering import titled
from ll_lsp.llvm.types import LABEL
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.model.bodies import addressed_names
from ll_lsp.model.funclets import PADS, unwind_target
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.lookalikes import nearest

_MAX_OFFERED = 3
_MAX_SEARCHED = 20


def in_phi(phi: Instruction[ast.Phi], label: ast.Value) -> Iterator[Fix]:
    entry = phis.entry_with(phi, label)
    if entry is None:
        return
    for block in islice(dict.fromkeys(phis.unlisted_predecessors(phi)), _MAX_OFFERED):
        if phis.can_come_from(phi, entry.value, block):
            yield Fix(f"Change to `{block.name}`", [Edit(phi.span(label), block.name)])
    name = phi[label] if isinstance(label, ast.LocalRef) else ""
    jumps = (use for use in edges.in_terminators(phi.function, name) if use.type is LABEL)
    removal = phis.remove_entries(phi, [entry])
    if branch := next(jumps, None):
        # The entry may be needed yet: that depends on what becomes of the branch.
        yield from _preferred(cast(edges.Jump, branch.user), branch.value)
    elif name not in phi.function.locals:
        removal += edges.relisted(phi.block, {name}, [])
    yield Fix("Remove this entry", removal)


@per_function
def _preferred(jump: edges.Jump, label: ast.LocalRef) -> list[Fix]:
    """A branch's first fix, which every phi that names its target offers too."""
    return [
        Fix(titled(fix.title, fix.edits), tuple(fix.edits), fix.safe, key=(jump, label))
        for fix in islice(in_terminator(jump, label), 1)
    ]


def in_terminator(jump: edges.Jump, label: ast.LocalRef) -> Iterator[Fix]:
    """The fixes for a branch: a misspelling first, then what keeps the other blocks reachable."""
    name, function = jump[label], jump.function
    unwinds = label is unwind_target(jump.node) or isinstance(jump.node, ast.CatchSwitch)

    def fits(block: Block) -> bool:
        return block.index > 0 and _is_pad(block) == unwinds

    blocks = (cast(Block, function.locals[other]) for other in function.block_names.of(name))
    alike = {block.name: block for block in blocks if fits(block)}
    similar = [alike[other] for other in nearest(name, alike)]
    # A block that nothing branches to is the likeliest to have been meant.
    similar.sort(key=lambda block: bool(block.predecessors))
    successors = list(islice(filter(fits, edges.claiming(function, name)), _MAX_OFFERED))
    # What leads to the same blocks, and is itself out of reach, may be it under another label.
    incoming = ((s, b) for s in successors for b in s.predecessors[:_MAX_SEARCHED])
    before = (b for s, b in incoming if fits(b) and edges.is_renamed_to(s, b))
    stranded = (block for block in (*before, *successors) if not block.predecessors)
    # Compilers give blocks like names: if others list this one, it was deleted, not misspelt.
    misspelt = [
        b for b in similar if not successors or any(edges.is_renamed_to(s, b) for s in successors)
    ]
    likely = dict.fromkeys([*misspelt, *islice(stranded, _MAX_OFFERED)])
    orphans = islice(filter(fits, function.orphans), 2)
    others = [b for b in dict.fromkeys([*similar, *successors, *orphans]) if b not in likely]

    def retargeting(targets: Iterable[Block]) -> list[Fix]:
        return [Fix(f"Change to `{b.name}`", edges.retargeted(jump, name, b)) for b in targets]

    to_likely, to_others = retargeting(likely), retargeting(others)
    creating = [] if unwinds else list(creation(function, name))
    dropping = []
    if changes := edges.dropped(jump, name):
        dropping.append(Fix(edges.title_without(jump, edges.labels_for(jump, name)), changes))
    if isinstance(jump.node, ast.IndirectBr) and not misspelt:
        # A `blockaddress` needs the block itself, wherever the branch goes.
        yield from (*creating, *to_likely, *to_others, *dropping)
    elif successors or unwinds:
        yield from (*to_likely, *dropping, *to_others, *creating)
    else:
        # Nothing shows that it was deleted: it may be yet to be written.
        yield from (*to_likely, *to_others, *creating, *dropping)


def creation(function: Function, name: str) -> Iterator[Fix]:
    """Adds the block at the end. A number would be out of sequence there, so it gets a name."""
    if function.end is None or name in function.locals:
        return
    title, changes = f"Create the block `{name}`", list[Change]()
    if names.is_positional(name):
        old, name = name, fresh_name(function, name, "bb")
        title, changes = f"{title} as `{name}`", [Rebinding(function, old, name)]
        # LLVM 14 confuses the addresses of a function's blocks if only some have names.
        addressed = addressed_names(function.module, function)
        if old in addressed and (others := _named(function, addressed)):
            title += ", name the other blocks whose address is taken"
            changes += others
    indent = edits.indentation(function.statements[-1]) if function.statements else None
    block = f"{name[1:]}:\n{indent or '  '}unreachable\n"
    yield Fix(title, [*changes, Edit(edits.above(function.end), block)])


def _named(function: Function, wanted: set[str]) -> list[Change]:
    blocks = (b for b in function.blocks if b.name in wanted and names.is_numbered(b.name))
    return [Renaming(function, block, fresh_name(function, block.name, "bb")) for block in blocks]


def _is_pad(block: Block) -> bool:
    first = block.first_non_phi
    return first is not None and isinstance(first.node, PADS)
