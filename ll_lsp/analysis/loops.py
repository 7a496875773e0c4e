"""Natural loops: a header, and the blocks that lead back to it and that it dominates."""

from functools import partial
from typing import NamedTuple

from ll_lsp.analysis.reachability import cycles, flood
from ll_lsp.model import Block


class Loop(NamedTuple):
    header: Block
    blocks: set[Block]

    @property
    def entries(self) -> list[Block]:
        """The blocks outside it that branch to its header."""
        return [each for each in dict.fromkeys(self.header.predecessors) if each not in self.blocks]

    @property
    def preheader(self) -> Block | None:
        """Its only entry, if that does nothing else at its end."""
        entry, *others = self.entries
        is_plain = entry.instructions[-1].opcode == "br" and len(entry.successors) == 1
        return entry if is_plain and not others else None


def innermost_loop(block: Block) -> Loop | None:
    tree, cycle = block.function.dominators, cycles(block.function).get(block, set())
    header: Block | None = block
    while header in cycle:
        assert header
        latches = [p for p in header.predecessors if p in cycle and tree.dominates(header, p)]
        blocks = flood(latches, partial(_sources, header, cycle))
        if block in blocks and header.index:
            return Loop(header, blocks)
        header = tree.parent(header)
    return None


def _sources(header: Block, cycle: set[Block], block: Block) -> list[Block]:
    return [] if block is header else [each for each in block.predecessors if each in cycle]
