"""What stops an instruction from moving, up or down."""

from collections.abc import Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

from ll_lsp.analysis import contracts
from ll_lsp.analysis.accesses import is_ordered, is_volatile
from ll_lsp.analysis.effects.aliases import clobbers
from ll_lsp.analysis.effects.inference import Inference
from ll_lsp.llvm import types
from ll_lsp.llvm.memory_effects import READ, WRITE
from ll_lsp.model import Instruction, as_call
from ll_lsp.syntax import ast

_MAX_CLOBBERS = 10
_PINNED = (ast.Phi, ast.Alloca, ast.LandingPad, ast.FuncletPad)


class Obstacle(StrEnum):
    NO_TARGET = "no-target"
    """It is unused, or no one later block comes before all of its uses."""
    BROKEN = "broken"
    PINNED = "pinned"
    WRITES = "writes"
    VOLATILE = "volatile"
    ATOMIC = "atomic"
    CONVERGENT = "convergent"
    UNWINDS = "unwinds"
    WILLRETURN = "willreturn"
    LOOP = "loop"
    FUNCLET = "funclet"
    CLOBBERED = "clobbered"
    SUSPENDS = "suspends"
    NO_LOOP = "no-loop"
    OPERAND = "operand"
    CONDITIONAL = "conditional"
    NO_PREHEADER = "no-preheader"


class Blocker(NamedTuple):
    obstacle: Obstacle
    at: Instruction


def in_itself(instruction: Instruction, inference: Inference) -> Iterator[Obstacle]:
    """The obstacles that hold wherever it would go, but for `WILLRETURN`."""
    node = instruction.node
    if not isinstance(node, ast.Instruction):
        yield Obstacle.BROKEN
    elif isinstance(node, _PINNED) or node.is_terminator or instruction.type is types.TOKEN:
        yield Obstacle.PINNED
    elif is_volatile(instruction):
        yield Obstacle.VOLATILE
    elif is_ordered(node):
        yield Obstacle.ATOMIC
    elif inference.footprint(instruction).mode & WRITE:
        yield Obstacle.WRITES
    if call := as_call(instruction):
        if "convergent" in contracts.of_call(call).properties:
            yield Obstacle.CONVERGENT
        if inference.of_call(call).unwinds:
            yield Obstacle.UNWINDS


def on_the_way(
    instruction: Instruction, passed: list[Instruction], inference: Inference
) -> Iterator[Blocker]:
    """Those of the instructions that it would move past that it must not."""
    is_call, name = isinstance(instruction.node, ast.Call), instruction.callee_name
    if is_call:
        borders = [i for i in passed if isinstance(i.node, ast.FuncletPad | ast.FuncletRet)]
        yield from [Blocker(Obstacle.FUNCLET, border) for border in borders[:1]]
    if inference.footprint(instruction).mode == READ:
        for writer in islice(clobbers(inference, instruction, passed), _MAX_CLOBBERS):
            yield Blocker(Obstacle.CLOBBERED, writer)
    elif is_call and (name.startswith("@llvm.threadlocal") or not name.startswith("@llvm.")):
        suspensions = [i for i in passed if i.callee_name.startswith("@llvm.coro.suspend")]
        yield from [Blocker(Obstacle.SUSPENDS, other) for other in suspensions[:1]]
