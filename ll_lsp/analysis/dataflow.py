"""Follows many facts through a function's blocks at once, each as one bit of an integer."""

from collections.abc import Sequence
from heapq import heappop, heappush

from ll_lsp.model import Block, Function


def arriving(
    order: Sequence[Block], made: Sequence[int], stopped: Sequence[int], backwards: bool = False
) -> list[int]:
    """By a block's index, the bits that reach its start on some path; or `backwards`, its end.

    A block passes on the bits that it has `made`, and those that arrive and are not `stopped`.
    `order` has every block that they can reach. It is quickest if most edges lead onward in it.
    """
    arrived = [0] * len(made)
    rank = {block: position for position, block in enumerate(order)}
    pending = list(range(len(order)))
    waiting = set(pending)
    while pending:
        position = heappop(pending)
        waiting.remove(position)
        block = order[position]
        out = arrived[block.index] & ~stopped[block.index] | made[block.index]
        for other in block.predecessors if backwards else block.successors:
            if out & ~arrived[other.index]:
                arrived[other.index] |= out
                if rank[other] not in waiting:
                    waiting.add(rank[other])
                    heappush(pending, rank[other])
    return arrived


def all_in_order(function: Function) -> list[Block]:
    """The unreachable blocks, and then the others, each after its dominators."""
    tree = function.dominators
    return [block for block in function.blocks if not tree.is_reachable(block)] + tree.order
