"""Whether an instruction never runs, may run or always runs; and which blocks are in loops."""

from collections.abc import Callable, Iterable
from enum import Enum
from typing import TypeVar

from ll_lsp.analysis import contracts
from ll_lsp.analysis.values import known_integer
from ll_lsp.model import Block, Function, Instruction, per_function
from ll_lsp.model.cycles import groups
from ll_lsp.model.dominators import DominatorTree
from ll_lsp.model.funclets import PADS
from ll_lsp.pausing import checkpoint
from ll_lsp.syntax import ast

T = TypeVar("T")


class Runs(Enum):
    NEVER = "never"
    SOMETIMES = "sometimes"
    ALWAYS = "always"
    """On every call of its function, unless an earlier call unwinds, exits or hangs."""


class _Node:
    """A block with only the edges that can be taken."""

    def __init__(self, index: int) -> None:
        self.index = index
        self.successors: list[_Node] = []
        self.predecessors: list[_Node] = []


def how_often(instruction: Instruction) -> Runs:
    block = instruction.block
    if instruction.index > _stops(instruction.function).get(block, instruction.index):
        return Runs.NEVER
    if not instruction.function.edges_known:
        return Runs.SOMETIMES if block.index else Runs.ALWAYS
    return _blocks(instruction.function)[block.index] if block.index else Runs.ALWAYS


@per_function
def _stops(function: Function) -> dict[Block, int]:
    """The index of each block's first call that does not return."""
    return {
        call.block: call.index
        for call in reversed(function.all(ast.Call))
        if "noreturn" in contracts.of_call(call).properties
    }


@per_function
def _blocks(function: Function) -> list[Runs]:
    blocks = function.blocks
    nodes = [_Node(block.index) for block in blocks]
    for block, node in zip(blocks, nodes, strict=True):
        for successor in _taken(block):
            node.successors.append(nodes[successor.index])
            nodes[successor.index].predecessors.append(node)
    tree = DominatorTree(nodes)
    runs = [Runs.SOMETIMES if tree.is_reachable(node) else Runs.NEVER for node in nodes]
    normal = flood([blocks[0]], lambda b: [s for s in _taken(b) if not is_pad(s)])
    exits = [
        nodes[block.index]
        for block in normal
        if all(is_pad(blocks[next_.index]) for next_ in nodes[block.index].successors)
    ]
    last: _Node | None = exits[0] if exits else nodes[0]
    for other in exits:
        while last and not tree.dominates(last, other):
            last = tree.parent(last)
    while last and len(last.successors) == 1 and not exits and runs[last.index] != Runs.ALWAYS:
        runs[last.index] = Runs.ALWAYS  # The function never ends; follow it until it has a choice.
        last = last.successors[0]
    while last:
        runs[last.index] = Runs.ALWAYS
        last = tree.parent(last)
    return runs


@per_function
def _taken(block: Block) -> list[Block]:
    last, successors = block.instructions[-1], block.successors
    node = last.node
    if block in _stops(block.function):
        return successors[1:] if _stops(block.function)[block] == last.index else []
    if isinstance(node, ast.Br) and node.condition:
        condition = known_integer(last, node.condition)
        return successors if condition is None else [successors[0 if condition else 1]]
    if isinstance(node, ast.Switch):
        value = known_integer(last, node.value)
        if value is not None:
            cases = [known_integer(last, case) for case in node.cases]
            return [successors[cases.index(value) + 1 if value in cases else 0]]
    return successors


def unreachable(function: Function) -> list[Block]:
    """The blocks to which no path leads from the entry."""
    if all(b.predecessors and b.predecessors[0].index < b.index for b in function.blocks[1:]):
        return []  # Each is reached from one above it, which needs no search to tell.
    return [block for block in function.blocks if not function.dominators.is_reachable(block)]


def is_pad(block: Block) -> bool:
    """Whether it is entered by unwinding."""
    first = block.first_non_phi
    return first is not None and isinstance(first.node, PADS)


def flood(starts: Iterable[T], neighbours: Callable[[T], Iterable[T]]) -> set[T]:
    """`starts`, and all that can be reached from them."""
    seen = set(starts)
    pending = list(seen)
    while pending:
        checkpoint()
        for found in neighbours(pending.pop()):
            if found not in seen:
                seen.add(found)
                pending.append(found)
    return seen


@per_function
def is_reducible(function: Function) -> bool:
    """Whether every block is reachable, and each loop is entered by only one of its blocks."""
    tree = function.dominators
    ranks = {block: rank for rank, block in enumerate(tree.order)}
    edges = ((source, target) for source in tree.order for target in source.successors)
    return len(ranks) == len(function.blocks) and all(
        ranks[source] < ranks[target] or tree.dominates(target, source) for source, target in edges
    )


def outermost(home: Block, goal: Block) -> Block:
    """Of `goal` and its dominators, the highest that every path from `home` to `goal` enters."""
    tree, known, way = goal.function.dominators, _known_outermost(home), []
    while goal not in known and (parent := tree.parent(goal)) and not tree.dominates(parent, home):
        way.append(goal)
        goal = parent
    goal = known.get(goal, goal)
    known.update(dict.fromkeys(way, goal))
    return goal


@per_function
def _known_outermost(home: Block) -> dict[Block, Block]:
    return {}


def downstream(start: Block, goal: Block) -> set[Block]:
    """`start` and blocks that it leads to, among them all those from which `goal` is reached."""
    stages = _stages(start.function)
    return flood([start], lambda block: block.successors if stages[block] <= stages[goal] else ())


@per_function
def _stages(function: Function) -> dict[Block, int]:
    """A number for each block, which no edge makes smaller."""
    found = groups({block: block.successors for block in function.blocks})
    return {block: stage for stage, group in enumerate(found) for block in group}


@per_function
def cycles(function: Function) -> dict[Block, set[Block]]:
    """For each reachable block that can run again, all the blocks on the ways round to it."""
    tree = function.dominators
    found: dict[Block, set[Block]] = {}
    placed: set[Block] = set()

    def unplaced_sources(block: Block) -> list[Block]:
        return [p for p in block.predecessors if p not in placed and tree.is_reachable(p)]

    for block in tree.order:
        if block in placed:
            continue
        members = flood([block], unplaced_sources)
        placed.update(members)
        if len(members) > 1 or block in block.successors:
            found |= dict.fromkeys(members, members)
    return found
