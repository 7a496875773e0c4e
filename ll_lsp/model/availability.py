"""Where a value may be used: LLVM's dominance rule for values."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from ll_lsp.model.function import Argument, Block, Instruction
from ll_lsp.syntax import ast

Value = Argument | Instruction


def normal_destination(definition: Instruction) -> Block | None:
    """For an `invoke`, the block from which its result exists."""
    node = definition.node
    if isinstance(node, ast.Call) and node.opcode == "invoke":
        return definition.function.block(definition, node.destinations[0])
    return None


def reaches_block(definition: Instruction, block: Block) -> bool:
    """Whether the result exists throughout `block`, which is not its own."""
    tree = block.function.dominators
    if normal := normal_destination(definition):
        return tree.edge_dominates(definition.block, normal, block)
    return tree.dominates(definition.block, block)


def reaches(definition: Instruction, user: Instruction) -> bool:
    """Whether `user`, which is not a phi, may use the result."""
    if definition.block is not user.block:
        return reaches_block(definition, user.block)
    block = user.block
    return definition.index < user.index or not block.function.dominators.is_reachable(block)


def reaches_edge(definition: Instruction, source: Block, target: Block) -> bool:
    """Whether a phi of `target` may take the result from `source`."""
    if definition.block is not source:
        return reaches_block(definition, source)
    normal = normal_destination(definition)
    return normal is None or normal is target or not source.function.dominators.is_reachable(source)


def available_at_end(block: Block) -> Iterator[Value]:
    return available_at(block, end_of(block))


def end_of(block: Block) -> int:
    return block.instructions[-1].index if block.instructions else 0


def available_at(block: Block, index: int, reach: int | None = None) -> Iterator[Value]:
    """The values usable at an index, nearest first: of `reach` instructions, then arguments."""
    for instruction in islice(_above(block, index), reach):
        if instruction.name is not None and is_available(instruction, block, index):
            yield instruction
    yield from block.function.arguments


def is_available(value: Value, block: Block, index: int) -> bool:
    """Whether it is among those `available_at` a place."""
    function = block.function
    if isinstance(value, Argument):
        return True
    if function.locals.get(value.name or "") is not value:
        return False
    if value.block is block:
        return value.index < index
    return function.dominators.is_reachable(block) and reaches_block(value, block)


def _above(block: Block, index: int) -> Iterator[Instruction]:
    own = block.instructions
    yield from map(own.__getitem__, reversed(range(bisect_left(own, index, key=lambda i: i.index))))
    while parent := block.function.dominators.parent(block):
        yield from reversed(parent.instructions)
        block = parent
