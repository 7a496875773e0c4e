"""Phis that do not match their block's predecessors. Mirrors `Verifier::visitBasicBlock`."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import cast

from ll_lsp.checking import Findings, Fix, Related, Rule, Severity, instruction_check
from ll_lsp.checking.fixes.spelling import changes_to
from ll_lsp.edit import Edit, edits, phis
from ll_lsp.llvm.types import IntType, Type
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.model.availability import end_of, is_available
from ll_lsp.model.constants import is_undefined
from ll_lsp.model.value_types import constant_index
from ll_lsp.syntax import ast

_DIAMOND = """
    define i32 @f(i1 %c) {{
    entry:
      br i1 %c, label %then, label %join
    then:
      br label %join
    join:
      {}
      ret i32 %v
    }}
"""

PHI_ENTRIES = Rule(
    "phi-entries",
    Severity.ERROR,
    "Reports a phi whose entries are not one for each edge into its block.",
    why="LLVM's verifier rejects it, with no line number. It usually follows a change to the "
    "control flow: a split block, a removed branch, or a second `switch` case to the same block. "
    "Entries for the same block must have the same value.",
    bad=_DIAMOND.format("%v = phi i32 [ 1, %then ]"),
    good=_DIAMOND.format("%v = phi i32 [ 1, %then ], [ 0, %entry ]"),
    fix="Adds, removes or retargets the entry. Safe only where it repeats the entry for a second "
    "edge from the same block.",
)

Phi = Instruction[ast.Phi]
_MAX_OFFERED = 3


@instruction_check(PHI_ENTRIES, on=ast.Phi)
def phi_entries(phi: Phi) -> Findings:
    block = phi.block
    function = block.function
    if not function.edges_known:
        return
    sources = [function.block(phi, entry.block) for entry in phi.node.entries]
    listed = [source for source in sources if source]
    if len(listed) < len(sources):
        return
    if listed != block.predecessors and Counter(listed) != Counter(block.predecessors):
        yield from _mismatched(phi, listed)
    elif len(set(listed)) < len(listed):
        yield from _ambiguous(phi, listed)


def _mismatched(phi: Phi, listed: list[Block]) -> Findings:
    block, missing = phi.block, phis.unlisted_predecessors(phi)
    edges, stale = Counter(block.predecessors), []
    sources, branches = set(edges), _branches(missing)
    for entry, source in zip(phi.node.entries, listed, strict=True):
        edges[source] -= 1
        if edges[source] < 0:
            stale.append((entry, source))
    for entry, source in stale:
        if source in sources:
            message = f"this phi has more entries for `{source.name}` than there are edges from it"
        else:
            message = f"`{source.name}` does not branch to `{block.name}`, "
            message += "so a phi there cannot name it"
        if missing:
            message += f"; `{missing[0].name}` has no entry"
        related = branches or [
            Related(source.instructions[-1].span(), f"`{source.name}` ends here")
        ]
        fixes = partial(_for_stale, phi, entry, source)
        yield PHI_ENTRIES.at(entry.block, message, related=related, fixes=fixes)
    if len(missing) > len(stale):
        shown = ", ".join(f"`{source.name}`" for source in list(dict.fromkeys(missing))[:5])
        message = f"this phi has no entry for {shown}, from which control reaches `{block.name}`"
        if set(missing) <= set(listed):
            message = f"this phi needs one entry for each edge, and there are more from {shown}"
        yield PHI_ENTRIES.at(
            phi.node.keyword,
            message,
            related=branches,
            fixes=lambda: _additions(phi, missing),
        )


def _branches(sources: list[Block]) -> list[Related]:
    return [
        Related(source.instructions[-1].span(), f"`{source.name}` branches here")
        for source in list(dict.fromkeys(sources))[:5]
    ]


def _for_stale(phi: Phi, entry: ast.PhiEntry, source: Block) -> Iterator[Fix]:
    for other in _likeliest(phi, source):
        same = phis.value_from(phi, other) in (None, phi.text(entry.value))
        if same and phis.can_come_from(phi, entry.value, other):
            yield Fix(f"Change to `{other.name}`", [Edit(entry.block, other.name)])
    yield Fix("Remove this entry", phis.remove_entries(phi, [entry]))


def _likeliest(phi: Phi, source: Block) -> list[Block]:
    """A block that was split leaves its last part, which it dominates, as the predecessor."""
    shortlists, tree = _shortlists(phi), phi.function.dominators
    ranks = shortlists[None] | shortlists.get(source, {})
    return sorted(ranks, key=lambda b: (not tree.dominates(source, b), ranks[b]))[:_MAX_OFFERED]


@per_function
def _shortlists(phi: Phi) -> dict[Block | None, dict[Block, int]]:
    """The first few unlisted predecessors that each block dominates, with their ranks.

    Under None are the first of all, and the first unreachable ones, which every block dominates.
    """
    tree = phi.function.dominators
    ranked = [(b, rank) for rank, b in enumerate(dict.fromkeys(phis.unlisted_predecessors(phi)))]
    unreachable = [(block, rank) for block, rank in ranked if not tree.is_reachable(block)]
    found: dict[Block | None, dict[Block, int]] = {}
    found[None] = dict(ranked[:_MAX_OFFERED] + unreachable[:_MAX_OFFERED])
    above_all = tree.parent(phi.block)
    for block, rank in ranked:
        above: Block | None = block
        while above and above is not above_all and len(found.setdefault(above, {})) < _MAX_OFFERED:
            found[above][block] = rank
            above = tree.parent(above)
    return found


def _additions(phi: Phi, missing: list[Block]) -> Iterator[Fix]:
    filler = edits.filler(phi.module, phi.node.type_ref.type)
    options: dict[Block, list[str]] = {}
    for source in missing:
        known = phis.value_from(phi, source)
        guesses = list(filter(None, [_likely_value(phi, source), filler]))
        options[source] = [known] if known else guesses
    safe = all(phis.value_from(phi, source) for source in missing)
    if all(options.values()):
        for choice in dict.fromkeys(tuple(options[s][i] for s in missing) for i in (0, -1)):
            entries = list(zip(choice, missing, strict=True))
            shown = ", ".join(f"`[ {value}, {source.name} ]`" for value, source in entries[:3])
            title = f"Add {shown}{', …' if entries[3:] else ''}"
            yield Fix(title, [phis.add_entries(phi, entries)], safe)


def _likely_value(phi: Phi, source: Block) -> str | None:
    """A value of the right type that nothing uses yet was probably made for this."""
    unused, block = _unused(source.function, phi.type), cast("Block | None", source)
    while block and (nearest := unused.get(block)):
        for value in reversed(nearest):
            if is_available(value, source, end_of(source)):
                return value.name
        block = source.function.dominators.parent(nearest[0].block)
    return None


@per_function
def _unused(function: Function, type_: Type | None) -> dict[Block, list[Instruction]]:
    """A block's unused values of a type, or else those of its nearest dominator that has any."""
    uses, tree = function.uses, function.dominators
    found = {
        block: [i for i in block.instructions if i.type is type_ and i.name and i.name not in uses]
        for block in function.blocks
    }
    for block in tree.order:
        if not found[block] and (parent := tree.parent(block)):
            found[block] = found[parent]
    return found


def _ambiguous(phi: Phi, listed: list[Block]) -> Findings:
    firsts: dict[Block, ast.PhiEntry] = {}
    for entry, source in zip(phi.node.entries, listed, strict=True):
        first = firsts.setdefault(source, entry)
        identities = {_identity(phi, first.value), _identity(phi, entry.value)}
        if len(identities) == 2 and None not in identities:
            value = phi.text(first.value)
            message = f"all entries for `{source.name}` must have the same value, "
            message += f"and the first has `{value}`"
            related = [Related(first.value, "the first entry")]
            fixes = changes_to(entry.value, value)
            yield PHI_ENTRIES.at(entry.value, message, related=related, fixes=fixes)


def _identity(phi: Phi, value: ast.Value) -> object:
    """A key that is equal for equal values; None for a constant that has several spellings."""
    if isinstance(value, ast.LocalRef):
        return phi[value] if phi[value] in phi.block.function.locals else None
    if isinstance(value, ast.GlobalRef):
        return phi[value]
    if isinstance(phi.type, IntType) and (number := constant_index(value)) is not None:
        return number % (1 << min(phi.type.bits, 4096))
    return phi.text(value) if is_undefined(value) else None
