"""Whether an instruction can move up out of its innermost loop."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.accesses import is_volatile
from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.loops import Loop, innermost_loop
from ll_lsp.analysis.moves import Blocker, Obstacle, in_itself, on_the_way
from ll_lsp.analysis.reachability import flood, is_pad
from ll_lsp.analysis.speculation import is_speculatable
from ll_lsp.model import Block, Instruction, as_call
from ll_lsp.model.cycles import groups
from ll_lsp.syntax import ast

_MAX_OPERANDS = 32


class Hoisting(NamedTuple):
    loop: Loop | None
    blockers: list[Blocker]
    """Empty if it can be hoisted."""
    is_speculative: bool = False
    """Whether it would then run where it does not now."""


def can_hoist(instruction: Instruction, inference: Inference) -> Hoisting:
    function = instruction.function
    if not function.edges_known or function.damaged:
        return Hoisting(None, [Blocker(Obstacle.BROKEN, instruction)])
    loop = innermost_loop(instruction.block)
    if loop is None:
        return Hoisting(None, [Blocker(Obstacle.NO_LOOP, instruction)])
    if is_debug_statement(instruction):
        return Hoisting(loop, [Blocker(Obstacle.PINNED, instruction)])
    # Each step costs more than the one before it.
    blockers = [] if isinstance(instruction.node, ast.Phi) else _operands(instruction, loop)
    blockers = blockers or _variance(instruction, loop, inference)
    if blockers:
        return Hoisting(loop, blockers)
    guard = _guard(instruction, loop, inference)
    if guard and not is_speculatable(instruction):
        blockers.append(Blocker(Obstacle.CONDITIONAL, guard))
    for entry in loop.entries:
        if is_pad(loop.header) or entry.instructions[-1].opcode in ("indirectbr", "callbr"):
            blockers.append(Blocker(Obstacle.NO_PREHEADER, entry.instructions[-1]))
    return Hoisting(loop, blockers, guard is not None)


def is_invariant(instruction: Instruction, loop: Loop, inference: Inference) -> bool:
    """Whether it is sure to give the same value in every iteration, wherever its operands are."""
    needed = [instruction]
    for each in needed:
        if len(needed) > _MAX_OPERANDS or isinstance(each.node, ast.Phi):
            return False
        needed += [blocker.at for blocker in _operands(each, loop) if blocker.at not in needed]
    harmless = (Obstacle.UNWINDS, Obstacle.WILLRETURN, Obstacle.FUNCLET)
    found = (blocker for each in needed for blocker in _variance(each, loop, inference))
    return all(blocker.obstacle in harmless for blocker in found)


def _operands(instruction: Instruction, loop: Loop) -> list[Blocker]:
    sources = dict.fromkeys(operand.definition for operand in instruction.operands)
    inside = [s for s in sources if isinstance(s, Instruction) and s.block in loop.blocks]
    return [Blocker(Obstacle.OPERAND, source) for source in inside]


def _variance(instruction: Instruction, loop: Loop, inference: Inference) -> list[Blocker]:
    obstacles = list(in_itself(instruction, inference))
    if (call := as_call(instruction)) and inference.of_call(call).hangs:
        obstacles.append(Obstacle.WILLRETURN)
    blocks = sorted(loop.blocks, key=lambda block: block.index)
    passed = [each for block in blocks for each in block.instructions if each is not instruction]
    own = [Blocker(obstacle, instruction) for obstacle in obstacles]
    return [*own, *on_the_way(instruction, passed, inference)]


def _guard(instruction: Instruction, loop: Loop, inference: Inference) -> Instruction | None:
    """What may keep it from running in the first iteration."""
    home = instruction.block

    def onward(block: Block) -> list[Block]:
        return [each for each in block.successors if each is not home and each in loop.blocks]

    before = [] if home is loop.header else flood([loop.header], onward)
    edges = {block: onward(block) for block in sorted(before, key=lambda block: block.index)}
    # Only with no way out and no way round does every path come to it.
    cyclic = {b for group in groups(edges) for b in group if group[1:] or b in edges[b]}
    for block in edges:
        successors = set(block.successors)
        if not successors <= loop.blocks or (block in cyclic and not successors <= cyclic):
            return block.instructions[-1]
    earlier = [each for block in edges for each in block.instructions]
    earlier += [each for each in home.instructions if each.index < instruction.index]
    return next(_stoppers(earlier, inference), None)


def _stoppers(instructions: list[Instruction], inference: Inference) -> Iterator[Instruction]:
    for instruction in instructions:
        call = as_call(instruction)
        effects = call and inference.of_call(call)
        if is_volatile(instruction) or (effects and (effects.unwinds or effects.hangs)):
            yield instruction
