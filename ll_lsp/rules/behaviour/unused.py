"""Values that nothing uses and blocks that nothing reaches. Editors fade them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, compress
from operator import not_

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.lifetimes import markers
from ll_lsp.checking.checks import Findings, function_check, statement_check
from ll_lsp.checking.finding import Fix, Rule, Severity
from ll_lsp.edit import deletion
from ll_lsp.edit.edits import later
from ll_lsp.model.bodies import addressed_names
from ll_lsp.model.function import Block, Function, Instruction, Local
from ll_lsp.model.module import Module
from ll_lsp.syntax import ast, names
from ll_lsp.syntax.statement import Statement

UNUSED_VALUE = Rule(
    "unused-value",
    Severity.HINT,
    "Reports an instruction that has no effect and whose result is not used.",
    why="The optimiser will delete it. In a pass's output it often means that the new value was "
    "built, but the old one's uses were not replaced.",
    bad="""
        define i32 @twice(i32 %n) {
          %shifted = shl i32 %n, 1
          %sum = add i32 %n, %n
          ret i32 %sum
        }
    """,
    good="""
        define i32 @twice(i32 %n) {
          %sum = add i32 %n, %n
          ret i32 %sum
        }
    """,
    fix="Deletes it with its lifetime markers and debug records, and renumbers. Safe, unless the "
    "function uses an undefined value, which may be meant to be this one.",
    fades=True,
)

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

UNNAMED_FUNCTION = Rule(
    "unnamed-function",
    Severity.HINT,
    "Reports a function that other modules could link to, but which has no name.",
    why="A number is not a name: no other module can refer to it. It usually means that the code "
    "that created the function forgot to name it.",
    bad="define void @0() {\n  ret void\n}",
    good="define internal void @0() {\n  ret void\n}",
)


@function_check(UNUSED_VALUE)
def unused_values(function: Function) -> Findings:
    if function.damaged or not function.edges_known:
        return
    counts, ambiguous = function.use_counts, {local.name for local in function.redefinitions}
    unused = compress(function.statements, map(not_, counts))
    suspects = [s for s in unused if s.name and s.name not in ambiguous]
    for base, own in markers(function).items() if memory_intrinsics(function) else ():
        if isinstance(base, Instruction) and 0 < counts[base.index] <= len(own) + 1:
            suspects.append(base)
    for instruction in suspects:
        if not deletion.has_no_effect(instruction):
            continue
        if not function.dominators.is_reachable(instruction.block):
            continue
        if not counts[instruction.index] or deletion.with_dependants(instruction):
            fixes = partial(_delete, instruction)
            yield UNUSED_VALUE.at(
                instruction.span(), f"`{instruction.name}` is never used", fixes=fixes
            )


def _delete(instruction: Instruction) -> Iterator[Fix]:
    function, doomed = instruction.function, deletion.with_dependants(instruction) or ()
    title = deletion.titled_removal("Delete instruction", function, doomed)
    # A use that refers to nothing may be meant for this value.
    safe = not function.has_dangling_uses
    yield Fix(title, later(lambda: deletion.removal(function, doomed)), safe)


@function_check(UNREACHABLE_BLOCK)
def unreachable_blocks(function: Function) -> Findings:
    if len(function.blocks) < 2 or function.damaged or not function.edges_known:
        return
    if len(function.dominators.order) == len(function.blocks):
        return
    dead = [block for block in function.blocks if not function.dominators.is_reachable(block)]
    for block in dead:
        first = block.label or block.instructions[0]
        place = first.span().to(block.instructions[-1].span())
        message = f"no path from the entry leads to `{block.name}`"
        yield UNREACHABLE_BLOCK.at(place, message, fixes=partial(_prune, dead))


def _prune(dead: list[Block]) -> Iterator[Fix]:
    function = dead[0].function
    if not addressed_names(function.module, function).isdisjoint(block.name for block in dead):
        return
    title = "Delete this block" if len(dead) == 1 else f"Delete the {len(dead)} unreachable blocks"
    removed: Iterator[Local] = chain(dead, *(block.instructions for block in dead))
    title = deletion.titled_removal(title, function, removed)
    yield Fix(title, later(lambda: deletion.removal(function, (), dead)), safe=True)


def _is_exported_definition(node: ast.FunctionHeader) -> bool:
    return not node.is_declaration and node.linkage not in ("private", "internal")


@statement_check(UNNAMED_FUNCTION, on=ast.FunctionHeader, when=_is_exported_definition)
def unnamed(module: Module, header: Statement, node: ast.FunctionHeader) -> Findings:
    if names.is_numbered(header[node.name]):
        message = f"`{header[node.name]}` has no name, so no other module can link to it"
        yield UNNAMED_FUNCTION.at(node.name, message)
