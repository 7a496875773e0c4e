"""Blocks that nothing reaches. Editors fade them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain

from ll_lsp.analysis.reachability import unreachable
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.edit import deletion
from ll_lsp.edit.edits import later
from ll_lsp.model import Function, Local, per_function
from ll_lsp.model.bodies import addressed_names

UNREACHABLE_BLOCK = Rule(
    "unreachable-block",
    Severity.HINT,
    "Reports a block to which no path leads from the entry.",
    why="It never runs, and the optimiser will delete it. In a pass's output it often means that "
    "a new block was never linked in.",
    bad="""
        define i32 @answer() {
          ret i32 42
        spare:
          ret i32 0
        }
    """,
    good="""
        define i32 @answer() {
          ret i32 42
        }
    """,
    fix="Deletes all of the function's unreachable blocks and their phi entries. Safe.",
    fades=True,
)


@function_check(UNREACHABLE_BLOCK)
def unreachable_blocks(function: Function) -> Findings:
    if len(function.blocks) < 2 or function.damaged or not function.edges_known:
        return
    for block in unreachable(function):
        place = LateSpan(block.label or block.instructions[0], block.instructions[-1])
        message = f"no path from the entry leads to `{block.name}`"
        yield UNREACHABLE_BLOCK.at(place, message, fixes=partial(_prune, function))


def _prune(function: Function) -> Iterator[Fix]:
    if title := _title(function):
        removal = later(lambda: deletion.removal(function, (), unreachable(function)))
        yield Fix(title, removal, safe=True, key=(UNREACHABLE_BLOCK, function))


@per_function
def _title(function: Function) -> str | None:
    """None if the address of one of the blocks is taken, so that they must stay."""
    dead = unreachable(function)
    if not addressed_names(function.module, function).isdisjoint(block.name for block in dead):
        return None
    title = "Delete this block" if len(dead) == 1 else f"Delete the {len(dead)} unreachable blocks"
    removed: Iterator[Local] = chain(dead, *(block.instructions for block in dead))
    return deletion.titled_removal(title, function, removed)
