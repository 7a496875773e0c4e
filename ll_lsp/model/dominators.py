"""Dominators of a control-flow graph, without recursion."""

from collections import deque
from collections.abc import Sequence
from typing import Generic, Protocol, Self, TypeVar

from ll_lsp.lazy import cached_property


class Vertex(Protocol):
    @property
    def index(self) -> int: ...
    @property
    def successors(self) -> Sequence[Self]: ...
    @property
    def predecessors(self) -> Sequence[Self]: ...


V = TypeVar("V", bound=Vertex)


class DominatorTree(Generic[V]):
    """The first block is the entry. Uses the iterative method of Cooper, Harvey and Kennedy."""

    def __init__(self, blocks: Sequence[V]) -> None:
        self._blocks = blocks
        self.order = _reverse_postorder(blocks)
        """The reachable blocks, each after its dominators."""
        self._rank = rank = [-1] * len(blocks)
        for position, block in enumerate(self.order):
            rank[block.index] = position

    @cached_property
    def _parents(self) -> list[int]:
        return _parents(self.order, self._rank)

    @cached_property
    def _subtrees(self) -> tuple[list[int], list[int]]:
        """Each block's descendants are numbered from its `first` up to `first + size`."""
        parents = self._parents
        size = [1] * len(parents)
        for position in range(len(parents) - 1, 0, -1):
            size[parents[position]] += size[position]
        first = [0] * len(parents)
        free = [1] * len(parents)
        for position in range(1, len(parents)):
            parent = parents[position]
            first[position] = free[parent]
            free[parent] += size[position]
            free[position] = first[position] + 1
        return first, size

    def is_reachable(self, block: V) -> bool:
        return self._rank[block.index] >= 0

    def parent(self, block: V) -> V | None:
        """The immediate dominator."""
        position = self._rank[block.index]
        return self.order[self._parents[position]] if position > 0 else None

    def dominates(self, above: V, below: V) -> bool:
        """As in LLVM, a block dominates itself and every unreachable block."""
        top, bottom = self._rank[above.index], self._rank[below.index]
        if top < 0 or bottom < 0:
            return bottom < 0
        first, size = self._subtrees
        return 0 <= first[bottom] - first[top] < size[top]

    def edge_dominates(self, source: V, target: V, below: V) -> bool:
        """Whether every path to `below` takes the edge from `source` to `target`."""
        if not self.is_reachable(below):
            return True
        entries = [block for block in target.predecessors if not self.dominates(target, block)]
        return entries == [source] and self.dominates(target, below)

    def path(self, goal: V, avoiding: V | None = None) -> list[V]:
        """A shortest path from the entry to `goal` that does not leave `avoiding`; or none."""
        came_from: dict[int, V | None] = {0: None}
        queue = deque(self._blocks[:1])
        while queue and goal.index not in came_from:
            block = queue.popleft()
            for successor in () if block is avoiding else block.successors:
                if successor.index not in came_from:
                    came_from[successor.index] = block
                    queue.append(successor)
        path = [goal] if goal.index in came_from else []
        while path and (previous := came_from[path[-1].index]) is not None:
            path.append(previous)
        return path[::-1]


def _reverse_postorder(blocks: Sequence[V]) -> list[V]:
    order: list[V] = []
    seen = {0}
    stack = [(block, iter(block.successors)) for block in blocks[:1]]
    while stack:
        for successor in stack[-1][1]:
            if successor.index not in seen:
                seen.add(successor.index)
                stack.append((successor, iter(successor.successors)))
                break
        else:
            order.append(stack.pop()[0])
    return order[::-1]


def _parents(order: Sequence[V], rank: list[int]) -> list[int]:
    """The position in `order` of each block's immediate dominator."""
    sources = [
        # Latest first: each step up the tree is then taken once, however many edges meet here.
        sorted([rank[p.index] for p in block.predecessors if rank[p.index] >= 0], reverse=True)
        for block in order
    ]
    parents = [0] + [-1] * (len(order) - 1) if order else []
    changed = True
    while changed:
        changed = False
        for position in range(1, len(order)):
            common = -1
            for other in sources[position]:
                if parents[other] < 0:
                    continue
                while common >= 0 and common != other:
                    if common > other:
                        common = parents[common]
                    else:
                        other = parents[other]
                common = other
            if parents[position] != common:
                parents[position], changed = common, True
    return parents
