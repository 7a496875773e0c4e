"""Whether an instruction can move down into the block where it is needed."""

from collections.abc import Iterator
from typing import NamedTuple

from ll_lsp.analysis.aliasing import is_debug_statement
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.analysis.effects.summary import at_call
from ll_lsp.analysis.moves import Blocker, Obstacle, in_itself, on_the_way
from ll_lsp.analysis.reachability import flood
from ll_lsp.llvm import features
from ll_lsp.llvm.memory_effects import WRITE
from ll_lsp.model import Block, Instruction, Use, as_call
from ll_lsp.syntax import ast


class Verdict(NamedTuple):
    target: Block | None
    blockers: list[Blocker]
    """Empty if it can sink."""
    may_hang: bool = False
    """Whether it is a call without `willreturn`, whether or not this release minds."""


def can_sink(instruction: Instruction, inference: Inference) -> Verdict:
    function = instruction.function
    if not function.edges_known or instruction.name in function.names_in_broken:
        return Verdict(None, [Blocker(Obstacle.BROKEN, instruction)])
    target = _target(instruction)
    if target is None:
        return Verdict(None, [Blocker(Obstacle.NO_TARGET, instruction)])
    obstacles, call = list(in_itself(instruction, inference)), as_call(instruction)
    may_hang = call is not None and inference.of_call(call).hangs
    if call and may_hang and not _need_not_return(call, inference):
        obstacles.append(Obstacle.WILLRETURN)
    blockers = [Blocker(obstacle, instruction) for obstacle in obstacles]
    return Verdict(target, [*blockers, *_on_the_way(instruction, target, inference)], may_hang)


def _need_not_return(call: Instruction[ast.Call], inference: Inference) -> bool:
    """Older releases sink a call that may hang, if its attributes allow the move."""
    if call.module.release in features.SINKING_NEEDS_WILLRETURN:
        return False
    declared, known = at_call(call, None), inference.of_call(call)
    return (declared.mode & WRITE, declared.unwinds) == (known.mode & WRITE, known.unwinds)


def _target(instruction: Instruction) -> Block | None:
    """The latest block that comes before every use, if it is not the instruction's own."""
    tree = instruction.function.dominators
    blocks = [_block_of(use) for use in instruction.uses if not is_debug_statement(use.user)]
    reachable = [block for block in blocks if block and tree.is_reachable(block)]
    target = reachable[0] if reachable else None
    for block in reachable:
        while target and not tree.dominates(target, block):
            target = tree.parent(target)
    if target is None or target is instruction.block:
        return None
    return target if tree.dominates(instruction.block, target) else None


def _block_of(use: Use) -> Block | None:
    """Where the value has to exist: for a phi, at the end of the block that it comes from."""
    user = use.user
    if isinstance(user.node, ast.Phi):
        entry = next(each for each in user.node.entries if use.value in (each.value, each.block))
        return user.function.block(user, entry.block)
    return user.block if isinstance(user.node, ast.Instruction) else None


def _on_the_way(instruction: Instruction, target: Block, inference: Inference) -> Iterator[Blocker]:
    source, tree = instruction.block, instruction.function.dominators

    def earlier(block: Block) -> list[Block]:
        return [p for p in block.predecessors if p is not source and tree.is_reachable(p)]

    between = flood(earlier(target), earlier)
    if target in between:
        loop = flood([target], lambda block: between.intersection(block.successors))
        latch = next(block for block in target.predecessors if block in loop)
        yield Blocker(Obstacle.LOOP, latch.instructions[-1])
    passed = [later for later in source.instructions if later.index > instruction.index]
    for block in sorted(between, key=lambda block: block.index):
        passed += block.instructions
    pad = target.first_non_phi
    if pad and isinstance(pad.node, ast.CatchSwitch):
        yield Blocker(Obstacle.FUNCLET, pad)
    elif pad and isinstance(pad.node, ast.FuncletPad | ast.FuncletRet):
        passed += [pad] if isinstance(instruction.node, ast.Call) else []
    yield from on_the_way(instruction, passed, inference)


def insertion_point(target: Block) -> Instruction:
    """The instruction before which a sunk one goes."""
    at_top = (ast.Phi, ast.LandingPad, ast.FuncletPad)
    return next(each for each in target.instructions if not isinstance(each.node, at_top))
