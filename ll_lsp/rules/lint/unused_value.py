"""Values that nothing uses. Editors fade them."""

from collections.abc import Iterator
from functools import partial
from itertools import compress
from operator import not_

from ll_lsp.analysis.accesses import memory_intrinsics
from ll_lsp.analysis.lifetimes import markers
from ll_lsp.analysis.reachability import unreachable
from ll_lsp.checking import Findings, Fix, Rule, Severity, function_check
from ll_lsp.checking.late_spans import LateSpan
from ll_lsp.edit import deletion
from ll_lsp.edit.edits import later
from ll_lsp.model import Function, Instruction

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
    dead = set(unreachable(function)) if suspects else ()
    for instruction in suspects:
        if instruction.block in dead or not deletion.has_no_effect(instruction):
            continue
        if not counts[instruction.index] or deletion.with_dependants(instruction):
            fixes = partial(_delete, instruction)
            message = f"`{instruction.name}` is never used"
            yield UNUSED_VALUE.at(LateSpan(instruction), message, fixes=fixes)


def _delete(instruction: Instruction) -> Iterator[Fix]:
    function, doomed = instruction.function, deletion.with_dependants(instruction) or ()
    title = deletion.titled_removal("Delete instruction", function, doomed)
    # A use that refers to nothing may be meant for this value.
    safe = not function.has_dangling_uses
    yield Fix(title, later(lambda: deletion.removal(function, doomed)), safe)
