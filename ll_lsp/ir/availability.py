"""Where a value may be used: LLVM's dominance rule for values."""

from collections.abc import Iterator

from ll_lsp.ir.function import Argument, Block, Function, Instruction
from ll_lsp.syntax import ast

Value = Argument | Instruction[ast.Node]


def normal_destination(definition: Instruction[ast.Node]) -> Block | None:
    """For an `invoke`, the block from which its result exists."""
    node = definition.node
    if isinstance(node, ast.Call) and node.opcode.text == "invoke":
        return definition.block.function.block(definition, node.destinations[0])
    return None


def reaches_block(definition: Instruction[ast.Node], block: Block) -> bool:
    """Whether the result exists throughout `block`, which is not its own."""
    tree = block.function.dominators
    if normal := normal_destination(definition):
        return tree.edge_dominates(definition.block, normal, block)
    return tree.dominates(definition.block, block)


def reaches(definition: Instruction[ast.Node], user: Instruction[ast.Node]) -> bool:
    """Whether `user`, which is not a phi, may use the result."""
    if definition.block is not user.block:
        return reaches_block(definition, user.block)
    return definition.index < user.index or not user.block.function.dominators.is_reachable(
        user.block
    )


def reaches_edge(definition: Instruction[ast.Node], source: Block, target: Block) -> bool:
    """Whether a phi of `target` may take the result from `source`."""
    if definition.block is not source:
        return reaches_block(definition, source)
    normal = normal_destination(definition)
    return normal is None or normal is target or not source.function.dominators.is_reachable(source)


def available_before(user: Instruction[ast.Node]) -> Iterator[Value]:
    """The values that `user` may use, nearest first and the arguments last."""
    return _available(user.block.function, user.block, user.index)


def available_at_end(block: Block) -> Iterator[Value]:
    return _available(
        block.function, block, block.instructions[-1].index if block.instructions else 0
    )


def _available(function: Function, block: Block, index: int) -> Iterator[Value]:
    current: Block | None = block
    while current:
        for instruction in reversed(current.instructions):
            if instruction.name is None or function.locals.get(instruction.name) is not instruction:
                continue
            if instruction.index < index if current is block else reaches_block(instruction, block):
                yield instruction
        current = function.dominators.parent(current)
    yield from function.arguments
